test_that("correlations are those of the BLUPs, and are called that", {
  withr::local_seed(1)
  plots <- random_plots()
  plots$other <- stats::rnorm(nrow(plots)) - plots$truth
  fit <- plain_fit(plots, "env", traits = c("y", "other"))
  blups <- genotype_values(fit, "blup")
  found <- trait_correlations(fit)
  expect_identical(unlist(found[1:3], use.names = FALSE), c("y", "other", "blup"))
  test <- stats::cor.test(blups$y, blups$other)
  expect_equal(found$estimate / found$std.error, test$statistic[[1]])
  expect_identical(levels(autoplot(found)$data$type), "Correlations between BLUPs")
  expect_pleioscan_error(autoplot(trait_correlations(plain_fit(plots))), "argument", "two traits")
})

test_that("the heat map takes any table of correlations", {
  table <- new_correlations(data.frame(
    trait1 = c("a", "b"), trait2 = c("b", "a"), type = c("genetic", "residual"),
    estimate = c(0.5, NA), std.error = NA
  ))
  expect_identical(ggplot2::layer_data(autoplot(table), 2)$label, c("0.50", "NA"))
})
