# Every value within `tolerance` of its reference, where expect_equal() judges only their mean.
# With `relative`, the tolerance is multiplied by max(1, |reference|).
expect_within <- function(object, expected, tolerance, relative = FALSE) {
  testthat::expect_identical(length(object), length(expected))
  testthat::expect_identical(as.vector(is.na(object)), as.vector(is.na(expected)))
  scale <- if (relative) pmax(1, abs(expected)) else 1
  testthat::expect_lte(max(abs(object - expected) / scale, na.rm = TRUE), tolerance)
}

expect_pleioscan_error <- function(object, kind, regexp = NULL) {
  testthat::expect_error(object, regexp, class = paste0("pleioscan_error_", kind))
}

quietly <- function(code) {
  suppressMessages(code, classes = "pleioscan_message")
}
