test_that("samples are matched by name, and the rest are counted", {
  expect_message(
    positions <- match_samples(c("b", "z", "a"), c("a", "b"), "`data`", "the genotypes"),
    "1 sample in `data` but not in the genotypes"
  )
  expect_identical(positions, c(2L, NA, 1L))
  expect_identical(match_samples(c(1e5, 7), c("7", "100000"), "a", "b"), 2:1)
})

test_that("near misses are pointed out, not matched", {
  ids <- c("tme-419", "33-16", "Mkumba", "IITA-TMS-IBA070337", "42", "Bintje:1", "other")
  samples <- c("TME.419", "X33.16", "Mkumba:1", "IITA.TMS.IBA070337_A46078", "0042", "Bintje")
  error <- expect_pleioscan_error(match_samples(ids, samples, "a", "b"), "no_common_samples")
  expect_identical(error$near, stats::setNames(samples, ids[1:6]))
  expect_match(conditionMessage(error), "6 near misses")
})

test_that("a name on two samples is refused only when it is used", {
  expect_pleioscan_error(match_samples("a", c("a", "a", "b"), "x", "y"), "duplicate", "\"a\"")
  expect_identical(match_samples("b", c("a", "a", "b"), "x", "y"), 3L)
})
