test_that("work past the machine's memory is refused with its size", {
  expect_pleioscan_error(check_memory(2e15, "This"), "too_large", "needs about 2,000,000 GB")
  expect_no_error(check_memory(3e8, "This"))
  withr::local_options(pleioscan.memory = "8 GB")
  expect_pleioscan_error(check_memory(1, "This"), "argument", "pleioscan.memory")
})

test_that("the tightest control group above the process counts", {
  root <- withr::local_tempdir()
  write <- function(text, ...) {
    dir.create(dirname(file.path(root, ...)), showWarnings = FALSE, recursive = TRUE)
    writeLines(text, file.path(root, ...))
  }
  limit <- function() control_group_bytes(file.path(root, "own"), root)
  expect_identical(limit(), Inf)
  write("0::/job/step", "own")
  write("max", "job/step/memory.max")
  write("4000000000", "job/memory.max")
  write("1000", "other/memory.max")
  expect_identical(limit(), 4e9)
  write(c("5:cpu,cpuacct:/other", "4:memory:/old"), "own")
  write("3000000000", "memory/old/memory.limit_in_bytes")
  expect_identical(limit(), 3e9)
  write("0::/", "own")
  write("2000000000", "memory.max")
  expect_identical(limit(), 2e9)
})
