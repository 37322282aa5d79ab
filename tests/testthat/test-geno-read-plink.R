test_that("PLINK's files give the dosages that PLINK gives", {
  prefix <- shared_file("maize", "myData")
  geno <- read_genotypes(prefix)
  plink <- plink_report(".traw", "--bfile", prefix, "--export", "Av")
  expect_within(as.matrix(geno), 2 - t(plink[-(1:6)]), 0)
  expect_identical(geno$map, with(plink, new_map(SNP, CHR, POS, COUNTED, ALT)))
  for (extension in c(".bed", ".fam")) {
    expect_identical(read_genotypes(paste0(prefix, extension)), geno)
  }
})

test_that("compressed PLINK files are read", {
  geno <- mapped_genotypes(random_dosages(7, 12, missing = 0.1))
  paths <- write_genotypes(geno, file.path(withr::local_tempdir(), "panel"))
  for (path in paths) {
    connection <- gzfile(paste0(path, ".gz"), "wb")
    writeBin(file_bytes(path), connection)
    close(connection)
    unlink(path)
  }
  expect_identical(read_genotypes(paste0(paths[1], ".gz")), geno)
})

test_that("files that do not fit each other are refused", {
  geno <- mapped_genotypes(withr::with_seed(1, random_dosages(7, 12)))
  damaged <- function(file, change) {
    paths <- write_genotypes(geno, file.path(withr::local_tempdir(), "panel"))
    if (file == 1) writeBin(change(file_bytes(paths[1])), paths[1])
    if (file > 1) writeLines(change(readLines(paths[file])), paths[file])
    read_genotypes(paths[1])
  }
  expect_file_error(damaged(1, function(bytes) bytes[-10]), "panel.bed.*need 24 bytes.*has 23")
  expect_file_error(damaged(1, function(bytes) replace(bytes, 3, raw(1))), "order by marker")
  expect_file_error(damaged(2, function(lines) lines[-1]), "11 lines of .*panel.bim")
  expect_file_error(damaged(2, function(lines) replace(lines, 3, "1\tm")), "panel.bim', line 3")
  expect_file_error(damaged(3, function(lines) lines[-1]), "calls of more samples")
  expect_file_error(read_genotypes(local_file_of("", ".bed")), "no file .*bim")
})
