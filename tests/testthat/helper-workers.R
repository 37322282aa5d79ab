# Sets a plan for the rest of a test.
local_plan <- function(strategy, ..., .env = parent.frame()) {
  testthat::skip_on_cran()
  testthat::skip_if_not_installed("future")
  before <- future::plan(strategy, ...)
  withr::defer(future::plan(before), .env)
}

# Enough markers for five pieces, and enough samples for a threaded decomposition.
long_problem <- function() {
  random_problem(1, samples = 260, missing = 0.02, markers = 4500)
}

# The problem's genotypes as PLINK files that stay on disk.
local_on_disk <- function(geno, .env = parent.frame()) {
  path <- file.path(withr::local_tempdir(.local_envir = .env), "panel.bed")
  quietly(write_genotypes(geno, path))
  quietly(read_genotypes(path, on_disk = TRUE))
}

saved_pieces <- function(folder) {
  list.files(folder, "part[0-9].*rds$", full.names = TRUE)
}

# Waits until `condition` holds, for at most a minute.
wait_until <- function(condition) {
  deadline <- Sys.time() + 60
  while (!condition() && Sys.time() < deadline) {
    Sys.sleep(0.005)
  }
}
