test_that("labels stay inside the panel and never overlap", {
  withr::local_seed(1)
  for (case in 1:10) {
    widths <- stats::runif(25, 8, 30)
    panel <- stats::runif(2, 40, 150)
    x <- stats::rbeta(100, 0.7, 0.7) * panel[1]
    y <- stats::rbeta(100, 0.7, 0.7) * panel[2]
    at <- place_labels(x, y, widths, 3, panel)
    expect_identical(at$label[1], 1L)
    expect_true(all(at$x >= at$width / 2 & at$x <= panel[1] - at$width / 2))
    expect_true(all(at$y >= 1.5 & at$y <= panel[2] - 1.5))
    touching <- abs(outer(at$x, at$x, "-")) < outer(at$width, at$width, "+") / 2 &
      abs(outer(at$y, at$y, "-")) < 3
    expect_identical(sum(touching), nrow(at))
  }
})

test_that("a label goes above its point unless that hides others", {
  expect_gt(place_labels(50, 50, 20, 3, c(100, 100))$y, 52)
  expect_lt(place_labels(c(50, 45, 50, 55), c(50, 53, 53, 53), 20, 3, c(100, 100))$y, 52)
  expect_null(place_labels(5, 5, 20, 3, c(10, 10)))
})

test_that("labels are written as they are, and only for points in view", {
  plot <- plot_manhattan(p_table(c(1e-9, 0.5, 1e-8)), labels = c("<b>=1+1" = "m1", far = "m3"))
  written <- function(plot) {
    file <- withr::local_tempfile()
    withr::with_pdf(file, print(plot), compress = FALSE, useKerning = FALSE)
    lines <- readLines(file, warn = FALSE)
    vapply(
      c("(<b>=1+1)", "(far)"),
      function(text) any(grepl(text, lines, fixed = TRUE, useBytes = TRUE)),
      TRUE,
      USE.NAMES = FALSE
    )
  }
  expect_identical(written(plot), c(TRUE, TRUE))
  expect_identical(written(plot + ggplot2::coord_cartesian(xlim = c(1, 2))), c(TRUE, FALSE))
})
