scan_each <- function(problem, covariates = "1", ..., data = problem$data) {
  formula <- traits_formula(colnames(problem$y), covariates)
  quietly(gwas_each(formula, data, problem$geno, "id", problem$kinship, ...))
}

test_that("direction_test() and tradeoff_loci() use each scan's own effects", {
  scans <- scan_each(two_loci(), "age", weights = "weight")
  own <- tidy(scans, "effects", planted)
  own <- own[order(own$marker), ]
  directions <- direction_test(scans, planted)
  expect_equal(tidy(directions, "effects"), own)
  expect_identical(directions$opposite, 1L)

  loci <- tradeoff_loci(scans, c(y2 = 1, y1 = 1), planted)
  joint <- tradeoff_loci(two_loci_scan(), c(y2 = 1, y1 = 1), planted)
  expect_identical(loci[c("marker", "verdict")], joint[c("marker", "verdict")], ignore_attr = TRUE)
  expect_within(loci$probability, joint$probability, 0.05)
  effects <- tidy(loci, "effects")
  expect_equal(abs(effects$estimate[order(effects$marker, effects$trait)]), abs(own$estimate))
  expect_identical(unique(tidy(tradeoff_loci(scans, c(y2 = -1)), "effects")$trait), "y2")
})

test_that("a shared peak counts once, and no peaks give an empty table", {
  scans <- scan_each(two_loci())
  peaks <- clump_peaks(scans, 1e-3)
  expect_gt(nrow(peaks), length(unique(peaks$locus)))
  expect_identical(direction_test(scans, peaks)$loci, length(unique(peaks$locus)))
  expect_identical(nrow(quietly(direction_test(scans, character()))), 0L)
  expect_identical(nrow(quietly(tradeoff_loci(scans, c(y1 = 1, y2 = 1), character()))), 0L)
  expect_pleioscan_error(direction_test(scans, traits = "y3"), "unknown_name")
  expect_pleioscan_error(direction_test(scans["y1"]), "argument", "two traits")
})

test_that("separate scans give the correlation that the joint scan's errors have", {
  problem <- random_problem(3, samples = 160, markers = 1500)
  problem$data$y2 <- problem$data$y2 - 1.5 * problem$data$y1
  covariances <- tidy(scan_problem(problem), "covariances", colnames(problem$geno)[1:200])
  joint <- mean(error_correlations(covariances, c("y1", "y2")))
  expect_lt(joint, -0.4)
  expect_within(error_correlations_between(scan_each(problem))[1, 2], joint, 0.05)
  # Only the lines that have both traits tie the errors together.
  problem$data$y1[1:80] <- NA
  expect_within(error_correlations_between(scan_each(problem))[1, 2], joint * sqrt(0.5), 0.1)
})

test_that("joined scans are the joint scan, whatever each trait made of its covariates", {
  problem <- two_loci()
  problem$data$y2[problem$data$site == "east"] <- NA
  problem$data <- problem$data[!is.na(problem$data$y1) | !is.na(problem$data$y2), ]
  covariates <- c("poly(age, 2)", "site", "m0020")
  options <- list(weights = "weight", specific = list(y1 = ~soil))
  scans <- rlang::exec(scan_each, problem, covariates, !!!options)
  joint <- rlang::exec(scan_problem, problem, covariates, !!!options)
  expect_message(joined <- joint_scan(scans), class = "pleioscan_message_joined")
  expect_within(tidy(joined)$statistic, tidy(joint)$statistic, 2e-3, relative = TRUE)
  expect_equal(
    quietly(covariance_test(scans, planted)),
    quietly(covariance_test(joint, planted)),
    tolerance = 1e-3
  )
})

test_that("joined scans keep their random terms", {
  problem <- general_problem(2, traits = 2)
  problem$geno <- problem$geno[, 1:10]
  random <- list(dam = problem$dams)
  joined <- quietly(joint_scan(scan_each(problem, random = random)))
  expect_equal(tidy(joined), tidy(scan_problem(problem, random = random)), tolerance = 1e-4)
})
