test_that("scores are coloured by a grouping that is matched by name", {
  withr::local_seed(1)
  geno <- admixture(30, 200, 2)$geno
  pca <- genotype_pca(geno, 3)
  groups <- stats::setNames(rep(c("b", "a"), c(10, 20)), rev(rownames(geno)))
  points <- drawn(autoplot(pca, groups = groups, components = c(3, 1)))[[1]]
  expect_identical(points$x, unname(pca$scores[, 3]))
  expect_identical(points$colour, rep(group_colours(2), c(20, 10)))
  expect_length(unique(drawn(autoplot(pca, groups = ancestry(geno, 2)))[[1]]$colour), 2)
  graded <- data.frame(id = rownames(geno), yield = 1:30 / 7)
  expect_length(unique(drawn(autoplot(pca, groups = graded))[[1]]$colour), 30)
  expect_message(autoplot(pca, groups = groups[-1]), class = "pleioscan_message_unmatched")
  expect_pleioscan_error(autoplot(pca, groups = unname(groups)), "argument", "named by sample")
  expect_pleioscan_error(autoplot(pca, components = c(1, 4)), "argument")
  expect_equal(drawn(autoplot(pca, "scree"))[[1]]$y, 100 * unname(pca$share))
})
