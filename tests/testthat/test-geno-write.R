test_that("what is written is read back the same", {
  withr::local_seed(1)
  round_trip <- function(geno, name, ...) {
    read_genotypes(write_genotypes(geno, file.path(withr::local_tempdir(), name), ...)[1])
  }
  for (samples in c(1, 6, 200)) {
    dosages <- random_dosages(samples, 700, missing = 0.1)
    for (geno in list(mapped_genotypes(dosages), as_genotypes(dosages))) {
      for (name in c("a.vcf", "a.vcf.gz", "a.bed", "a")) {
        expect_identical(round_trip(geno, name), geno)
      }
    }
  }
  for (ploidy in c(1, 2, 4, 8)) {
    geno <- mapped_genotypes(random_dosages(5, 30, ploidy, missing = 0.1) * 0.8123, ploidy)
    expect_identical(round_trip(geno, "a.vcf"), geno)
    expect_identical(as.matrix(round_trip(geno, "a.vcf", round = TRUE)), round(as.matrix(geno)))
  }
})

test_that("bcftools indexes the VCF, and PLINK reads both formats", {
  dosages <- withr::with_seed(1, random_dosages(7, 30, missing = 0.1))
  geno <- mapped_genotypes(dosages)
  folder <- withr::local_tempdir()
  vcf <- file.path(folder, "a.vcf.gz")
  expect_message(write_genotypes(geno[, c(2, 11, 1, 3:10, 12:30)], vcf), "sorted")
  run_program("bcftools", "index", vcf)
  write_genotypes(geno, file.path(folder, "a"))
  for (input in list(c("--vcf", vcf), c("--bfile", file.path(folder, "a")))) {
    expect_within(2 - t(plink_report(".traw", input, "--export", "Av")[-(1:6)]), dosages, 0)
  }
})

test_that("dosages are not rounded unasked", {
  geno <- mapped_genotypes(cbind(m1 = c(a = 0, b = 1.95, c = 0.6)))
  folder <- withr::local_tempdir()
  expect_pleioscan_error(write_genotypes(geno, file.path(folder, "a.bed")), "unwritable", "1.95")
  expect_length(list.files(folder), 0)
  paths <- write_genotypes(geno, file.path(folder, "a.bed"), round = TRUE)
  expect_identical(as.vector(as.matrix(read_genotypes(paths[1]))), c(0, 2, 1))
  lines <- readLines(write_genotypes(geno, file.path(folder, "a.vcf")))
  expect_match(lines[length(lines)], "0/0:0\t1/1:1.95\t./.:0.6", fixed = TRUE)
})

test_that("a failure leaves no half file, and the old one whole", {
  geno <- mapped_genotypes(random_dosages(4, 6))
  folder <- withr::local_tempdir()
  path <- write_genotypes(geno, file.path(folder, "a.vcf"))
  expect_file_error(write_genotypes(geno[1:2, ], path), "exists")
  broken <- geno
  broken$store[c("path", "offset")] <- list(local_file_of("x"), 0)
  broken$store$stamp <- call_rust(rs_file_stamp, broken$store$path)
  expect_pleioscan_error(write_genotypes(broken, path, overwrite = TRUE), "changed")
  expect_identical(list.files(folder), "a.vcf")
  expect_identical(read_genotypes(path), geno)
  write_genotypes(geno[1:2, ], path, overwrite = TRUE)
  expect_identical(nrow(read_genotypes(path)), 2L)
  expect_file_error(write_genotypes(geno, file.path(folder, "no", "a.vcf")), "Cannot write")
})

test_that("what a format cannot hold is refused", {
  write <- function(geno, name) write_genotypes(geno, file.path(withr::local_tempdir(), name))
  spaced <- as_genotypes(cbind(m1 = c("a b" = 0, "a b" = 1)))
  expect_pleioscan_error(write(spaced, "a.bed"), "unwritable", "blanks")
  expect_pleioscan_error(write(spaced, "a.vcf"), "unwritable", "one name")
  expect_pleioscan_error(write(mapped_genotypes(random_dosages(3, 3), 4), "a.bed"), "unwritable")
  genetic <- as_genotypes(cbind(m1 = c(a = 0)), data.frame(marker = "m1", chr = 1, pos = 2.5))
  expect_pleioscan_error(write(genetic, "a.vcf"), "unwritable", "m1")
  expect_pleioscan_error(write(genetic, "a.csv"), "argument")
})

test_that("a folder in the way is named as one", {
  path <- file.path(withr::local_tempdir(), "panel.vcf")
  dir.create(path)
  geno <- mapped(cbind(m1 = c(a = 0, b = 1)))
  expect_file_error(write_genotypes(geno, path, overwrite = TRUE), "is\\s+a\\s+folder")
})
