# Reads what the engine recorded. A `result` is a scan or comes from scan_markers(): it has
# `records`, a column for each marker, and the rows of each of its `fields`.

# A vector over the markers, or with `drop = FALSE` a matrix of the field's `entries` by markers.
record_field <- function(result, name, drop = TRUE, entries = TRUE) {
  values <- result$records[result$fields[[name]][entries], , drop = drop]
  values[is.nan(values)] <- NA
  values
}

keep_records <- function(result, markers) {
  result$records <- result$records[, markers, drop = FALSE]
  result
}

statuses <- c("ok", "boundary", "monomorphic", "rare", "collinear", "not_converged")
untested_statuses <- setdiff(statuses, c("ok", "boundary"))

status_counts <- function(scan) {
  stats::setNames(tabulate(scan$records[scan$fields$status, ], length(statuses)), statuses)
}

# The covariance of the errors of one marker's effects.
effect_errors <- function(result, marker) {
  effects <- seq_along(result$fields$estimate)
  cells <- result$fields$effect_cov[outer(effects, effects, pair_position)]
  matrix(result$records[cells, marker], length(effects))
}

# Half the width of each effect's interval, calibrated as its p-value is: traits by markers.
effect_margins <- function(result, level) {
  field <- function(...) record_field(result, ..., drop = FALSE)
  effects <- seq_along(result$fields$estimate)
  variance <- field("effect_cov", entries = pair_position(effects, effects))
  stats::qt((1 + level) / 2, field("effect_df")) * sqrt(variance * field("effect_inflation"))
}
