test_that("the traits' own weights are averaged where each is present", {
  problem <- random_problem(1, missing = 0.2)
  problem$data$weight_y1 <- ifelse(is.na(problem$data$y1), NA, problem$data$weight)
  problem$data$weight_y2 <- ifelse(is.na(problem$data$y2), NA, 3)
  problem$data$mean <- rowMeans(problem$data[c("weight_y1", "weight_y2")], na.rm = TRUE)
  expect_message(
    fit <- fit_traits(cbind(y1, y2) ~ 1, problem$data, "id", problem$kinship),
    "Weighting"
  ) |>
    quietly()
  expect_equal(logLik(fit), logLik(fit_problem(problem, weights = "mean")))
  expect_identical(fit_problem(problem, weights = FALSE)$model$weights, rep(1, 60))
})

test_that("a bad weight is refused, with its row", {
  problem <- random_problem(1)
  for (bad in c(0, -1, NA, Inf)) {
    data <- transform(problem$data, weight = replace(weight, 12, bad))
    expect_pleioscan_error(
      fit_problem(problem, data = data, weights = "weight"),
      "weights",
      "row\\s+12"
    )
  }
  expect_pleioscan_error(fit_problem(problem, weights = "site"), "weights", "numeric")
  expect_pleioscan_error(fit_problem(problem, weights = 1:60), "argument", "names of columns")
})
