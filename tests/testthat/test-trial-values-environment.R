test_that("values by environment are unshrunk cell means on one scale", {
  withr::local_seed(1)
  plots <- random_plots(lost = 0)
  plots$y[plots$env == "E3"] <- 3 * plots$y[plots$env == "E3"]
  means <- tapply(plots$y, plots[c("gen", "env")], mean)
  fit <- plain_fit(plots, "env", fixed = ~rep)
  columns <- function(type) as.matrix(genotype_values(fit, type, "environment")[paste0("y_E", 1:3)])
  expect_within(c(columns("blue")), c(means), 1e-6)
  expect_within(c(columns("deregressed")), c(scale(means, scale = FALSE)), 1e-6)
  effects <- lme4::ranef(lme4_fit(y ~ env * factor(rep) + (1 | gen) + (1 | env:gen), plots))
  expect_within(c(columns("blup")), effects$gen[[1]] + effects$`env:gen`[[1]], 1e-3)
})

test_that("each column has a weight that follows its plots", {
  withr::local_seed(2)
  plots <- random_plots(lost = 0.4)
  values <- genotype_values(plain_fit(plots, "env"), by = "environment")
  expect_named(values, c("gen", rbind(paste0("y_E", 1:3), paste0("weight_y_E", 1:3))))
  counts <- c(tapply(!is.na(plots$y[plots$env == "E2"]), plots$gen[plots$env == "E2"], sum))
  expect_identical(is.na(values$y_E2), unname(counts == 0))
  expect_identical(is.na(values$weight_y_E2), unname(counts == 0))
  expect_equal(stats::cor(values$weight_y_E2, counts, use = "complete.obs"), 1)
  expect_pleioscan_error(genotype_values(plain_fit(plots), by = "environment"), "argument")
})

test_that("unreplicated trials still differ by environment", {
  withr::local_seed(3)
  plots <- random_plots(lost = 0)
  plots <- plots[plots$rep == 1, ]
  values <- genotype_values(plain_fit(plots, "env"), "blue", "environment")
  second <- plots[plots$env == "E2", ]
  expect_within(values$y_E2, second$y[order(second$gen)], 1e-6)
})
