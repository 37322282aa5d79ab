test_that("genotypes index as a matrix does", {
  withr::local_seed(1)
  for (dosages in list(random_dosages(9, 7, missing = 0.1), random_dosages(9, 7) / 4)) {
    geno <- as_genotypes(dosages)
    expect_identical(dimnames(geno), dimnames(dosages))
    for (i in list(c(7, 2, 3), -1, dosages[, 1] %in% 0, c("s009", "s001"), integer())) {
      expect_equal(as.matrix(geno[i, c(5, 1, 2)]), dosages[i, c(5, 1, 2), drop = FALSE])
      expect_equal(as.matrix(geno[i, ]), dosages[i, , drop = FALSE])
    }
    expect_equal(as.matrix(geno[, "m0003"]), dosages[, "m0003", drop = FALSE])
  }
})

test_that("an index outside the genotypes is an error", {
  geno <- as_genotypes(random_dosages(4, 3))
  expect_pleioscan_error(geno[5, ], "argument", "up to\\s+4")
  expect_pleioscan_error(geno[, "M0001"], "unknown_name", "Did you mean \"m0001\"")
  expect_pleioscan_error(geno[1], "argument", "samples, markers")
})

test_that("genotypes survive being saved", {
  geno <- as_genotypes(random_dosages(5, 4))
  expect_identical(as.matrix(unserialize(serialize(geno, NULL))), as.matrix(geno))
  expect_output(print(geno), "5 samples by 4 markers")
})
