# A random_problem() in which the markers m0010 and m0150 have large effects.
planted_problem <- function(seed, samples = 80, traits = 2, missing = 0) {
  problem <- random_problem(seed, samples, traits, missing)
  effects <- rbind(rep_len(c(1.6, -1.4), traits), rep_len(c(1.5, 1.5, 0), traits))
  problem$y <- problem$y + scale(problem$dosages[, planted]) %*% effects / 1.5
  problem$data[colnames(problem$y)] <- problem$y
  problem
}

planted <- c("m0010", "m0150")
two_loci <- cached(function() planted_problem(1, missing = 0.06))
two_loci_scan <- cached(function() scan_problem(two_loci(), "age", weights = "weight"))

# The dense fit of two_loci_scan()'s model, with these `markers` too.
dense_with <- function(markers = NULL, ..., problem = two_loci()) {
  x <- diag(2) %x% cbind(1, problem$data$age)
  for (marker in markers) {
    x <- cbind(x, diag(2) %x% problem$dosages[, marker])
  }
  dense_reml(problem$y, x, problem$kinship, problem$data$weight, ...)
}

# The model of the cassava study, on its first chromosome.
cassava_study_scan <- cached(function() {
  scan_cassava(c("TCICHK", "DM"), c("PSY2", "PSY2_het"), shared = ~ PC1 + PC2 + PC3 + PC4 + PC5)
})

# Simulated trials of a skewed trait and a plain one, and the scan of their values.
skewed_study <- cached(function() {
  withr::local_seed(1)
  study <- simulate_study(accessions = 150, markers = 600, environments = 4)
  study$plots$carotenoids <- 100 * exp(study$plots$carotenoids / 8)
  study$trials <- quietly(fit_trials(
    study$plots,
    c("carotenoids", "dry_matter"),
    "germplasmName",
    "studyName",
    transform = c(carotenoids = "box_cox", dry_matter = "none"),
    outliers = NULL
  ))
  study$scan_of <- function(...) {
    values <- quietly(genotype_values(study$trials, ...))
    quietly(gwas(cbind(carotenoids, dry_matter) ~ 1, values, study$genotypes, "germplasmName"))
  }
  study$scan <- study$scan_of()
  study
})
