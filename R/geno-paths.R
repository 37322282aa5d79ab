# The paths of files that are read or written.

existing_file <- function(path, call = caller_env()) {
  if (!utils::file_test("-f", path)) {
    abort_pleioscan("There is no file {.file {path}}.", "file", call = call)
  }
  full_path(path)
}

full_path <- function(path) {
  enc2utf8(normalizePath(path, winslash = "/", mustWork = FALSE))
}

check_written <- function(done, path, call) {
  if (!all(done)) {
    abort_pleioscan("Cannot write {.file {path}}. Does its folder exist, and is it writable?",
      "file",
      call = call
    )
  }
}
