# Users' text goes into a message only through `{}`, so that cli never reads it as markup.
# Named values in `...` can be used in the message, and are kept as fields of the condition.

# Raises an error of the classes `pleioscan_error_<kind>` and `pleioscan_error`.
abort_pleioscan <- function(message, kind, ..., call = caller_env()) {
  cli::cli_abort(message, ...,
    class = condition_classes("error", kind), call = call, .envir = rlang::env(caller_env(), ...)
  )
}

warn_pleioscan <- function(message, kind, ...) {
  cli::cli_warn(message, ...,
    class = condition_classes("warning", kind), .envir = rlang::env(caller_env(), ...)
  )
}

inform_pleioscan <- function(message, kind, ...) {
  cli::cli_inform(message, ...,
    class = condition_classes("message", kind), .envir = rlang::env(caller_env(), ...)
  )
}

condition_classes <- function(type, kind) {
  paste0("pleioscan_", type, c(paste0("_", kind), ""))
}

# The first few of `x` as one string, for a message: `"a", "b" and 3 more`.
examples <- function(x, most = 5) {
  shown <- utils::head(x, most)
  shown <- if (is.numeric(x)) format(shown, trim = TRUE) else paste0("\"", shown, "\"")
  if (length(x) > most) {
    shown <- c(shown, paste(big_number(length(x) - most), "more"))
  }
  last <- length(shown)
  if (last < 2) shown else paste(paste(shown[-last], collapse = ", "), "and", shown[last])
}

big_number <- function(x) {
  formatC(x, format = "d", big.mark = ",")
}

# "1 marker", "6,217 markers".
count_of <- function(n, singular, plural = paste0(singular, "s")) {
  paste(big_number(n), if (n == 1) singular else plural)
}
