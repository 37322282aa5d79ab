test_that("every point that is thinned away shares a cell with one that stays", {
  withr::local_seed(1)
  for (budget in c(600, 3000, 12000)) {
    x <- c(0, 1, stats::runif(2e4))
    height <- c(0, 1, stats::runif(2e4)^3)
    kept <- visible_points(x, height, c(32, 16), budget)
    cell <- paste(floor(32 * x), floor(16 * height))
    expect_setequal(cell[kept], cell)
    expect_true(all(order(-height)[seq_len(budget / 3)] %in% kept))
    expect_lte(length(kept), 4 / 3 * budget)
  }
  expect_identical(visible_points(1:3, c(2, NA, 1), c(1, 1), 10), c(3L, 1L))
})
