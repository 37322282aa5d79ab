# The folder that run_study() writes. A study is written as a draft in a hidden folder inside it,
# and takes the place of an earlier study only when it is finished.

main_files <- c("record.json", "study.rds", "report.html")
study_subfolders <- c("tables", "figures")

# What `dir` has under the names that a study uses.
earlier_entries <- function(dir) {
  filled <- vapply(file.path(dir, study_subfolders), function(x) length(list.files(x)) > 0, TRUE)
  c(main_files[file.exists(file.path(dir, main_files))], study_subfolders[filled])
}

# A folder that does not exist yet is judged by the nearest one above it.
check_folder_writable <- function(folder, call) {
  while (!file.exists(folder) && dirname(folder) != folder) {
    folder <- dirname(folder)
  }
  if (!dir.exists(folder) || file.access(folder, 2) != 0) abort_unwritable(folder, call)
}

check_study_folder <- function(dir, overwrite, call) {
  lapply(c(dir, file.path(dir, study_subfolders)), check_folder_writable, call)
  abandoned <- abandoned_drafts(dir)
  lapply(abandoned[startsWith(basename(abandoned), ".study.")], discard_draft)
  earlier <- earlier_entries(dir)
  if (length(earlier) > 0 && !overwrite) {
    abort_pleioscan(
      c(
        "{.file {dir}} already holds {examples(earlier)}.",
        i = "Choose another {.arg dir}, or replace those results with {.code overwrite = TRUE}."
      ),
      "exists",
      call = call
    )
  }
  invisible(earlier_files(dir, call))
}

abort_unwritable <- function(folder, call) {
  abort_pleioscan("{.file {folder}} is not a folder that can be written to.", "file", call = call)
}

# NULL where it is lost or damaged, or is some other program's.
earlier_record <- function(dir) {
  path <- file.path(dir, "record.json")
  record <- if (file.exists(path)) tryCatch(jsonlite::read_json(path), error = function(error) NULL)
  if (is.list(record) && !is.null(record$versions)) record
}

# Whether `dir` holds a study that stopped early with this checkpoint, and so may be replaced.
is_resumed <- function(dir, checkpoint) {
  record <- if (!is.null(checkpoint)) earlier_record(dir)
  identical(record$status, "stopped") && identical(record$settings$checkpoint, checkpoint)
}

# The files of the study in `dir`, from its record. Where that is lost, they are known by name.
earlier_files <- function(dir, call) {
  record <- earlier_record(dir)
  listed <- if (!is.null(record)) {
    check_version(record$format, record_format, "The study in `dir`", call)
    unlist(record$files)
  } else if (file.exists(file.path(dir, table_file("quality_control")))) {
    c(table_file(study_table_names), figure_file(study_figure_names))
  }
  files <- c(rev(main_files), only_study_files(listed))
  files[utils::file_test("-f", file.path(dir, files))]
}

only_study_files <- function(files) {
  unique(grep("^(tables|figures)/[a-z0-9_-]+[.](csv|png)$", files, value = TRUE))
}

study_table_names <- c(
  "environment_correlations",
  "environment_loci",
  "environment_effects",
  "quality_control",
  "trials",
  "trial_variances",
  "trial_outliers",
  "trial_dropped",
  "line_traits",
  "line_outliers",
  "values",
  "components",
  "scan",
  "scan_effects",
  "scan_dropped",
  "heritability",
  "correlations",
  "overall_heritability",
  "overall_correlations",
  "peaks",
  "peak_members",
  "fine_markers",
  "fine_sets",
  "fine_pleiotropy",
  "fine_genes",
  "recombinants",
  "linked_peaks",
  "known_loci",
  "effects",
  "covariances",
  "dosages",
  "single_trait_scans",
  "single_trait_peaks",
  "variance_explained",
  "pleiotropy",
  "genes",
  "alleles",
  "selection",
  "selection_response",
  "accuracy",
  "crosses",
  "crosses_frontier"
)

study_figure_names <- c(
  "environments_1",
  "environments_2",
  "environments_3",
  "environment_effects",
  "manhattan",
  "manhattan_by_trait",
  "qq",
  "effects",
  "genotype_classes",
  "variance_explained",
  "pleiotropy",
  "region_1",
  "region_2",
  "region_3",
  "selection",
  "correlations",
  "distributions",
  "structure",
  "accuracy",
  "crosses_frontier"
)

open_draft <- function(dir, call) {
  dir.create(dir, recursive = TRUE, showWarnings = FALSE)
  draft <- draft_path(file.path(normalizePath(dir, "/", mustWork = FALSE), ".study"))
  for (folder in draft_subfolders(draft)) {
    if (!dir.create(folder, recursive = TRUE, showWarnings = FALSE)) abort_unwritable(dir, call)
  }
  draft
}

# `earlier` receives the study that is replaced.
draft_subfolders <- function(draft) {
  outer(c(draft, file.path(draft, "earlier")), study_subfolders, file.path)
}

# No system can exchange many files in one step. So all of the earlier study moves out before any
# of the new one moves in, and until the last has, the list `incoming` lets the moves be undone.
publish_draft <- function(draft, call) {
  dir <- dirname(draft)
  outgoing <- earlier_files(dir, call)
  drafted <- list.files(draft, recursive = TRUE)
  incoming <- c(only_study_files(drafted), intersect(main_files, drafted))
  for (folder in file.path(dir, study_subfolders)) {
    dir.create(folder, showWarnings = FALSE)
  }
  lapply(file.path(dir, setdiff(incoming, outgoing)), rename_if_taken, call)
  writeLines(incoming, file.path(draft, "incoming"))
  move_files(file.path(dir, outgoing), file.path(draft, "earlier", outgoing), call)
  move_files(file.path(draft, incoming), file.path(dir, incoming), call)
  unlink(file.path(draft, "incoming"))
  discard_draft(draft)
}

# A user's own file may have the name of one that the earlier study did not write.
rename_if_taken <- function(path, call) {
  if (file.exists(path)) {
    kept <- tempfile("kept-", dirname(path), paste0("-", basename(path)))
    move_files(path, kept, call)
    inform_pleioscan("{.file {path}} was not the study's, so it is now {.file {kept}}.", "kept")
  }
}

move_files <- function(from, to, call = NULL) {
  for (index in seq_along(from)) {
    if (!suppressWarnings(file.rename(from[index], to[index]))) {
      abort_pleioscan(
        c(
          "{.file {from[index]}} could not be moved to {.file {to[index]}}.",
          i = "If a file of the study is open in another program, close it and run again."
        ),
        "file",
        call = call
      )
    }
  }
}

# Removes a draft. If it was partly published, the earlier study is put back first.
discard_draft <- function(draft) {
  dir <- dirname(draft)
  list <- file.path(draft, "incoming")
  if (file.exists(list)) {
    incoming <- readLines(list, warn = FALSE)
    incoming <- c(only_study_files(incoming), intersect(main_files, incoming))
    moved <- incoming[!file.exists(file.path(draft, incoming))]
    moved <- rev(moved[file.exists(file.path(dir, moved))])
    move_files(file.path(dir, moved), file.path(draft, moved))
    earlier <- list.files(file.path(draft, "earlier"), recursive = TRUE)
    move_files(file.path(draft, "earlier", earlier), file.path(dir, earlier))
    unlink(list)
  }
  unlink(draft, recursive = TRUE)
}
