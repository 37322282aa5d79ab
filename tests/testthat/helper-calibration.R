# Null traits on the real cassava kinship and markers, for the tests and for bench/calibration.R.

# Markers in strong LD would only repeat each other's tests.
pruned_cassava <- function() suppressMessages(prune_markers(cassava()$geno, r2 = 0.8))

# The genetic correlation is 0.4, and the residual one 0.2.
null_trait_source <- function(samples, traits, heritability = 0.5) {
  kinship <- cassava()$kinship[1:samples, 1:samples]
  root <- t(chol(kinship / mean(diag(kinship))))
  noise <- function(r) matrix(rnorm(samples * traits), samples) %*% chol(r + (1 - r) * diag(traits))
  function() sqrt(heritability / (1 - heritability)) * root %*% noise(0.4) + noise(0.2)
}

# A scan whose decomposition serves any traits with the same gaps.
template_scan <- function(y, geno) {
  colnames(y) <- paste0("y", seq_len(ncol(y)))
  data <- cbind(cassava()$accessions[seq_len(nrow(y)), ], y)
  formula <- traits_formula(colnames(y), paste0("PC", 1:5))
  suppressMessages(gwas(formula, data, geno, "accession", cassava()$kinship, variances = "null"))
}

# A scan with the null's covariances screens the markers, and those that pass are fitted exactly.
small_p_counts <- function(scan, y, screen = 0.04) {
  field <- pleioscan:::record_field
  screened <- field(pleioscan:::scan_markers(scan, y = y), "p.chisq")
  passed <- which(screened < screen)
  exact <- pleioscan:::scan_markers(scan, passed, y = y, held = FALSE)
  p <- cbind(field(exact, "p.value"), field(exact, "p.chisq"))
  stopifnot(!anyNA(p))
  c(
    tests = sum(!is.na(screened)),
    colSums(p < 1e-3),
    colSums(p < 1e-4),
    near_edge = sum(p[, 1] < 1e-3 & screened[passed] > screen / 2)
  )
}

# How often p falls below 1e-3 and 1e-4, over how often it should. `missing` is the share of cells.
null_rates <- function(geno, samples, traits, missing, replicates, heritability = 0.5) {
  draw <- null_trait_source(samples, traits, heritability)
  with_one_pattern <- function(pattern) {
    gaps <- ifelse(matrix(runif(samples * traits), samples) < missing, NA, 0)
    kept <- rowSums(!is.na(gaps)) > 0
    scan <- template_scan(draw() + gaps, geno)
    replicate(replicates / 10, small_p_counts(scan, (draw() + gaps)[kept, , drop = FALSE]))
  }
  counts <- do.call(cbind, lapply(1:10, with_one_pattern))
  # Hardly a small p-value came near the edge of the screen, so fewer still lie beyond it.
  stopifnot(sum(counts["near_edge", ]) < 0.02 * sum(counts[2, ]))
  ratios <- t(counts[2:5, ]) / outer(counts["tests", ], c(1e-3, 1e-3, 1e-4, 1e-4))
  data.frame(
    accessions = samples,
    traits,
    missing,
    heritability,
    tests = sum(counts["tests", ]),
    level = c(1e-3, 1e-4),
    p.value = colMeans(ratios)[c(1, 3)],
    std.error = apply(ratios, 2, sd)[c(1, 3)] / sqrt(replicates),
    p.chisq = colMeans(ratios)[c(2, 4)]
  )
}
