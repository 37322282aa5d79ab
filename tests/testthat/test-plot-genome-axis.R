axis_of <- function(chr, pos) genome_axis(list(tibble::tibble(chr = chr, pos = pos)))

test_that("chromosomes lie in natural order, with distances kept", {
  axis <- axis_of(c("Chr10", "Chr02", "Chr10", "Chr02", "Chr02"), c(900, 500, 100, 0, 1000))
  expect_identical(order(axis$x[[1]]), c(4L, 2L, 5L, 3L, 1L))
  expect_identical(axis$x[[1]][1] - axis$x[[1]][3], 800)
  expect_identical(axis$scale$labels, c("2", "10"))
  expect_identical(short_chromosome_names(c("chr1", "1", "0")), c("chr1", "1", "0"))
})

test_that("scaffolds and unplaced markers are pooled, and none is lost", {
  chr <- c(rep(c("1A", "1B"), each = 50), paste0("scaffold_", 1:200), NA, "1A")
  axis <- axis_of(chr, c(1:50 * 1e6, 1:50 * 1e6, rep(100, 200), 5, NA))
  expect_identical(axis$scale$labels, c("1A", "1B", "Other", "Un"))
  expect_identical(axis$block[[1]], rep(1:4, c(50, 50, 200, 2)))
  expect_false(is.unsorted(axis$x[[1]][1:300], strictly = TRUE))
  expect_identical(axis$note, c("Other: 200 contigs.", "Un: 2 unplaced markers."))
})

test_that("any map can be drawn", {
  maps <- list(
    list(NA_character_, NA_real_),
    list("1", 7),
    list(as.character(1:100), 1),
    list(rep(c("1", "2"), 50), 0),
    list(paste0("contig", rep(1:50, 2)), 1:100)
  )
  for (map in maps) {
    plot <- plot_manhattan(p_table(stats::ppoints(100), map[[1]], map[[2]]))
    expect_identical(sum(is.finite(geom_data(plot, "GeomPoint", "x")$x)), 100L)
  }
})

test_that("scans of different markers share one axis", {
  maps <- list(
    tibble::tibble(chr = c("1", "2"), pos = c(5, 9)),
    tibble::tibble(chr = "2", pos = c(1, 9))
  )
  x <- genome_axis(maps[c(1, 2, 1)])$x
  expect_identical(x[[1]][2], x[[2]][2])
  expect_identical(x[[1]], x[[3]])
})
