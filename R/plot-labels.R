# Text for figures: labels that keep clear of each other, and users' names made to fit.

# Labels for points, earlier rows first. They are placed when the plot is drawn, because only then
# is the size of the panel known. A row with an empty label is a point to keep clear of.
point_labels <- function(mapping, data, size = 2.9) {
  ggplot2::layer(
    geom = label_geom(),
    stat = "identity",
    position = "identity",
    data = data,
    mapping = mapping,
    show.legend = FALSE,
    params = list(size = size, na.rm = TRUE)
  )
}

label_geom <- function() {
  ggplot2::ggproto(
    "GeomPointLabel",
    ggplot2::Geom,
    required_aes = c("x", "y", "label"),
    default_aes = ggplot2::aes(size = 2.9),
    draw_panel = function(data, panel_params, coord) {
      points <- coord$transform(data, panel_params)
      grid::gTree(
        points = points[points$x >= 0 & points$x <= 1 & points$y >= 0 & points$y <= 1, ],
        gp = grid::gpar(fontsize = data$size[1] * ggplot2::.pt, col = "grey10"),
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
  if (nrow(at) == 0) {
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
        gp = grid::gpar(col = "grey40", lwd = 0.5)
      ),
      grid::rectGrob(
        mm(at$x),
        mm(at$y),
        mm(widths[at$label]),
        mm(0.85 * height),
        gp = grid::gpar(col = NA, fill = "#FFFFFFB0")
      ),
      grid::textGrob(text[at$label], mm(at$x), mm(at$y))
    )
  )
}

# The first points have labels of these `widths`; all is in mm. Each label takes the nearby place
# that hides the fewest points. One that fits nowhere is left out.
place_labels <- function(x, y, widths, height, panel) {
  tries <- expand.grid(
    angle = pi / 8 * c(4, 12, 0, 8, seq(1, 15)[-c(4, 8, 12)]),
    gap = 1.5 * 1.6^(0:5)
  )
  weight <- ifelse(seq_along(x) <= length(widths), 20, 2)
  placed <- data.frame(label = integer(), x = numeric(), y = numeric())
  for (label in seq_along(widths)) {
    half <- c(widths[label], height) / 2
    side <- function(along) pmin(1, pmax(-1, 2 * along))
    at_x <- x[label] + tries$gap * cos(tries$angle) + half[1] * side(cos(tries$angle))
    at_y <- y[label] + tries$gap * sin(tries$angle) + half[2] * side(sin(tries$angle))
    covers <- function(other_x, other_y, reach_x, reach_y) {
      abs(outer(other_x, at_x, "-")) < half[1] + reach_x &
        abs(outer(other_y, at_y, "-")) < half[2] + reach_y
    }
    near <- abs(x - x[label]) < 2 * half[1] + 17 & abs(y - y[label]) < 2 * half[2] + 17
    cost <- tries$gap + colSums(weight[near] * covers(x[near], y[near], 0.5, 0.5))
    free <- colSums(covers(placed$x, placed$y, widths[placed$label] / 2, half[2])) == 0 &
      abs(at_x - panel[1] / 2) <= panel[1] / 2 - half[1] &
      abs(at_y - panel[2] / 2) <= panel[2] / 2 - half[2]
    if (any(free)) {
      best <- which(free)[which.min(cost[free])]
      placed[nrow(placed) + 1, ] <- list(label, at_x[best], at_y[best])
    }
  }
  placed$from_x <- x[placed$label]
  placed$from_y <- y[placed$label]
  edge <- function(from, centre, half) pmin(centre + half, pmax(centre - half, from))
  placed$to_x <- edge(placed$from_x, placed$x, widths[placed$label] / 2)
  placed$to_y <- edge(placed$from_y, placed$y, height / 2)
  placed
}

# Breaks names into lines of about `width` characters, within a word if it has to.
wrap_text <- function(text, width) {
  pattern <- sprintf("(?=.{%d})(.{%d,%d}[ _|/:.-]|.{%d})", width + 3, width %/% 3, width, width)
  gsub(" \n", "\n", gsub(pattern, "\\1\n", text, perl = TRUE), fixed = TRUE)
}

wrapped_strips <- function(width) {
  ggplot2::as_labeller(function(names) wrap_text(names, width))
}

# Sentences as one caption, in lines that fit a figure of the usual width.
caption_of <- function(..., width = 90) {
  sentences <- c(...)
  if (length(sentences) > 0) {
    paste(strwrap(paste(sentences, collapse = " "), width), collapse = "\n")
  }
}

# Stands in for a figure that has nothing to show, so that a script or a report goes on.
empty_plot <- function(sentence = "There are no peaks to show.") {
  ggplot2::ggplot() +
    ggplot2::annotate("text", x = 0, y = 0, label = sentence, colour = "grey35") +
    ggplot2::theme_void() +
    ggplot2::theme(plot.background = theme_pleioscan()$plot.background)
}
