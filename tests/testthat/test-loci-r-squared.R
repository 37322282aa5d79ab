test_that("the marker R squared is the fall in the generalised sum of squares", {
  problem <- two_loci()
  scan <- two_loci_scan()
  expected <- vapply(
    1:2,
    function(trait) {
      y <- problem$y[, trait, drop = FALSE]
      squares <- function(...) {
        fit <- dense_gls(
          y,
          cbind(rep(1, nrow(y)), ...),
          problem$kinship,
          problem$data$weight,
          genetic_covariance(scan)[trait, trait],
          residual_covariance(scan)[trait, trait]
        )
        sum(fit$weighted * y[fit$observed])
      }
      age <- problem$data$age
      (squares(age) - squares(age, problem$dosages[, "m0010"])) / squares()
    },
    1
  )
  expect_within(variance_explained(scan, planted)$marker_r2[c(1, 3)], expected, 1e-5)
})

test_that("without a kinship it is the gain in lm()'s R squared", {
  problem <- two_loci()
  data <- cbind(problem$data, x = problem$dosages[, "m0150"])
  r2 <- function(formula) summary(stats::lm(formula, data, weights = weight))$r.squared
  scan <- scan_problem(problem, "site", kinship = FALSE, weights = "weight")
  gain <- r2(y1 ~ site + x) - r2(y1 ~ site)
  expect_within(variance_explained(scan, "m0150")$marker_r2[1], gain, 1e-8)
})
