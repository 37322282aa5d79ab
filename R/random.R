# Random numbers, which are all drawn in R.

random_normal <- function(rows, columns) {
  matrix(stats::rnorm(rows * columns), rows)
}

# Gives the value of `code`, and leaves the stream of random numbers where it was, or unstarted.
keeping_random_stream <- function(code) {
  before <- globalenv()$.Random.seed
  on.exit(
    if (is.null(before)) {
      rlang::env_unbind(globalenv(), ".Random.seed")
    } else {
      rlang::env_poke(globalenv(), ".Random.seed", before)
    }
  )
  code
}
