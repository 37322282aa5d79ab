test_that("whole calls take two bits, and fractions two bytes with four decimals", {
  withr::local_seed(1)
  whole <- random_dosages(40, 10, missing = 0.1)
  expect_length(as_genotypes(whole)$store$bytes, 100)
  expect_identical(as_genotypes(as.data.frame(whole)), as_genotypes(whole + 0))
  fractions <- whole * stats::runif(400)
  expect_length(as_genotypes(fractions)$store$bytes, 800)
  expect_within(as.matrix(as_genotypes(fractions)), round(fractions, 4), 1e-12)
})

test_that("what is not a matrix of dosages is refused, with the remedy", {
  dosages <- cbind(m1 = c(a = 0, b = 1), m2 = c(2, 1))
  expect_pleioscan_error(as_genotypes(dosages - 1), "genotypes", "coded -1, 0, 1")
  expect_pleioscan_error(as_genotypes(dosages * 2), "genotypes", "\"a\" has\\s+4.*ploidy")
  expect_pleioscan_error(as_genotypes(unname(dosages)), "genotypes", "name")
  expect_pleioscan_error(as_genotypes(dosages[, c(1, 1)]), "duplicate")
  expect_pleioscan_error(as_genotypes(format(dosages)), "argument")
  expect_pleioscan_error(as_genotypes(as_genotypes(dosages), ploidy = 4), "argument")
})

test_that("the rice panel loads once its coding is shifted", {
  rice <- get(load(shared_file("rice", "Rice_Zhao_etal.rda")))
  scores <- t(rice$genoScore)
  colnames(scores) <- rice$genoMap$marker
  expect_pleioscan_error(as_genotypes(scores, rice$genoMap), "genotypes", "coded -1, 0, 1")
  expect_identical(as.matrix(as_genotypes(scores + 1, rice$genoMap)), scores + 1)
})
