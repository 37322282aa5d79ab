# When two markers count as one locus.

# Markers of one chromosome with this r squared or more are one locus.
linked_r2 <- 0.25

# Which `markers` are in linkage disequilibrium with an earlier one that is kept. Between
# chromosomes, which the kinship accounts for, only near copies count.
linked_loci <- function(scan, markers, threads, call = caller_env()) {
  linked <- logical(length(markers))
  if (length(markers) < 2) {
    return(linked)
  }
  at <- match(markers, colnames(scan$genotypes))
  r2 <- marker_correlations(scan$genotypes, at, at, scan$samples, TRUE, threads, call)
  chr <- scan$genotypes$map$chr[at]
  for (index in seq_along(at)[-1]) {
    kept <- which(!linked[seq_len(index - 1)])
    limit <- ifelse(chr[kept] %in% chr[index], linked_r2, 0.8)
    linked[index] <- any(r2[kept, index] > limit, na.rm = TRUE)
  }
  linked
}
