test_that("a clone under two names is reported, and five traits on 90 accessions still converge", {
  panel <- cassava()
  kinship <- panel$kinship[c(1:89, 1), c(1:89, 1)]
  dimnames(kinship) <- rep(list(panel$accessions$accession[1:90]), 2)
  formula <- traits_formula(c("TCICHK", "DM", "HI", "RTWT", "CMD3S"), cassava_covariates)
  data <- panel$accessions[1:90, ]
  data[90, cassava_covariates] <- data[1, cassava_covariates]
  expect_message(
    scan <- gwas(formula, data, panel$geno[, seq(1, 2000, 10)], "accession", kinship),
    "singular: 1 eigenvalue.*identical genotypes.*IBA30572 ="
  ) |>
    quietly()
  expect_false("not_converged" %in% tidy(scan)$status)
})

test_that("more samples than markers give the dense result", {
  problem <- random_problem(1, samples = 100, markers = 30)
  dense <- dense_reml(
    problem$y,
    cbind(diag(2) %x% rep(1, 100), diag(2) %x% problem$dosages[, 1]),
    problem$kinship
  )
  expect_within(
    tidy(scan_problem(problem))$statistic[1],
    dense_wald(dense, 2),
    1e-3,
    relative = TRUE
  )
})

test_that("TASSEL's slightly indefinite kinship works, and says so", {
  rows <- utils::read.delim(shared_file("maize", "mdp_kinship.txt"), header = FALSE, skip = 1)
  kinship <- as_kinship(`rownames<-`(unname(as.matrix(rows[-1])), rows[[1]]))
  data <- utils::read.delim(shared_file("maize", "mdp_traits.txt"), na.strings = "-999")
  expect_message(
    fit <- fit_traits(cbind(EarHT, dpoll) ~ 1, data, "X.Trait.", kinship),
    "indefinite"
  ) |>
    quietly()
  expect_true(all(heritability(fit)$estimate > 0.3))
})

test_that("a kinship with large negative eigenvalues, or with nothing in it, is refused", {
  problem <- random_problem(1)
  flipped <- problem$kinship
  flipped[1:30, 1:30] <- -3 * flipped[1:30, 1:30]
  diag(flipped) <- diag(problem$kinship)
  expect_pleioscan_error(fit_problem(problem, kinship = flipped), "kinship", "at most 5%")
  expect_pleioscan_error(fit_problem(problem, kinship = 0 * flipped + 1), "kinship", "no variation")
})

test_that("an identity kinship, which cannot tell F from E, gives ordinary regression", {
  problem <- random_problem(1)
  identity <- 0 * problem$kinship + diag(60)
  expect_equal(
    tidy(scan_problem(problem, kinship = identity))$p.value,
    tidy(scan_problem(problem, kinship = FALSE))$p.value,
    tolerance = 1e-4
  )
})

test_that("a factor's level that lacks one trait altogether is fitted on the others", {
  problem <- random_problem(3)
  problem$y[problem$data$site == "south", 2] <- problem$data$y2[problem$data$site == "south"] <- NA
  x <- (diag(2) %x% model.matrix(~site, problem$data))[, -6]
  dense <- dense_reml(problem$y, x, problem$kinship)
  fit <- fit_problem(problem, "site")
  expect_within(logLik(fit), dense$log_lik, 1e-5)
  expect_within(coef(fit), c(dense$coef, NA), 1e-4)
})
