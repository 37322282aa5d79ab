# A result about loci: a tibble of the class `pleioscan_<thing>`, with further `tables` for tidy().
new_loci_table <- function(table, thing, tables = list(), ...) {
  tibble::new_tibble(
    tibble::as_tibble(table),
    tables = tables,
    ...,
    class = c(paste0("pleioscan_", thing), "pleioscan_loci")
  )
}

#' The tables behind a result about loci
#'
#' Gives a result of [clump_peaks()], [select_loci()], [tradeoff_loci()], [selection_index()] and
#' their kin as a plain tibble, or one of the further tables that their help pages name.
#'
#' @param x Such a result. If rows were taken out of it, their markers leave the other tables too.
#' @param table The name of a further table, or `NULL` for `x` itself.
#' @param ... Unused.
#' @return A tibble.
#' @examples
#' set.seed(1)
#' study <- simulate_study(accessions = 200, markers = 1500)
#' scan <- gwas(cbind(carotenoids, dry_matter) ~ 1, study$values, study$genotypes, "germplasmName")
#' tidy(clump_peaks(scan), "effects")
#' @export
tidy.pleioscan_loci <- function(x, table = NULL, ...) {
  check_no_dots(...)
  if (is.null(table)) {
    return(tibble::new_tibble(as.list(x)[names(x)], nrow = nrow(x)))
  }
  check_string(table)
  check_known(table, as.character(names(attr(x, "tables"))), "among the tables of this result")
  found <- attr(x, "tables")[[table]]
  keys <- intersect(c("marker", "trait"), intersect(names(found), names(x)))
  if (table == "steps" || !"marker" %in% keys) {
    return(found)
  }
  key <- function(table) do.call(paste, c(unname(as.list(table)[keys]), sep = "\n"))
  found[key(found) %in% key(x), ]
}

#' @export
print.pleioscan_loci <- function(x, ...) {
  print(tidy(x), ...)
  tables <- names(attr(x, "tables"))
  if (length(tables) > 0) {
    writeLines(paste("# More in", paste0("tidy(x, \"", tables, "\")", collapse = ", ")))
  }
  invisible(x)
}

# Whether `scan` comes from gwas_each(). Otherwise it must come from gwas().
is_several <- function(scan, call = caller_env()) {
  several <- inherits(scan, "pleioscan_scans") && length(scan) > 0
  check_scan(if (several) scan[[1]] else scan, "scan", call)
  several
}

# For the questions that need the errors of the traits' effects to be estimated together.
check_one_scan <- function(scan, arg = caller_arg(scan), call = caller_env()) {
  if (inherits(scan, "pleioscan_scans")) {
    abort_pleioscan(
      c(
        "{.arg {arg}} holds a separate scan of each trait, and this needs one model of them all.",
        i = "Scan them jointly, with {.fn gwas} in place of {.fn gwas_each}."
      ),
      "argument",
      call = call
    )
  }
}

check_joint_scan <- function(scan, call = caller_env()) {
  check_one_scan(scan, call = call)
  check_scan(scan, call = call)
}

# The distinct names in `markers`, which may be a table of peaks. NULL is the scan's peaks.
locus_names <- function(scan, markers, others = NULL, threads = NULL, call = caller_env()) {
  markers <- markers %||% suppressMessages(clump_peaks(scan, threads = threads))
  if (is.data.frame(markers)) {
    check_places(markers, "marker", NULL, call = call)
    markers <- markers$marker
  }
  if (is.factor(markers)) {
    markers <- as.character(markers)
  }
  known <- c(colnames(scan$genotypes), others)
  check_known(markers, known, "among the markers of the scan", call = call)
  if (length(markers) == 0) {
    inform_pleioscan("There are no peaks, so the table is empty.", "no_peaks")
  }
  unique(markers)
}

# The positions of each pair among the `traits` chosen, as the columns of a matrix.
chosen_pairs <- function(scan, traits, call = caller_env()) {
  known <- colnames(scan$model$y)
  traits <- unique(traits %||% known)
  positions <- check_known(traits, known, "among the traits of the scan", call = call)
  if (length(traits) < 2) {
    abort_pleioscan("This needs a joint scan of two traits or more.", "argument", call = call)
  }
  utils::combn(positions, 2)
}

# Checks a vector with a finite number for some of the `traits`.
check_by_trait <- function(x, traits, arg = caller_arg(x), call = caller_env()) {
  if (!is.numeric(x) || !all(is.finite(x)) || !rlang::is_dictionaryish(x) || length(x) == 0) {
    abort_argument(x, "numbers named by trait, each trait once, such as c(DM = 1)", arg, call)
  }
  check_known(names(x), traits, "among the traits", arg, call)
}
