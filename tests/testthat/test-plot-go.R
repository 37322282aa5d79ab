test_that("the terms that candidates have are drawn, with their expected counts", {
  annotation <- even_genes(40, go = sprintf("GO:%07d", rep(c(1, 2, 3, 3), 10)))
  summary <- go_summary(c("g1", "g5", "g9", "g2"), annotation)
  layers <- drawn(autoplot(summary))
  expect_equal(layers[[1]]$x, c(3, 1))
  expect_equal(layers[[2]]$x, c(1, 1))
  expect_pleioscan_error(autoplot(summary[0, ]), "empty")
})
