test_that("a list of scans is named by its own names", {
  scans <- c(list(Both = plotted()$scan), plotted()$each)
  expect_named(scan_tracks(scans), c("Both", "carotenoids", "dry_matter"))
  expect_named(scan_tracks(scans, "dry_matter"), "dry_matter")
  expect_pleioscan_error(scan_tracks(scans, character()), "argument")
})
