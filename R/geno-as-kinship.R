#' Check a kinship matrix, or convert one
#'
#' @param x A symmetric matrix or data frame with the samples' names on its rows, its columns or
#'   both. An extra first column is taken for the row names. Or ASReml's sparse form: three
#'   columns (row, column, value) with a `rowNames` attribute.
#' @param inverse Whether `x` is the inverse of the kinship. By default the sparse form is, unless
#'   its `INVERSE` attribute is `FALSE`, and a square table is not.
#' @return A symmetric numeric matrix with names.
#' @examples
#' triplets <- data.frame(row = c(1, 2, 2), column = c(1, 1, 2), value = c(4, -2, 4) / 3)
#' attr(triplets, "rowNames") <- c("parent", "offspring")
#' as_kinship(triplets)
#' @export
as_kinship <- function(x, inverse = NULL) {
  if (!is.null(inverse)) check_flag(inverse)
  checked_kinship(x, inverse, "x")
}

checked_kinship <- function(x, inverse = NULL, arg = caller_arg(x), call = caller_env()) {
  refuse <- function(problem, ...) {
    abort_pleioscan(c("{.arg {arg}} is not a kinship matrix.", x = problem), "kinship", ...,
      arg = arg, call = call
    )
  }
  if (length(dim(x)) != 2) {
    abort_argument(x, "a kinship matrix with the samples' names", arg, call)
  }
  sparse <- !is.null(attr(x, "rowNames"))
  inverse <- inverse %||% (sparse && !isFALSE(attr(x, "INVERSE")))
  kinship <- if (sparse) from_triplets(x, refuse) else named_square(x, refuse)
  kinship <- symmetric_kinship(kinship, refuse)
  if (inverse) {
    factor <- tryCatch(chol(kinship), error = function(error) {
      refuse("As an inverse, it must be positive definite.")
    })
    kinship[] <- chol2inv(factor)
  }
  kinship
}

from_triplets <- function(x, refuse) {
  samples <- as_ids(attr(x, "rowNames"))
  x <- as.matrix(x)
  if (ncol(x) != 3 || !is.numeric(x) || !all(x[, 1:2] %in% seq_along(samples))) {
    refuse("The sparse form has three numeric columns, the first two indexing its rowNames.")
  }
  square <- matrix(0, length(samples), length(samples), dimnames = list(samples, samples))
  square[x[, 2:1, drop = FALSE]] <- x[, 3]
  square[x[, 1:2, drop = FALSE]] <- x[, 3]
  square
}

named_square <- function(x, refuse) {
  if (is.data.frame(x) && ncol(x) == nrow(x) + 1) {
    x <- `rownames<-`(as.matrix(x[-1]), as_ids(x[[1]]))
  }
  x <- as.matrix(x)
  if (!is.numeric(x) || nrow(x) != ncol(x)) {
    refuse("It must be square and numeric, but is {size} and of type {type}.",
      size = paste(dim(x), collapse = " by "), type = typeof(x)
    )
  }
  with_same_names(x, refuse)
}

# Column names may be absent, in another order, or mangled by make.names().
with_same_names <- function(x, refuse) {
  samples <- rownames(x) %||% colnames(x)
  if (is.null(samples)) {
    refuse("It has no row or column names, so its samples cannot be matched.")
  }
  columns <- colnames(x) %||% samples
  if (!identical(columns, samples) && setequal(columns, samples) && !anyDuplicated(samples)) {
    x <- x[, samples]
  } else if (!identical(make.names(columns), make.names(samples))) {
    refuse("Its row and column names differ: {odd} name no row.",
      odd = examples(setdiff(columns, samples))
    )
  }
  if (!identical(dimnames(x), list(samples, samples))) dimnames(x) <- list(samples, samples)
  x
}

symmetric_kinship <- function(x, refuse) {
  if (anyDuplicated(rownames(x)) > 0) {
    refuse("It repeats the names {repeated}.",
      repeated = examples(unique(rownames(x)[duplicated(rownames(x))]))
    )
  }
  if (!is.double(x)) storage.mode(x) <- "double"
  flaw <- call_rust(rs_kinship_flaw, x, threads = 1)
  if (!is.null(flaw)) {
    refuse("It has {values[1]} for {.val {pair[1]}} with {.val {pair[2]}}, and {values[2]} the
            other way round. It must be symmetric and finite.",
      pair = rownames(x)[flaw], values = signif(x[rbind(flaw, rev(flaw))], 6)
    )
  }
  if (any(diag(x) < 0) || !any(diag(x) > 0)) {
    refuse("Its diagonal must be positive. Is it a matrix of distances?")
  }
  x
}
