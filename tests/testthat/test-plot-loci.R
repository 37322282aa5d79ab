test_that("with no peaks, every plot of loci says so", {
  scan <- plotted()$scan
  none <- quietly(clump_peaks(scan, p = 0))
  plots <- quietly(list(
    plot_effects(scan, none),
    plot_effect_heatmap(scan, none),
    plot_genotype_classes(scan, none),
    autoplot(none),
    autoplot(variance_explained(scan, none)),
    autoplot(classify_pleiotropy(scan, none)),
    autoplot(tradeoff_loci(scan, c(carotenoids = 1), none))
  ))
  for (plot in plots) {
    expect_identical(drawn(plot)[[1]]$label, "There are no peaks to show.")
  }
})

test_that("too many loci are cut, and the caption says so", {
  plot <- plot_effect_heatmap(plotted()$scan, tidy(plotted()$scan)[1:100, ])
  expect_identical(nlevels(plot$data$marker), 40L)
  expect_match(plot$labels$caption, "The first 40 of 100 loci")
})

test_that("bad arguments are named", {
  expect_pleioscan_error(autoplot(quietly(direction_test(plotted()$scan))), "argument")
  for (plot in list(plot_effects, plot_effect_heatmap, plot_genotype_classes)) {
    expect_pleioscan_error(plot(tidy(plotted()$scan)), "argument")
    expect_pleioscan_error(plot(plotted()$scan, "nope"), "unknown_name")
    expect_pleioscan_error(plot(plotted()$each, traits = "nope"), "unknown_name")
  }
})
