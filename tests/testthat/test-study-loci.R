test_that("effects are in the traits' own units, for a known locus too", {
  truth <- small_simulation()$truth$loci
  effects <- tidy(whole_study(), "effects")
  effects <- effects[effects$marker %in% truth$marker, ]
  expect_identical(effects$marker[1], truth$marker[1])
  planted <- mapply(function(m, t) truth[[t]][truth$marker == m], effects$marker, effects$trait)
  expect_gte(length(planted), 6)
  expect_lt(max(abs(effects$estimate - planted) / effects$std.error), 3.5)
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
