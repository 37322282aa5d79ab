test_that("lines, thresholds and the response lie on the right axes", {
  lines <- selection_index(plotted()$scan, c(carotenoids = 1), minimum = c(dry_matter = 29))
  plot <- autoplot(lines, labels = 3)
  points <- plot$data[order(plot$data$rank), ]
  expect_identical(c(points$x, points$y), c(lines$carotenoids, lines$dry_matter))
  expect_identical(points$label[1:4], c(lines$germplasmName[1:3], ""))
  expect_identical(geom_data(plot, "GeomHline", "yintercept")[[1]], 29)
  arrow <- geom_data(plot, "GeomSegment", c("x", "xend"))
  expect_equal(
    unlist(arrow),
    c(x = mean(lines$carotenoids), xend = mean(lines$carotenoids[lines$selected]))
  )
  swapped <- autoplot(lines, c("dry_matter", "carotenoids"))
  expect_identical(geom_data(swapped, "GeomVline", "xintercept")[[1]], 29)
  alone <- autoplot(lines, "dry_matter")
  expect_identical(alone$data$x, alone$data$rank)
  expect_identical(geom_data(alone, "GeomHline", "yintercept")[[1]], 29)
})

test_that("a selection of nothing is still drawn", {
  lines <- quietly(selection_index(
    plotted()$scan,
    c(carotenoids = 1),
    minimum = c(dry_matter = 99)
  ))
  expect_identical(unique(geom_data(autoplot(lines), "GeomPoint", "colour")$colour), "grey62")
})
