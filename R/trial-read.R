#' Read a table of phenotypes
#'
#' Reads CSV, TSV and other delimited text, plain or gzipped, and Excel workbooks. The separator,
#' the decimal mark and the header row are found; titles, totals, empty rows and empty unnamed
#' columns are skipped. A row with too few or too many fields is an error.
#'
#' * **Breedbase** downloads and upload sheets: `dry matter content|CO_334:0000092` becomes
#'   `dry_matter_content`, and the time stamps after values are removed.
#' * **Field Book**'s long export, with the columns `trait` and `value`, gets a column for each
#'   trait. A trait that was recorded again on one plot adds a row; see [average_records()].
#' * **TASSEL**'s trait, phenotype and covariate files, where -999 is missing.
#'
#' A column stays text if it is named as an identifier (`germplasmName`, `accession`, `line`,
#' `plot_id` and the like) or has a number with a leading zero. So does a column of numbers with
#' stray text in it, such as `dead` or `12..5`: a warning names the rows, and nothing is made
#' missing. Rows are numbered as a spreadsheet shows them.
#'
#' The usual signs of a missing value (`N/A`, `-`, `.`, `null`) in a column of numbers are read as
#' missing, with a message. Codes such as -9 and -999 are not: they get a warning until they are
#' listed in `na`.
#'
#' @param path A file.
#' @param na More texts that stand for a missing value, besides the empty one, `NA` and `NaN`.
#' @param text More columns to keep as text.
#' @param decimal The decimal mark, `"."` or `","`. Needed only if the file leaves it in doubt.
#' @param sheet The name or number of a workbook's sheet. By default it is the first.
#' @param encoding The encoding of a text file, such as `"windows-1252"` or `"UTF-16"`.
#' @return A tibble. Its attribute `full_names` has the original name of each shortened column.
#' @examples
#' path <- tempfile(fileext = ".csv")
#' writeLines(c(
#'   "Harvest 2024", "", "accession;block;dry matter content|CO_334:0000092",
#'   "0070;1;31,5", "0258;1;28,25"
#' ), path)
#' plots <- read_phenotypes(path)
#' plots
#' attr(plots, "full_names")
#' @export
read_phenotypes <- function(path, na = character(), text = character(), decimal = NULL,
                            sheet = NULL, encoding = "UTF-8") {
  call <- rlang::current_env()
  check_string(path)
  if (is.numeric(na)) na <- as_ids(na)
  check_strings(na)
  check_string(encoding)
  if (!is.null(decimal)) match_choice(decimal, c(".", ","))
  existing_file(path)
  cells <- if (is.na(readxl::format_from_signature(path))) {
    read_text_cells(path, encoding, call)
  } else {
    read_sheet_cells(path, sheet, call)
  }
  table <- cells_to_table(cells, path, call)
  check_known(text, c(names(table$columns), table$full_names), "among the columns", call = call)
  table$text <- c(table$text, text, names(table$full_names)[table$full_names %in% text])
  table$na <- c("", "NA", "NaN", table$na, na)
  columns <- type_columns(table, decimal, identical(cells$separator, ";"), call)
  structure(tibble::new_tibble(columns), full_names = table$full_names)
}
