test_that("an axis of counts has every whole number of a short range", {
  expect_identical(count_breaks(c(0.9, 3.1)), c(1, 2, 3))
})
