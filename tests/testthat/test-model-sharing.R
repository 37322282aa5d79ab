test_that("a shared kinship serves the loci that are covariates of the scan", {
  problem <- random_problem(1)
  marker <- colnames(problem$dosages)[1]
  scan <- scan_problem(problem, marker)
  shares <- function(scan) tidy(quietly(variance_explained(scan, marker)))
  expect_identical(shares(with_shared_squares(list(scan))[[1]]), shares(scan))
})
