test_that("autoplot() and plot() pass their arguments on", {
  withr::local_pdf(NULL)
  for (scan in plotted()[c("scan", "each")]) {
    expect_identical(autoplot(scan, chr = 2)$data, plot_manhattan(scan, chr = 2)$data)
    expect_identical(plot(scan, "qq")$data, plot_qq(scan)$data)
    expect_pleioscan_error(autoplot(scan, "volcano"), "argument")
  }
})
