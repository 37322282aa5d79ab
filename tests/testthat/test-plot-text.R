test_that("wrapping keeps every letter, in short lines", {
  withr::local_seed(1)
  letters <- c(letters, " ", "_", "|", "%", "\\", "\u00f4")
  names <- replicate(200, paste(sample(letters, sample(80, 1), TRUE), collapse = ""))
  wrapped <- wrap_text(names, 15)
  expect_identical(gsub("[ \n]", "", wrapped), gsub(" ", "", names))
  expect_lte(max(nchar(unlist(strsplit(wrapped, "\n")))), 16)
  expect_identical(wrap_text("dry matter content", 12), "dry matter\ncontent")
})

test_that("captions break between sentences", {
  expect_identical(
    caption_of("One.", NULL, "Two.", "Three more.", width = 16),
    "One. Two.\nThree more."
  )
  expect_null(caption_of(NULL, character()))
})
