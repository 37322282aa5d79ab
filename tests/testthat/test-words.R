test_that("lists read as a sentence has them", {
  expect_identical(in_words(c("a", "b", "c"), "or"), "a, b or c")
  expect_identical(in_words(letters, most = 2), "a, b and 24 more")
  expect_identical(examples(letters, 2), '"a", "b" and 24 more')
  expect_identical(in_rows(c(9L, 10L)), "rows 9 and 10")
})

test_that("counts beyond R's integers keep their digits", {
  expect_identical(big_number(c(7L, 3e9)), c("7", "3,000,000,000"))
})
