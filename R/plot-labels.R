# Labels for points, earlier rows first. They are placed when the plot is drawn, because only then
# is the size of the panel known. A row with an empty label is a point to keep clear of.
point_labels <- function(mapping, data, size = 2.9, ...) {
  ggplot2::layer(
    geom = label_geom(),
    stat = "identity",
    position = "identity",
    data = data,
    mapping = mapping,
    show.legend = FALSE,
    params = list(size = size, na.rm = TRUE, ...)
  )
}

label_geom <- function() {
  ggplot2::ggproto(
    "GeomPointLabel",
    ggplot2::Geom,
    required_aes = c("x", "y", "label"),
    default_aes = ggplot2::aes(size = 2.9, colour = "grey10"),
    draw_panel = function(data, panel_params, coord) {
      points <- coord$transform(data, panel_params)
      grid::gTree(
        points = points[points$x >= 0 & points$x <= 1 & points$y >= 0 & points$y <= 1, ],
        gp = grid::gpar(fontsize = data$size[1] * ggplot2::.pt),
        cl = "pleioscan_labels"
      )
    }
  )
}

#' @exportS3Method grid::makeContent
makeContent.pleioscan_labels <- function(x) with_placed_labels(x) # nolint: object_name.

with_placed_labels <- function(x) {
  text <- x$points$label[nzchar(x$points$label)]
  if (length(text) == 0) {
    return(x)
  }
  whole <- grid::unit(1, "npc")
  panel <- c(grid::convertWidth(whole, "mm", TRUE), grid::convertHeight(whole, "mm", TRUE))
  points <- x$points[order(!nzchar(x$points$label)), ]
  widths <- grid::convertWidth(grid::stringWidth(text), "mm", TRUE) + 1
  height <- 1.15 * x$gp$fontsize / ggplot2::.pt
  at <- place_labels(points$x * panel[1], points$y * panel[2], widths, height, panel)
  if (is.null(at)) {
    return(x)
  }
  mm <- function(value) grid::unit(value, "mm")
  grid::setChildren(
    x,
    grid::gList(
      grid::segmentsGrob(
        mm(at$from_x),
        mm(at$from_y),
        mm(at$to_x),
        mm(at$to_y),
        gp = grid::gpar(col = "grey20", lwd = 0.6)
      ),
      grid::rectGrob(
        mm(at$x),
        mm(at$y),
        mm(at$width),
        mm(0.85 * height),
        gp = grid::gpar(col = NA, fill = "#FFFFFFB0")
      ),
      grid::textGrob(
        text[at$label],
        mm(at$x),
        mm(at$y),
        gp = grid::gpar(col = points$colour[at$label])
      )
    )
  )
}

# The first points have labels of these `widths`; all is in mm. Each label takes the nearby place
# that hides the least, with a line `from` its point `to` its edge. It may fit nowhere.
place_labels <- function(x, y, widths, height, panel) {
  # Of places that are equally good, above the point comes first, then beside it.
  tries <- expand.grid(angle = pi / 8 * union(c(4, 0, 8, 12), 1:15), gap = 1.6 * 1.6^(0:5))
  side <- function(along) pmin(1, pmax(-1, 2 * along))
  weight <- ifelse(seq_along(x) <= length(widths), 20, 2)
  placed <- NULL
  for (label in seq_along(widths)) {
    at <- data.frame(label, width = widths[label], from_x = x[label], from_y = y[label])
    at <- at[rep(1, nrow(tries)), ]
    at$to_x <- x[label] + tries$gap * cos(tries$angle)
    at$to_y <- y[label] + tries$gap * sin(tries$angle)
    at$x <- at$to_x + at$width / 2 * side(cos(tries$angle))
    at$y <- at$to_y + height / 2 * side(sin(tries$angle))
    near <- abs(x - x[label]) < widths[label] + 18 & abs(y - y[label]) < height + 18
    cost <- tries$gap + drop(covers(at, x[near], y[near], 0.5, height / 2 + 0.5) %*% weight[near])
    free <- abs(at$x - panel[1] / 2) <= (panel[1] - at$width) / 2 &
      abs(at$y - panel[2] / 2) <= (panel[2] - height) / 2
    if (!is.null(placed)) {
      free <- free & rowSums(covers(at, placed$x, placed$y, placed$width / 2, height)) == 0
      cost <- cost +
        8 * (rowSums(crossings(at, placed, height)) + colSums(crossings(placed, at, height)))
    }
    placed <- rbind(placed, at[which(free)[which.min(cost[free])], ])
    if (nrow(placed) == 0) placed <- NULL
  }
  placed
}

# A matrix of whether each of the `labels` comes within these margins of each point.
covers <- function(labels, x, y, margin, half_height) {
  abs(outer(labels$x, x, "-")) < outer(labels$width / 2, rep_len(margin, length(x)), "+") &
    abs(outer(labels$y, y, "-")) < half_height
}

# A matrix of whether each of the `labels` lies on the line of each of the `others`.
crossings <- function(labels, others, height) {
  hits <- lapply(1:5 / 6, function(share) {
    along <- function(from, to) from + share * (to - from)
    covers(
      labels,
      along(others$from_x, others$to_x),
      along(others$from_y, others$to_y),
      0,
      height / 2
    )
  })
  Reduce(`|`, hits)
}

# Rings the points that have a `label`, and names them.
ringed_labels <- function(points, size) {
  list(
    ggplot2::geom_point(
      data = points[nzchar(points$label), ],
      shape = 1,
      size = size,
      stroke = 0.45
    ),
    point_labels(ggplot2::aes(label = .data$label), points)
  )
}
