# The files that run_study() writes.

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
  sub("^([-=+@\t\r].)", "'\\1", enc2utf8(as_utf8(as.character(text))), perl = TRUE)
}

record_format <- 1L

# Formulas become text, and named values keep their names.
recorded_setting <- function(setting) {
  if (rlang::is_formula(setting)) {
    expression_text(setting)
  } else if (rlang::is_named(setting)) {
    lapply(setting, recorded_setting)
  } else {
    setting
  }
}

# What was really fitted, where a setting such as "auto" leaves that open.
recorded_models <- function(study) {
  trials <- study[["trials"]]
  scan <- study[["scan"]]
  list(
    trials = if (!is.null(trials)) as.list(describe_design(trials$design)),
    gxe = if (!is.null(trials)) lapply(trials$fits, gxe_model),
    scan = scan$model$formula,
    kinship = scan$settings$kinship,
    covariances = if (!is.null(scan)) as.list(scan$model$forms),
    variances = scan$settings$variances,
    threshold = study[["threshold"]]
  )
}

write_study_record <- function(study, folder) {
  packages <- c("pleioscan", "ggplot2", "data.table")
  record <- list(
    format = record_format,
    status = study$status,
    started = format(study$started, "%Y-%m-%dT%H:%M:%SZ", tz = "UTC"),
    seed = study$settings$seed,
    settings = recorded_setting(study$settings),
    models = recorded_models(study),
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
    file.path(folder, "record.json"),
    auto_unbox = TRUE,
    pretty = TRUE,
    null = "null",
    digits = NA
  )
}

# A row for each file that was read, with its MD5 sum, and for each object, with its hash.
input_checksums <- function(sources, call) {
  kernels <- sources[["kinship"]]
  if (rlang::is_bare_list(kernels)) {
    names(kernels) <- paste0("kinship$", names(kernels))
    sources <- c(sources[names(sources) != "kinship"], kernels)
  }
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
      files <- source
      if (input == "genotypes") {
        files <- unlist(lapply(source, genotype_files, NULL, sources[["map"]], call))
      }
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
write_study_object <- function(study, folder) {
  if (!is.null(study[["scans"]])) {
    shared <- with_shared_squares(c(list(study$scan), study$scans))
    study$scan <- shared[[1]]
    study$scans[] <- shared[-1]
  }
  saveRDS(study, file.path(folder, "study.rds"), compress = FALSE)
}
