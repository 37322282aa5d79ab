# Tibbles from lists and matrices.

# Stacks tables or lists that have the same columns, without the cost of rbind()'s row names.
# A NULL among them is passed over. Without any table, the result is NULL.
bind_tibbles <- function(tables) {
  tables <- tables[lengths(tables) > 0]
  if (length(tables) > 0) {
    tibble::new_tibble(lapply(rlang::set_names(names(tables[[1]])), function(column) {
      unlist(lapply(tables, `[[`, column), use.names = FALSE)
    }))
  }
}

# A matrix with samples in rows, as a table with its column names in `key` and cells in `value`.
long_by_sample <- function(matrix, key, value) {
  columns <- list(rownames(matrix)[row(matrix)], colnames(matrix)[col(matrix)], as.vector(matrix))
  tibble::as_tibble(stats::setNames(columns, c("sample", key, value)))
}

# The row and column of each cell in the upper triangle of a square matrix, row by row.
triangle_cells <- function(size, diagonal) {
  rows <- seq_len(size)
  counts <- size - rows + diagonal
  cbind(rep(rows, counts), sequence(counts, from = rows + !diagonal))
}
