test_that("numbers read as a sentence has them", {
  expect_identical(rounded(c(1234.5, 0.012345, -2), 2), c("1,200", "0.012", "-2"))
  expect_identical(as_percent(c(0, 0.001, 0.256)), c("0%", "under 1%", "26%"))
  expect_identical(as_p_value(c(0.0234, 1.26e-8)), c("0.023", "1.3e-08"))
  expect_identical(cell_text(c(24155522, NA, 3e7)), c("24,155,522", "\u2013", "30,000,000"))
})
