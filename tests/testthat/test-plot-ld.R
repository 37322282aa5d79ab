test_that("the triangle has a cell for each pair in map order, and outlines the blocks", {
  withr::local_seed(1)
  dosages <- 0 * random_dosages(100, 6) + random_dosages(100, 4)[, c(1, 2, 2, 2, 3, 4)]
  geno <- mapped(dosages)
  layers <- drawn(autoplot(ld_matrix(geno, rev(colnames(geno)), measure = "r"), ld_blocks(geno)))
  expect_identical(nrow(layers[[1]]), 4L * 15L)
  expect_identical(layers[[2]]$x, c(1.5, 3, 4.5))
  expect_identical(layers[[2]]$y, c(0, -1.5, 0))
  dosages[, 1] <- 1
  expect_true("grey80" %in% drawn(autoplot(ld_matrix(as_genotypes(dosages))))[[1]]$fill)
  expect_identical(nrow(drawn(autoplot(ld_matrix(geno, start = 5000), ld_blocks(geno)))[[2]]), 0L)
  expect_pleioscan_error(autoplot(ld_matrix(geno, "m0001")), "argument")
})
