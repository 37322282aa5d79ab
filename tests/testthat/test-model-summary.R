test_that("a fit prints its model and tables, for one trait or several", {
  problem <- random_problem(2)
  fit <- fit_problem(problem, "age", specific = list(y2 = ~soil))
  expect_output(print(fit), "Specific: +soil for y2.*Genetic covariance")
  expect_output(print(summary(fit)), "Heritability.*phenotypic.*Fixed effects")
  expect_output(print(summary(fit_problem(problem, traits = "y1"))), "Heritability")
  expect_identical(tidy(fit)$std.error, unname(sqrt(diag(vcov(fit)))))
  expect_equal(glance(fit)$AIC, 12 - 2 * as.numeric(logLik(fit)))
})
