# Dosages less their markers' means, and zero where there is no call.
centred_dosages <- function(dosages) {
  centred <- sweep(dosages, 2, colMeans(dosages, na.rm = TRUE))
  replace(centred, is.na(centred), 0)
}

pairwise_r <- function(x, y = NULL) {
  suppressWarnings(stats::cor(x, y, use = "pairwise.complete.obs"))
}

# Genotypes with these chromosomes and positions.
mapped <- function(dosages, chr = "1", pos = 1000 * seq_len(ncol(dosages)), ploidy = 2) {
  as_genotypes(dosages, data.frame(marker = colnames(dosages), chr = chr, pos = pos), ploidy)
}

# Dosages whose correlation is `memory` to the power of the number of markers between them.
chained_dosages <- function(samples, markers, memory = 0.9, missing = 0) {
  haplotypes <- function() {
    flips <- matrix(stats::runif(samples * markers) < (1 - memory) / 2, markers)
    t(apply(flips, 2, cumsum)) %% 2 != stats::rbinom(samples, 1, 0.5)
  }
  0 * random_dosages(samples, markers, missing = missing) + haplotypes() + haplotypes()
}
