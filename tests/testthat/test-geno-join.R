test_that("parts are joined by sample name, whatever their encodings", {
  dosages <- withr::with_seed(1, random_dosages(6, 9, missing = 0.1))
  dosages[2, 8] <- 0.5
  whole <- mapped_genotypes(dosages)
  first <- as_genotypes(dosages[, 1:4], whole$map)
  expect_identical(bind_genotypes(first, whole[6:1, 5:9]), whole)
  second <- whole[-3, 5:9]
  second$map$dr2 <- 0.5
  expect_message(joined <- bind_genotypes(list(first, second)), "1 sample .* not in part 2")
  expect_identical(as.matrix(joined), dosages[-3, ])
  expect_identical(joined$map$dr2, rep(c(NA, 0.5), 4:5))
  expect_identical(qc_record(joined)$name, "s003")
})

test_that("parts that do not belong together are refused", {
  dosages <- random_dosages(4, 4)
  geno <- as_genotypes(dosages)
  expect_pleioscan_error(bind_genotypes(geno, geno[, 2]), "duplicate", "m0002")
  expect_pleioscan_error(bind_genotypes(geno, as_genotypes(dosages, ploidy = 4)), "genotypes")
  expect_pleioscan_error(quietly(bind_genotypes(geno[1, 1], geno[2, 2])), "no_common_samples")
  expect_pleioscan_error(bind_genotypes(geno, dosages), "argument")
})
