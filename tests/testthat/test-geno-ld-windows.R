test_that("the pairs are those of the full matrix, whatever the order of the map", {
  withr::local_seed(1)
  whole <- chained_dosages(70, 1300, missing = 0.03)
  whole[, 9] <- 2
  chr <- rep(c("Chr10", "Chr2", "lone", NA), c(1100, 197, 1, 2))
  pos <- sort(sample(1e5, 1300, replace = TRUE))
  r <- pairwise_r(whole)
  distance <- outer(pos, pos, function(first, second) second - first)
  wanted <- upper.tri(r) & outer(chr, chr, "==") & distance <= 700 & r^2 >= 0.3
  for (dosages in list(whole, whole / 2)) {
    geno <- mapped(dosages, chr, pos)[, order(-pos)]
    expect_message(pairs <- ld_pairs(geno, 700, 0.3), "2 unplaced markers")
    cells <- cbind(pairs$marker1, pairs$marker2)
    expect_identical(nrow(pairs), sum(wanted, na.rm = TRUE))
    expect_within(pairs$r, r[cells], 1e-12)
    expect_identical(unique(pairs$chr), c("Chr2", "Chr10"))
    expect_identical(pairs, quietly(ld_pairs(geno, 700, 0.3, threads = 1)))
  }
})

test_that("requests that are too large or have no map are refused", {
  dosages <- random_dosages(4, 20000)
  expect_pleioscan_error(ld_pairs(mapped(dosages), Inf, 0), "too_large", "199,990,000 pairs")
  expect_pleioscan_error(ld_pairs(as_genotypes(dosages)), "map")
  expect_identical(nrow(ld_pairs(mapped(dosages[, 1, drop = FALSE]))), 0L)
})

test_that("pruning leaves no close linked pair, and drops nothing else that varies", {
  withr::local_seed(2)
  dosages <- chained_dosages(80, 600, missing = 0.02)
  dosages[, 1] <- 0
  geno <- mapped(dosages, c(rep(1:2, c(400, 199)), NA))
  kept <- colnames(quietly(prune_markers(geno, 0.3, 20000)))
  linked <- quietly(ld_pairs(geno, 20000, 0.3))
  redundant <- linked$marker2[linked$marker1 %in% kept]
  expect_setequal(setdiff(colnames(geno), kept), c("m0001", redundant))
  expect_true("m0600" %in% kept)
  expect_true("m0001" %in% colnames(quietly(prune_markers(geno, keep = "m0001"))))
})
