# Runs the steps of a study, and saves what is finished whatever happens.

run_steps <- function(study, given, dir) {
  class(study) <- "pleioscan_study"
  steps <- study_steps(study$settings, given)
  roles <- vapply(steps, `[[`, "", "role")
  announce <- function(index) {
    announce_step(sprintf("%s (%d of %d)", steps[[index]]$label, index, length(steps)))
  }
  # These are quick, and are where a wrong setting shows. Until they pass, `dir` is untouched.
  for (index in which(roles == "preparation")) {
    announce(index)
    study <- run_step(study, steps[[index]], given)
  }
  study$dir <- prepare_study_folder(dir)
  study$report <- file.path(study$dir, "report.html")
  saved <- FALSE
  on.exit(if (!saved) save_stopped_study(study))
  write_new_tables(study, NULL)

  for (index in which(roles != "preparation")) {
    step <- steps[[index]]
    before <- study
    study$unfinished <- step$label
    announce(index)
    study <- if (step$role == "follow-up") {
      attempt(study, step$label, run_step(study, step, given))
    } else {
      run_step(study, step, given)
    }
    write_new_tables(study, before)
  }
  study$unfinished <- "Writing the report"
  study$status <- if (length(study$failures) == 0) "complete" else "incomplete"
  write_study_report(study)
  study$unfinished <- NULL
  write_study_record(study)
  write_study_object(study)
  saved <- TRUE
  study
}

write_new_tables <- function(study, before) {
  unchanged <- function(name) identical(study$tables[[name]], before$tables[[name]])
  for (name in setdiff(table_names(study), Filter(unchanged, table_names(before)))) {
    write_study_table(tidy(study, name), file.path(study$dir, table_file(name)))
  }
}

run_step <- function(study, step, given) {
  result <- with_notes(step$run(study, given))
  result$value$notes <- union(study$notes, result$notes)
  result$value
}

# The study that `code` gives; or, if that fails, `study` with the failure noted.
attempt <- function(study, label, code) {
  tryCatch(code, error = function(error) {
    problem <- plain_text(conditionMessage(error))
    warn_pleioscan(
      "{label} failed, and the study goes on without it. {problem}",
      "step",
      label = label
    )
    study$failures[[label]] <- problem
    study
  })
}

save_stopped_study <- function(study) {
  study$status <- "stopped"
  study$report <- NULL
  write_study_record(study)
  write_study_object(study)
  inform_pleioscan(
    c("!" = "Stopped at: {study$unfinished}. What was finished is in {.file {study$dir}}."),
    "stopped"
  )
}

announce_step <- function(label) {
  inform_pleioscan(c(">" = "{.strong {label}}"), "progress", label = label)
}

# The `value` of `code`, and as `notes` the messages and warnings that it gave on the way.
with_notes <- function(code) {
  notes <- character()
  note <- function(condition) notes <<- c(notes, plain_text(conditionMessage(condition)))
  value <- withCallingHandlers(code, pleioscan_message = note, pleioscan_warning = note)
  list(value = value, notes = notes)
}
