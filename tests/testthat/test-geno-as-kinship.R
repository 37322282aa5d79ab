small_kinship <- matrix(c(1, 0.5, 0, 0.5, 1.2, 0.1, 0, 0.1, 0.9), 3,
  dimnames = list(c("a-1", "2", "c"), c("a-1", "2", "c"))
)

test_that("ASReml's sparse inverse gives the kinship", {
  triplets <- readRDS(shared_file("cassava", "kinship_inverse_asreml.rds"))
  kinship <- as_kinship(triplets)
  expect_identical(dimnames(kinship), dimnames(cassava()$kinship))
  expect_within(kinship, cassava()$kinship, 1e-8)
})

test_that("a kinship is found in the forms that tables take", {
  expect_identical(as_kinship(small_kinship[, 3:1]), small_kinship)
  expect_identical(as_kinship(data.frame(small_kinship)), small_kinship)
  expect_identical(as_kinship(tibble::as_tibble(small_kinship, rownames = "id")), small_kinship)
  expect_equal(as_kinship(solve(small_kinship), inverse = TRUE), small_kinship)
})

test_that("what is not a kinship is refused, with the reason", {
  expect_pleioscan_error(as_kinship(unname(small_kinship)), "kinship", "no row or column names")
  expect_pleioscan_error(as_kinship(small_kinship[, 1:2]), "kinship", "3 by 2")
  expect_pleioscan_error(as_kinship(replace(small_kinship, 2, 0.7)), "kinship", "symmetric")
  expect_pleioscan_error(as_kinship(replace(small_kinship, 5, NA)), "kinship", "finite")
  expect_pleioscan_error(as_kinship(replace(small_kinship, 5, Inf)), "kinship", "finite")
  expect_pleioscan_error(as_kinship(as.matrix(dist(small_kinship))), "kinship", "distances")
  expect_pleioscan_error(as_kinship(small_kinship[c(1, 1), c(1, 1)]), "kinship", "repeats")
  expect_pleioscan_error(as_kinship(1:3), "argument")
})

test_that("round numbers name samples in full", {
  ids <- c("100000", "200000")
  expected <- matrix(c(1, 0.5, 0.5, 1), 2, dimnames = list(ids, ids))
  expect_identical(as_kinship(data.frame(id = 1:2 * 1e5, expected, check.names = FALSE)), expected)
  triplets <- structure(cbind(c(1, 2, 2), c(1, 1, 2), c(1, 0.5, 1)), rowNames = 1:2 * 1e5)
  expect_identical(as_kinship(triplets, inverse = FALSE), expected)
})
