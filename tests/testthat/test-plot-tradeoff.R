test_that("a gain is to the right, whichever way the trait should go", {
  major <- plotted()$study$truth$loci$marker[1]
  plot <- autoplot(tradeoff_loci(plotted()$scan, c(carotenoids = 1, dry_matter = -1), major))
  expect_identical(levels(plot$data$panel), c("More carotenoids", "Less dry_matter"))
  expect_gt(min(geom_data(plot, "GeomLinerange", "xmin")$xmin), 0)
  expect_identical(plot$data$sign, c("Gain", "Gain"))
})
