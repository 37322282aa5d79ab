test_that("the single-trait figure draws its lines at the study's error rate", {
  study <- small_study(threshold = "bonferroni", alpha = 0.001)
  layers <- autoplot(study, "manhattan_by_trait")$layers
  lines <- Filter(function(layer) inherits(layer$geom, "GeomHline"), layers)
  expect_equal(lines[[1]]$data$height, -log10(0.001 / glance(study$scans)$tested))
})
