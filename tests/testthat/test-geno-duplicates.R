test_that("clones under two names, and one name on two genotypes, are found", {
  withr::local_seed(1)
  dosages <- random_dosages(8, 9000, missing = 0.05)
  dosages[c(5, 7), ] <- dosages[c(1, 2), ]
  dosages[5, 1:300] <- 2 - dosages[5, 1:300]
  rownames(dosages)[c(7, 8)] <- rownames(dosages)[c(2, 3)]
  pairs <- find_duplicates(as_genotypes(dosages))
  expect_identical(pairs$status, c("replicate", "duplicate", "conflict"))
  expect_identical(c(pairs$row1, pairs$row2), c(2L, 1L, 3L, 7L, 5L, 8L))
  expect_identical(pairs$sample2, c("s002", "s005", "s003"))
  apart <- as_genotypes(cbind(m1 = c(a = 0, a = NA, b = NA)))
  expect_identical(find_duplicates(apart)$status, "unknown")
})

test_that("counts equal a plain comparison at any ploidy", {
  withr::local_seed(1)
  for (ploidy in c(1, 2, 4, 8)) {
    dosages <- random_dosages(6, 4200, ploidy, missing = 0.2) * 0.97
    pairs <- find_duplicates(as_genotypes(dosages, ploidy = ploidy), discordance = 1)
    differ <- round(dosages[pairs$row1, ]) != round(dosages[pairs$row2, ])
    expect_identical(nrow(pairs), 15L)
    expect_within(pairs$compared, rowSums(!is.na(differ)), 0)
    expect_within(pairs$mismatches, rowSums(differ, na.rm = TRUE), 0)
  }
})

test_that("counts equal those of bcftools gtcheck", {
  geno <- mapped_genotypes(withr::with_seed(1, random_dosages(6, 300, missing = 0.1)))
  path <- write_genotypes(geno, withr::local_tempfile(fileext = ".vcf"))
  output <- run_program("bcftools", "gtcheck", "-e", 0, "-u", "GT", path)
  peer <- utils::read.delim(text = grep("^DC", output, value = TRUE), header = FALSE)
  pairs <- find_duplicates(geno, discordance = 1)
  rows <- match(paste(pairs$sample2, pairs$sample1), paste(peer$V2, peer$V3))
  expect_within(pairs$mismatches, peer$V4[rows], 0)
  expect_within(pairs$compared, peer$V6[rows], 0)
})
