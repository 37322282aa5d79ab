#' Read a kinship matrix
#'
#' Reads a square table, plain or compressed, with the samples' names in a header, in the first
#' column, in both or in neither. TASSEL's form, which starts with the number of samples, is one
#' of these.
#'
#' @inheritParams kinship_matrix
#' @param path A file.
#' @param samples The samples' names in order, for a file that has none, such as GEMMA's.
#' @return A symmetric matrix with names, checked by [as_kinship()].
#' @examples
#' path <- tempfile(fileext = ".txt")
#' writeLines(c("2", "parent\t1\t0.5", "offspring\t0.5\t1"), path)
#' read_kinship(path)
#' @export
read_kinship <- function(path, samples = NULL, threads = NULL) {
  check_string(path)
  path <- existing_file(path)
  table <- call_rust(rs_read_square, path, label = "Reading", threads = threads)
  names <- lapply(table[c("rows", "columns")], function(names) if (length(names) > 0) names)
  if (is.null(unlist(names)) == is.null(samples)) {
    abort_pleioscan(
      if (is.null(samples)) {
        "{.file {path}} names no samples. Give their names, in its order, as {.arg samples}."
      } else {
        "{.file {path}} names its own samples, so {.arg samples} must be NULL."
      },
      "kinship"
    )
  }
  if (!is.null(samples)) {
    if (!is.atomic(samples) || length(samples) != table$size || anyNA(samples)) {
      abort_argument(samples, count_of(table$size, "name"), "samples", environment())
    }
    names$rows <- as_ids(samples)
  }
  kinship <- matrix(table$values, table$size, byrow = TRUE, dimnames = unname(names))
  checked_kinship(kinship, arg = basename(path))
}
