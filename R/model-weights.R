# The columns of weights that a model uses; none for an unweighted one.
weight_columns <- function(weights, traits, data, call) {
  if (isFALSE(weights)) {
    return(character())
  }
  if (!is.null(weights)) {
    if (!is.character(weights) || length(weights) == 0) {
      abort_argument(weights, "names of columns of `data`, NULL or FALSE", "weights", call)
    }
    check_columns(weights, data, call = call)
    return(weights)
  }
  columns <- intersect(paste0("weight_", traits), names(data))
  if (length(columns) > 0) {
    inform_pleioscan(
      "Weighting by {if (length(columns) > 1) 'the mean of '}{examples(columns)}.
       Use {.code weights = FALSE} for none.",
      "weights"
    )
  }
  columns
}

# The mean of the `columns` in the `rows` of `data`, whose traits are `y`. Of several weights, one
# may be absent where its own trait is.
accession_weights <- function(columns, data, rows, y, call) {
  if (length(columns) == 0) {
    return(rep(1, length(rows)))
  }
  refuse <- function(wrong, column) {
    abort_pleioscan(
      c(
        "Weights must be positive and finite, but {examples(column)} is not in {in_rows(rows)}.",
        i = "Correct or remove those rows, or use {.code weights = FALSE}."
      ),
      "weights",
      column = column,
      rows = sort(rows[wrong]),
      call = call
    )
  }
  values <- vapply(
    columns,
    function(column) {
      if (!is.numeric(data[[column]])) {
        abort_pleioscan("The weights in {.val {column}} must be numeric.", "weights", call = call)
      }
      values <- as.numeric(data[[column]][rows])
      own <- match(column, paste0("weight_", colnames(y)))
      needed <- if (is.na(own)) !is.na(values) else !is.na(y[, own])
      wrong <- needed & !(is.finite(values) & values > 0)
      if (any(wrong)) {
        refuse(wrong, column)
      }
      replace(values, !needed, NA)
    },
    numeric(length(rows))
  )
  weights <- rowMeans(matrix(values, length(rows)), na.rm = TRUE)
  if (anyNA(weights)) {
    refuse(is.na(weights), columns)
  }
  weights
}
