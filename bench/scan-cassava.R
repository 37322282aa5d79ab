# Whole scans of 43,519 cassava markers against GEMMA and gaston, and their memory.
geno <- cassava_panel()
accessions <- cassava()$accessions
kinship <- cassava()$kinship
two <- c("TCICHK", "DM")
five <- c(two, "HI", "RTWT", "CMD3S")

complete <- function(traits) accessions[stats::complete.cases(accessions[traits]), ]

peer <- function(run, traits, covariates = cassava_covariates, ...) {
  data <- complete(traits)
  ids <- data$accession
  x <- if (!is.null(covariates)) as.matrix(data[covariates])
  run(as.matrix(data[traits]), x, geno[ids, ], kinship[ids, ids], ...)
}

scan <- function(traits, covariates = cassava_covariates, data = complete(traits), ...) {
  gwas(traits_formula(traits, covariates), data, geno, "accession", kinship, ...)
}

with_gaps <- function() {
  scan(
    two,
    c("PSY2", "PSY2_het"),
    accessions,
    weights = "weight",
    shared = ~ PC1 + PC2 + PC3 + PC4 + PC5
  )
}

gemma_two <- peer(gemma_seconds, two, markers = 300)
gemma_five <- peer(gemma_seconds, five, markers = 30)
first <- suppressMessages(scan(two))

publish(
  "scan-cassava",
  rbind(
    ratio_row("Cassava, two traits", "GEMMA", gemma_two, seconds(scan(two)), 3500),
    ratio_row(
      "Cassava, two traits, on one thread",
      "GEMMA",
      gemma_two,
      seconds(scan(two, threads = 1))
    ),
    ratio_row(
      "Cassava, two traits, no covariates",
      "GEMMA",
      peer(gemma_seconds, two, NULL, markers = 2000),
      seconds(scan(two, "1"))
    ),
    ratio_row(
      "Cassava, two traits with gaps, weights and shared slopes",
      "GEMMA on the complete data",
      gemma_two,
      seconds(with_gaps()),
      1200
    ),
    ratio_row(
      "Cassava, three traits",
      "GEMMA",
      peer(gemma_seconds, five[1:3], markers = 30),
      seconds(scan(five[1:3])),
      15000
    ),
    ratio_row("Cassava, five traits", "GEMMA", gemma_five, seconds(scan(five), 3), 4000),
    ratio_row(
      "Cassava, five traits with many gaps",
      "GEMMA on the complete five",
      gemma_five,
      seconds(scan(c(five[1:3], "FRYLD", "RTNRT"), data = accessions), 1),
      50
    ),
    ratio_row("Cassava, one trait", "gaston", peer(gaston_seconds, "DM"), seconds(scan("DM")), 20),
    ratio_row(
      "Cassava, two traits, 1,000 permutations",
      "1% of one GEMMA scan",
      gemma_two / 100,
      seconds(significance_threshold(first, "permutation"), 1),
      1
    )
  )
)

publish(
  "scan-memory",
  data.frame(
    workload = c("Cassava, two traits", "With gaps, weights and shared slopes", "Five traits"),
    megabytes = c(
      peak_megabytes(scan(two)),
      peak_megabytes(with_gaps()),
      peak_megabytes(scan(five))
    ),
    limit = 200
  )
)
