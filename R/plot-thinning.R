# The positions of the points worth drawing, lowest first. Past the `budget`, they are its highest
# third, and one point in each cell of a grid. The grid is made coarser until the budget is met, but
# no coarser than `grid` (columns, rows), whose cells are a little smaller than a point. So a point
# is left out only where others cover it.
visible_points <- function(x, height, grid, budget) {
  shown <- which(!is.na(height))
  if (length(shown) > budget) {
    across <- share_of_range(x[shown])
    up <- share_of_range(height[shown])
    one_per_cell <- function(points, fineness) {
      cells <- as.integer(grid * fineness)
      cell <- as.integer(across[points] * cells[1]) *
        (cells[2] + 1L) +
        as.integer(up[points] * cells[2])
      points[!duplicated(cell)]
    }
    finest <- one_per_cell(seq_along(shown), 6)
    for (fineness in c(6, 3, 2, 1.5, 1.2, 1)) {
      kept <- one_per_cell(finest, fineness)
      if (length(kept) <= budget) break
    }
    shown <- shown[union(kept, order(up, decreasing = TRUE)[seq_len(budget / 3)])]
  }
  shown[order(height[shown])]
}

share_of_range <- function(x) {
  limits <- range(x)
  (x - limits[1]) / max(diff(limits), 1e-300)
}
