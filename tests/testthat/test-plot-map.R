test_that("windows and blocks are drawn on a track for each chromosome", {
  withr::local_seed(1)
  geno <- mapped(chained_dosages(50, 100), rep(c("10", "2"), each = 50))
  blocks <- ld_blocks(geno)
  tracks <- drawn(autoplot(blocks))[[1]]
  expect_equal(tracks$xmin, blocks$start / 1000)
  expect_equal(abs(tracks$ymin + tracks$ymax) / 2, match(blocks$chr, c("2", "10")))
  expect_pleioscan_error(autoplot(blocks[0, ]), "empty")
  scaffolds <- marker_density(mapped(random_dosages(3, 100), 1:100), 1e6)
  expect_identical(nrow(drawn(autoplot(scaffolds))[[1]]), 60L)
  expect_match(autoplot(scaffolds[1:61, ])$labels$caption, "Not shown: 1 contig.", fixed = TRUE)
  expect_pleioscan_error(autoplot(scaffolds[0, ]), "empty")
})
