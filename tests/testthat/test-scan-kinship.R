test_that("the default kinship leaves out the markers of the formula", {
  problem <- random_problem(1)
  without <- kinship_matrix(problem$geno, exclude = "m0003")
  expect_equal(
    tidy(scan_problem(problem, "m0003", kinship = NULL), "covariances"),
    tidy(scan_problem(problem, "m0003", kinship = without), "covariances")
  )
})

test_that("loco tests each chromosome, and the unplaced markers, against the kinship of the rest", {
  problem <- random_problem(2, missing = 0.1)
  map <- problem$geno$map
  map$chr <- rep_len(c("1A", "scaffold_12", "Chr10", NA), 200)
  geno <- as_genotypes(problem$dosages, map)
  expect_message(
    scan <- gwas(cbind(y1, y2) ~ age, problem$data, geno, "id", loco = TRUE),
    "50 unplaced"
  ) |>
    quietly()
  for (chr in unique(map$chr)) {
    own <- map$marker[map$chr %in% chr]
    apart <- scan_problem(problem, "age", geno = geno[, own], kinship = kinship_matrix(geno, own))
    for (table in c("markers", "covariances", "likelihoods")) {
      expect_equal(tidy(scan, table, own), tidy(apart, table), tolerance = 1e-5)
    }
  }
  expect_identical(
    tidy(scan, "likelihoods", map$marker[c(3, 1, 2, 1)]),
    tidy(scan, "likelihoods")[c(3, 1, 2, 1), ]
  )
})

test_that("loco never leaves out nothing, or everything", {
  problem <- random_problem(1)
  for (geno in list(as_genotypes(problem$dosages), problem$geno[, 1:60])) {
    expect_pleioscan_error(
      scan_problem(problem, geno = geno, kinship = NULL, loco = TRUE),
      "map",
      "two chromosomes"
    )
  }
})
