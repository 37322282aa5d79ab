test_that("the cut-offs follow their definitions", {
  problem <- random_problem(1, samples = 120)
  problem$data$y1 <- problem$data$y1 + rowSums(problem$dosages[, 1:3])
  problem$dosages[, 200] <- 0
  geno <- as_genotypes(problem$dosages, problem$geno$map)
  scan <- scan_problem(problem, geno = geno)
  p <- tidy(scan)$p.value
  expect_equal(significance_threshold(scan, "bonferroni", alpha = 0.1), 0.1 / 199)
  expect_equal(significance_threshold(scan), 0.05 / sum(effective_tests(geno[, -200])$effective))
  expect_identical(p <= significance_threshold(scan, "fdr", 0.3), p.adjust(p, "BH") <= 0.3)
  expect_pleioscan_error(significance_threshold(scan, "permutation", permutations = 5), "argument")
})

test_that("the screen of a permutation loses no top marker", {
  problem <- random_problem(2, samples = 120, missing = 0.1, markers = 1500)
  scan <- scan_problem(problem, weights = "weight")
  smallest <- function(...) withr::with_seed(1, smallest_null_p_values(scan, 40, ...))
  expect_equal(smallest(), smallest(leaders = 1500), tolerance = 1e-6)
  expect_identical(smallest(threads = 1), smallest(threads = 3))
})

test_that("the permutation threshold holds the family-wise error", {
  problem <- random_problem(3, samples = 80, missing = 0.1)
  withr::local_seed(1)
  for (kinship in list(problem$kinship, FALSE)) {
    scan <- scan_problem(problem, kinship = kinship)
    threshold <- significance_threshold(scan, "permutation", alpha = 0.2)
    covariance <- genetic_covariance(scan) %x%
      problem$kinship +
      residual_covariance(scan) %x% diag(80)
    root <- chol(covariance)
    errors <- replicate(100, {
      problem$data[c("y1", "y2")] <- problem$y * 0 + drop(rnorm(160) %*% root)
      glance(scan_problem(problem, kinship = kinship))$min_p <= threshold
    })
    expect_gt(binom.test(sum(errors), 100, 0.2)$p.value, 0.01)
  }
})
