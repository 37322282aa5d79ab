test_that("a summary shows the model, the inflation factor and the top markers", {
  scan <- scan_problem(random_problem(1, missing = 0.1), "age", weights = "weight", shared = ~pc)
  markers <- tidy(scan)
  inflation <- median(qchisq(markers$p.value, 1, lower.tail = FALSE)) / qchisq(0.5, 1)
  expect_equal(glance(scan)$inflation, inflation, tolerance = 1e-3)
  expect_identical(summary(scan, n = 3)$top, markers[order(markers$p.value)[1:3], ])
  expect_output(print(summary(scan)), "Shared: +pc.*Weights: +weight.*Inflation factor")
  expect_output(print(scan), markers$marker[which.min(markers$p.value)])
})

test_that("a scan that tested nothing still prints", {
  problem <- random_problem(1)
  scan <- scan_problem(problem, geno = as_genotypes(0 * problem$dosages))
  expect_output(print(summary(scan)), "200 monomorphic")
  expect_identical(glance(scan)$min_p, NA_real_)
})
