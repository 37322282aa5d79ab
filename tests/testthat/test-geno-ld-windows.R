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

test_that("the pairs are those of PLINK's --r2", {
  skip_if(Sys.which("plink1.9") == "", "plink1.9 is not installed")
  withr::local_seed(3)
  geno <- mapped(chained_dosages(90, 300, missing = 0.05), rep(1:2, each = 150))
  prefix <- file.path(withr::local_tempdir(), "panel")
  quietly(write_genotypes(geno, paste0(prefix, ".bed")))
  options <- "--r2 --ld-window 999 --ld-window-kb 8 --threads 1 --memory 256"
  system2("plink1.9", c("--bfile", shQuote(prefix), "--out", shQuote(prefix), options), FALSE)
  plink <- utils::read.table(paste0(prefix, ".ld"), header = TRUE)
  pairs <- ld_pairs(geno, 8000)
  expect_identical(paste(pairs$marker1, pairs$marker2), paste(plink$SNP_A, plink$SNP_B))
  expect_within(pairs$r2, plink$R2, 1e-6)
})

test_that("genotypes on disk give the same results as in memory", {
  withr::local_seed(4)
  geno <- mapped(chained_dosages(50, 700, missing = 0.05), rep(1:2, each = 350))
  path <- file.path(withr::local_tempdir(), "panel.bed")
  quietly(write_genotypes(geno, path))
  on_disk <- quietly(read_genotypes(path, on_disk = TRUE))
  seeded <- function(geno) withr::with_seed(1, ancestry(geno, 2, starts = 1))
  for (task in list(kinship_matrix, genotype_pca, effective_tests, ld_blocks, ld_decay, seeded)) {
    expect_equal(task(on_disk), task(geno))
  }
})
