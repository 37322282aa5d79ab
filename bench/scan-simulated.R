# Whole scans of 2,000 samples by 20,000 markers against GEMMA and JAMMA, and the cost of gaps.
geno <- admixed_panel()
kinship <- kinship_matrix(geno)
data <- polygenic_traits(geno, 3)
y <- as.matrix(data[-1])

scan <- function(traits, values = data, ...) {
  gwas(traits_formula(colnames(y)[seq_len(traits)]), values, geno, "accession", kinship, ...)
}

gemma <- gemma_seconds(y[, 1:2], NULL, geno, kinship)
jamma <- jamma_seconds(y[, 1], geno, kinship)
one_thread <- seconds(scan(2, threads = 1), 1)
publish(
  "scan-simulated",
  rbind(
    ratio_row("Simulated, two traits", "GEMMA", gemma, seconds(scan(2), 3), 8),
    ratio_row("Simulated, one trait", "JAMMA", jamma, seconds(scan(1), 3), 3),
    ratio_row("Simulated, two traits, on one thread", "GEMMA", gemma, one_thread)
  )
)

complete <- seconds(scan(3), 1)
gaps <- polygenic_traits(geno, 3, missing = 0.2)
with_gaps <- system.time(megabytes <- peak_megabytes(scan(3, gaps)))[["elapsed"]]
publish(
  "scan-gaps",
  data.frame(
    workload = "Simulated, three traits, 20% of cells missing",
    seconds = with_gaps,
    times_complete = with_gaps / complete,
    limit = 100,
    megabytes,
    megabyte_limit = 2000
  )
)
