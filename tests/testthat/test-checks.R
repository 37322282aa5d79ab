test_that("known names give their positions, and unknown ones are named once", {
  known <- c("b", "a", "c", "a", 1:40)
  for (asked in list(character(), "a", c("c", "a", "c"), rev(known))) {
    expect_identical(check_known(asked, known, "here"), match(asked, known))
  }
  expect_pleioscan_error(
    check_known(c("B", "a", "B"), known, "here", "x"),
    "unknown_name",
    'names "B", which is not here.*Did you mean "b"'
  )
})

test_that("a wrong value is not shown as the string that it is not", {
  expect_pleioscan_error(check_string(factor("id"), "x"), "argument", "not a <factor>")
  expect_pleioscan_error(check_number(TRUE, arg = "x"), "argument", "not TRUE")
  expect_pleioscan_error(check_no_dots(1, size = 2), "argument", '"\\(unnamed\\)" and "size"')
})
