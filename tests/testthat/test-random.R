test_that("the stream of random numbers is left where it was, even by a failure", {
  withr::local_seed(1)
  expect_error(keeping_random_stream(stop(stats::runif(1))))
  expect_identical(stats::runif(1), withr::with_seed(1, stats::runif(1)))
})

test_that("a session that had no seed is not left with a fixed one", {
  withr::local_seed(1)
  rm(".Random.seed", envir = globalenv())
  keeping_random_stream(set.seed(2))
  expect_false(exists(".Random.seed", globalenv()))
})
