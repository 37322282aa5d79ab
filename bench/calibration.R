# How often null traits give small p-values on the real cassava kinship and markers, and the power
# of the joint test. A scan with the null's covariances screens the markers, and exact fits follow.
set.seed(1)
panel <- cassava()
geno <- suppressMessages(prune_markers(panel$geno, r2 = 0.8))
scan_markers <- pleioscan:::scan_markers
record_field <- pleioscan:::record_field
screen <- 0.03

# Heritability is one half; the genetic correlation is 0.4, and the residual one 0.2.
trait_source <- function(samples, traits) {
  kinship <- panel$kinship[1:samples, 1:samples]
  root <- t(chol(kinship / mean(diag(kinship))))
  noise <- function(r) matrix(rnorm(samples * traits), samples) %*% chol(r + (1 - r) * diag(traits))
  function() root %*% noise(0.4) + noise(0.2)
}

# A scan whose decomposition serves any traits with the same gaps.
template <- function(y) {
  colnames(y) <- paste0("y", seq_len(ncol(y)))
  data <- cbind(panel$accessions[seq_len(nrow(y)), ], y)
  formula <- traits_formula(colnames(y), paste0("PC", 1:5))
  suppressMessages(gwas(formula, data, geno, "accession", panel$kinship, variances = "null"))
}

null_counts <- function(scan, y) {
  screened <- record_field(scan_markers(scan, y = y), "p.chisq")
  leaders <- which(screened < screen)
  exact <- scan_markers(scan, leaders, y = y, held = FALSE)
  p <- cbind(record_field(exact, "p.value"), record_field(exact, "p.chisq"))
  stopifnot(!anyNA(p))
  c(
    tests = sum(!is.na(screened)),
    colSums(p < 1e-3),
    colSums(p < 1e-4),
    worst_screened = max(0, screened[leaders][p[, 1] < 1e-3])
  )
}

calibration_rows <- function(samples, traits, missing, replicates = 1000) {
  draw <- trait_source(samples, traits)
  counts <- do.call(
    cbind,
    lapply(1:10, function(pattern) {
      gaps <- ifelse(matrix(runif(samples * traits), samples) < missing, NA, 0)
      kept <- rowSums(!is.na(gaps)) > 0
      scan <- template(draw() + gaps)
      replicate(replicates / 10, null_counts(scan, (draw() + gaps)[kept, , drop = FALSE]))
    })
  )
  # No small p-value came near the edge of the screen, so none lies beyond it.
  stopifnot(max(counts["worst_screened", ]) < screen / 2)
  ratios <- t(counts[2:5, ]) / outer(counts["tests", ], c(1e-3, 1e-3, 1e-4, 1e-4))
  data.frame(
    accessions = samples,
    traits,
    missing,
    tests = sum(counts["tests", ]),
    level = c(1e-3, 1e-4),
    p.value = colMeans(ratios)[c(1, 3)],
    std.error = apply(ratios, 2, sd)[c(1, 3)] / sqrt(replicates),
    p.chisq = colMeans(ratios)[c(2, 4)]
  )
}

cases <- expand.grid(missing = c(0, 0.1), traits = c(1, 2, 5), samples = c(378, 150))
publish("calibration", do.call(rbind, .mapply(calibration_rows, cases, NULL)))

# A locus explains 6% of the variance of each trait that it moves. Separate scans share the level.
power_row <- function(locus, signs, level = 1e-4, replicates = 500) {
  draw <- trait_source(378, length(signs))
  joint <- template(draw())
  single <- template(draw()[, 1, drop = FALSE])
  p_value <- function(scan, marker, y) {
    record_field(scan_markers(scan, marker, y = y, held = FALSE), "p.value")
  }
  testable <- which(!is.na(tidy(joint)$p.value))
  found <- vapply(
    sample(testable, replicates, replace = TRUE),
    function(marker) {
      y <- draw() + scale(as.matrix(geno[, marker])) %*% t(signs * sqrt(2 * 0.06 / 0.94))
      separate <- apply(y, 2, function(trait) p_value(single, marker, cbind(trait)))
      c(p_value(joint, marker, y), min(separate) * length(signs)) < level
    },
    logical(2)
  )
  data.frame(locus, traits = length(signs), joint = mean(found[1, ]), separate = mean(found[2, ]))
}

publish(
  "power",
  rbind(
    power_row("Moves both traits, against their correlation", c(1, -1)),
    power_row("Moves both traits, along their correlation", c(1, 1)),
    power_row("Moves one trait", c(1, 0)),
    power_row("Moves three traits, one against the others", c(1, 1, -1, 0, 0))
  )
)
