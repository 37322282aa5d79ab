test_that("residuals are the best predictions of a plain dense fit, and fitted values the rest", {
  problem <- general_problem(1, traits = 2)
  x <- diag(2) %x% cbind(1, problem$data$age)
  for (case in list(list(), list(weights = problem$weights))) {
    fit <- do.call(fit_problem, c(list(problem, "age"), case))
    terms <- do.call(general_terms, c(list(problem), case))
    covariances <- list(genetic_covariance(fit), residual_covariance(fit))
    dense <- general_gls(problem$y, x, terms, covariances)
    errors <- (covariances[[2]] %x% matrix(1, 48, 48)) * terms[[2]]$kernel
    expected <- drop(errors[dense$observed, dense$observed] %*% dense$weighted)
    expect_equal(augment(fit)$.resid, expected, tolerance = 1e-5)
    expect_equal(unname(fitted(fit) + residuals(fit)), unname(problem$y))
  }
})

test_that("without a kinship they are lm()'s", {
  problem <- random_problem(2, traits = 1)
  scan <- scan_problem(problem, "age", kinship = FALSE, weights = "weight")
  plain <- lm(y1 ~ age, problem$data, weights = weight)
  expect_equal(residuals(scan), setNames(residuals(plain), problem$data$id))
  expect_equal(augment(scan)$weight, problem$data$weight)
})

test_that("update() repeats the call with its changes", {
  problem <- random_problem(3)
  data <- problem$data
  fit <- quietly(fit_traits(cbind(y1, y2) ~ age, data, "id", problem$kinship, threads = 1))
  expect_equal(formula(fit), cbind(y1, y2) ~ age, ignore_formula_env = TRUE)
  changed <- quietly(update(fit, . ~ . + soil, genetic = "diagonal"))
  expect_equal(coef(changed), coef(fit_problem(problem, c("age", "soil"), genetic = "diagonal")))
  scan <- quietly(gwas(y1 ~ 1, data, problem$geno, "id"))
  expect_equal(colnames(coef(quietly(update(scan, y2 ~ .)))), "y2")
  by_value <- do.call(fit_traits, list(y1 ~ 1, data, "id", FALSE))
  expect_error(update(by_value, . ~ age), "does not hold the call", class = "pleioscan_error")
})

test_that("coef() of a scan has its effects, and an interval leaves out zero as its test does", {
  scan <- scan_problem(random_problem(4), coding = "genotypic")
  effects <- na.omit(tidy(scan, "effects", conf.int = TRUE, conf.level = 0.9))
  cells <- cbind(effects$marker, paste0(effects$trait, ":", effects$term))
  expect_equal(coef(scan)[cells], effects$estimate)
  expect_equal(effects$conf.low * effects$conf.high > 0, effects$p.value < 0.1)
  expect_error(tidy(scan, "markers", conf.int = TRUE), "effects", class = "pleioscan_error")
  expect_equal(as.data.frame(scan), as.data.frame(tidy(scan)))

  fit <- fit_problem(random_problem(4), "age")
  table <- tidy(fit, conf.int = TRUE)
  expect_equal(cbind(table$conf.low, table$conf.high), unname(confint(fit)))
})
