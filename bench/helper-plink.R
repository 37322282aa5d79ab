# Writes `geno` as PLINK's three files, and gives their prefix.
plink_prefix <- function(geno) {
  prefix <- tempfile()
  suppressMessages(write_genotypes(geno, paste0(prefix, ".bed")))
  prefix
}

# The panel with a share of its calls made missing.
with_missing <- function(geno, share) {
  withr::local_seed(1)
  dosages <- as.matrix(geno)
  dosages[sample.int(length(dosages), share * length(dosages))] <- NA
  as_genotypes(dosages, geno$map)
}
