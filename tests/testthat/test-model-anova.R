test_that("nested covariances are compared by their likelihood ratio", {
  problem <- random_problem(2)
  full <- fit_problem(problem, "age")
  diagonal <- fit_problem(problem, "age", genetic = "diagonal", data = problem$data[60:1, ])
  none <- fit_problem(problem, "age", kinship = FALSE, data = problem$data[60:1, ])
  table <- anova(full, none, diagonal)
  expect_identical(table$model, c("none", "diagonal", "full"))
  expect_identical(table$df, c(NA, 2, 1))
  ratio <- 2 * as.numeric(logLik(full) - logLik(diagonal))
  expect_equal(table$p.value[3], pchisq(ratio, 1, lower.tail = FALSE))
  expect_identical(
    anova(diagonal, fit_problem(problem, "age", weights = "weight"))$p.value[2],
    NA_real_
  )
})

test_that("fits with other fixed effects or records are refused", {
  problem <- random_problem(2)
  fit <- fit_problem(problem, "age")
  expect_pleioscan_error(anova(fit, fit_problem(problem)), "comparison", "fixed effects")
  expect_pleioscan_error(
    anova(fit, fit_problem(problem, shared = ~age)),
    "comparison",
    "fixed effects"
  )
  expect_pleioscan_error(
    anova(fit, fit_problem(problem, "age", data = problem$data[-1, ])),
    "comparison",
    "records"
  )
})
