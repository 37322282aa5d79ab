test_that("prior genes are marked, with their LD with the peak on the scan's samples", {
  withr::local_seed(1)
  dosages <- chained_dosages(80, 6)
  dosages[, 5] <- 1
  geno <- mapped(dosages, pos = c(10500, 20100, 22000, 26000, 31000, 97000))
  annotation <- even_genes(9, symbol = c(NA, "PSY,PSY2", rep(NA, 7)))
  peaks <- structure(geno$map[1, ], genotypes = geno, samples = 1:50)
  prior <- c("psy2", "g3.1", "g9", "absent")
  expect_message(found <- candidate_genes(peaks, annotation, 3e4, prior = prior), "absent")
  r2 <- pairwise_r(dosages[1:50, 1], dosages[1:50, ])^2
  expect_identical(found$prior, c(FALSE, TRUE, TRUE, FALSE))
  expect_within(found$r2, c(NA, max(r2[2:3]), r2[4], NA), 1e-12)
  expect_identical(found$ld_marker[3], "m0004")

  far <- candidate_genes(peaks, annotation, 0, prior = "g9", prior_window = Inf, genotypes = geno)
  expect_identical(far$distance, c(0, 79500))
  expect_equal(far$r2[2], stats::cor(dosages[, 1], dosages[, 6])^2)
  expect_message(candidate_genes(geno$map[1, ], annotation, prior = "g1"), "genotypes")
})
