test_that("each panel names its own best marker in each peak of the joint scan", {
  scan <- plotted()$scan
  points <- plot_manhattan(scan, "stacked", threshold = 1e-4)$data
  named <- points[nzchar(points$label), ]
  expect_setequal(named$marker[named$track == "Joint test"], clump_peaks(scan, 1e-4)$marker)
  expect_lte(max(named$p.value), 1e-4)
  expect_identical(
    tapply(named$p.value, named$track, min),
    tapply(points$p.value, points$track, min)
  )
})

test_that("a shallow search finds the same first peaks as a full one", {
  naive <- plotted()$run(gwas, kinship = FALSE)
  peaks <- clump_peaks(naive, 0.01)
  expect_gt(sum(peaks$n_members), 150)
  expect_setequal(
    named_markers(plot_manhattan(naive, threshold = 0.01, labels = 3)),
    peaks$marker[1:3]
  )
})
