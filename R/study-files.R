# The folder that run_study() writes.

study_entries <- c("report.html", "record.json", "study.rds", "tables", "figures")

check_study_folder <- function(dir, overwrite, call) {
  earlier <- study_entries[file.exists(file.path(dir, study_entries))]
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
  nearest <- dir
  while (!file.exists(nearest) && dirname(nearest) != nearest) {
    nearest <- dirname(nearest)
  }
  if (!dir.exists(nearest) || file.access(nearest, 2) != 0) {
    abort_pleioscan(
      "{.file {nearest}} is not a folder that can be written to.",
      "file",
      call = call
    )
  }
}

# Removes only what an earlier study's record lists, so that the user's own files stay.
prepare_study_folder <- function(dir) {
  record <- file.path(dir, "record.json")
  listed <- if (file.exists(record)) {
    tryCatch(unlist(jsonlite::read_json(record)$files), error = function(error) NULL)
  }
  ours <- grep("^(tables|figures)/[a-z0-9_-]+[.](csv|png)$", listed, value = TRUE)
  file.remove(Filter(file.exists, file.path(dir, c(ours, study_entries[1:3]))))
  for (folder in file.path(dir, c("tables", "figures"))) {
    dir.create(folder, recursive = TRUE, showWarnings = FALSE)
  }
  normalizePath(dir, "/")
}

table_file <- function(name) sprintf("tables/%s.csv", name)

figure_file <- function(name) sprintf("figures/%s.png", name)

write_study_table <- function(table, path) {
  columns <- lapply(table, function(column) {
    if (is.list(column)) {
      column <- vapply(column, paste, "", collapse = ",")
    }
    if (is.character(column) || is.factor(column)) spreadsheet_text(column) else column
  })
  names(columns) <- spreadsheet_text(names(table))
  # Excel takes a file for UTF-8 only if it is marked so.
  text <- c(names(columns), unlist(Filter(is.character, columns), use.names = FALSE))
  accented <- any(grepl("[^ -~]", text, perl = TRUE, useBytes = TRUE))
  data.table::fwrite(columns, path, bom = accented)
}

# A leading apostrophe stops a spreadsheet from running a cell as a formula.
spreadsheet_text <- function(text) {
  sub("^([-=+@\t\r].)", "'\\1", enc2utf8(as.character(text)), perl = TRUE)
}

write_study_figure <- function(figure, path) {
  plot <- figure$draw()
  finished <- FALSE
  on.exit(if (!finished) unlink(path))
  ggplot2::ggsave(path, plot, width = figure$width, height = figure$height, dpi = 200)
  finished <- TRUE
}

write_study_record <- function(study) {
  settings <- lapply(study$settings, function(setting) {
    if (rlang::is_formula(setting)) {
      deparse1(setting)
    } else if (rlang::is_named(setting)) {
      as.list(setting)
    } else {
      setting
    }
  })
  packages <- c("pleioscan", "ggplot2", "data.table")
  record <- list(
    format = 1L,
    status = study$status,
    started = format(study$started, "%Y-%m-%dT%H:%M:%SZ", tz = "UTC"),
    seed = study$settings$seed,
    settings = settings,
    models = list(
      trials = if (!is.null(study$trials)) as.list(describe_design(study$trials$design)),
      scan = study$scan$model$formula,
      threshold = study$threshold
    ),
    inputs = study$inputs,
    versions = c(
      list(R = as.character(getRversion()), platform = R.version$platform),
      lapply(rlang::set_names(packages), function(name) as.character(utils::packageVersion(name)))
    ),
    failures = study$failures,
    files = I(c(table_file(table_names(study)), figure_file(study$figures)))
  )
  jsonlite::write_json(
    record,
    file.path(study$dir, "record.json"),
    auto_unbox = TRUE,
    pretty = TRUE,
    null = "null",
    digits = NA
  )
}

# A row for each file that was read, with its MD5 sum, and for each object, with its hash.
input_checksums <- function(sources, call) {
  sources <- Filter(Negate(is.null), sources)
  bind_tibbles(Map(
    function(source, input) {
      if (!is.character(source)) {
        return(list(
          input = input,
          file = NA_character_,
          algorithm = "xxh128",
          checksum = rlang::hash(source)
        ))
      }
      files <- if (input == "genotypes") unlist(lapply(source, genotype_files, call)) else source
      stores <- dir.exists(files)
      files <- unname(c(files[!stores], list.files(files[stores], full.names = TRUE)))
      tibble::tibble(
        input,
        file = normalizePath(files, "/"),
        algorithm = "md5",
        checksum = unname(tools::md5sum(files))
      )
    },
    sources,
    names(sources)
  ))
}

# Most of a study is fractions, which compress slowly and little.
write_study_object <- function(study) {
  if (!is.null(study[["scans"]])) {
    shared <- with_shared_squares(c(list(study$scan), study$scans))
    study$scan <- shared[[1]]
    study$scans[] <- shared[-1]
  }
  saveRDS(study, file.path(study$dir, "study.rds"), compress = FALSE)
}
