# saveRDS() writes a matrix again for each scan that has it, and an environment only once.

# The `scans`, with one environment for each distinct kinship and decomposition. A decomposition is
# read with `$` as before, and a kinship with kinship_of().
with_shared_squares <- function(scans) {
  share <- function(scans, part, as_list) {
    values <- lapply(scans, `[[`, part)
    for (index in which(lengths(values) > 0)) {
      first <- Position(function(value) identical(value, values[[index]]), values)
      scans[[index]][[part]] <- if (first < index) {
        scans[[first]][[part]]
      } else {
        list2env(as_list(values[[index]]), parent = emptyenv())
      }
    }
    scans
  }
  scans |>
    share("kinship", function(kinship) list(matrix = kinship)) |>
    share("decomposition", identity)
}

# The kinship of a fit or a scan, or NULL for none.
kinship_of <- function(x) {
  if (is.environment(x$kinship)) x$kinship$matrix else x$kinship
}
