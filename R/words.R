# Lists and counts, as messages and reports have them.

# "a, b and c", or "a, b and 3 more". `show` writes those that are shown.
in_words <- function(x, last = "and", most = Inf, show = identity) {
  words <- show(utils::head(x, min(most, length(x))))
  if (length(x) > most) {
    words <- c(words, paste(big_number(length(x) - most), "more"))
  }
  count <- length(words)
  if (count < 2) words else paste(toString(words[-count]), last, words[count])
}

# The first few of a user's values: `"a", "b" and 3 more`.
examples <- function(x, most = 5) {
  show <- function(x) if (is.numeric(x)) format(x, trim = TRUE) else paste0("\"", x, "\"")
  in_words(x, most = most, show = show)
}

in_rows <- function(rows) {
  paste(if (length(rows) == 1) "row" else "rows", examples(rows))
}

big_number <- function(x) {
  # formatC()'s own marks take four times as long, which shows in a call of a few milliseconds.
  digits <- formatC(x, format = "f", digits = 0)
  gsub("(?<=[0-9])(?=([0-9]{3})+$)", thousands_mark(), digits, perl = TRUE)
}

# Numbers for people follow `OutDec`, as R's own tables and axes do. Beside a decimal comma, a comma
# cannot part the thousands, and a point would be misread.
thousands_mark <- function() {
  if (getOption("OutDec") == ".") "," else " "
}

# For numbers that sprintf() wrote, which always have a point.
with_decimal_mark <- function(numbers) {
  gsub(".", getOption("OutDec"), numbers, fixed = TRUE)
}

decimals <- function(x, digits) {
  with_decimal_mark(sprintf("%.*f", as.integer(digits), x))
}

# "1 marker", "6,217 markers".
count_of <- function(n, singular, plural = paste0(singular, "s")) {
  paste(big_number(n), if (n == 1) singular else plural)
}
