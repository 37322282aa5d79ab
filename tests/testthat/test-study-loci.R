test_that("effects are in the traits' own units, for a known locus too", {
  truth <- small_simulation()$truth$loci
  effects <- tidy(whole_study(), "effects")
  effects <- effects[effects$marker %in% truth$marker, ]
  expect_identical(effects$marker[1], truth$marker[1])
  planted <- mapply(function(m, t) truth[[t]][truth$marker == m], effects$marker, effects$trait)
  expect_gte(length(planted), 6)
  expect_lt(max(abs(effects$estimate - planted) / effects$std.error), 3.5)
})

test_that("the ellipses lean as the table of covariances says, for a known locus too", {
  study <- whole_study()
  drawn <- autoplot(study, "effects")$data
  expect_identical(drawn$marker[1], study$settings$condition_on)
  leaning <- drawn$covariance / (drawn$x_se * drawn$y_se)
  refitted <- fit_loci(study$scan, drawn$marker)
  expected <- function(at) stats::cov2cor(effect_errors(refitted, at))[1, 2]
  expect_within(leaning, vapply(seq_along(leaning), expected, 1), 0.01)

  # Version 0.1.0 saved no such table.
  study$tables$covariances <- NULL
  expect_setequal(autoplot(study, "effects")$data$marker, drawn$marker)
})

test_that("the selected lines are truly better in both traits", {
  lines <- tidy(whole_study(), "selection")
  truth <- small_simulation()$truth$accessions
  truth <- scale(truth[
    match(lines$germplasmName, truth$germplasmName),
    c("carotenoids", "dry_matter")
  ])
  expect_gt(min(colMeans(truth[lines$selected, ])), 0.1)
})
