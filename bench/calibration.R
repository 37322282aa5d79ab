# How often null traits give small p-values on the real cassava kinship and markers, and the power
# of the joint test.
source("tests/testthat/helper-calibration.R")
geno <- pruned_cassava()

rates <- function(samples, traits, missing, heritability = 0.5) {
  set.seed(1)
  cases <- data.frame(samples, traits, missing, heritability)
  do.call(rbind, .mapply(null_rates, cases, list(geno = geno, replicates = 3000)))
}

of_size <- function(samples) rates(samples, rep(c(1, 2, 5), each = 2), c(0, 0.05))
publish("calibration", rbind(of_size(378), of_size(150), rates(c(378, 150), 2, 0, 0.1)))

# A locus explains 6% of the variance of each trait that it moves. Separate scans share the level.
power_row <- function(locus, signs, level = 1e-4, replicates = 500) {
  draw <- null_trait_source(378, length(signs))
  joint <- template_scan(draw(), geno)
  single <- template_scan(draw()[, 1, drop = FALSE], geno)
  p_value <- function(scan, marker, y) {
    pleioscan:::record_field(pleioscan:::scan_markers(scan, marker, y = y, held = FALSE), "p.value")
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

set.seed(1)
publish(
  "power",
  rbind(
    power_row("Moves both traits, against their correlation", c(1, -1)),
    power_row("Moves both traits, along their correlation", c(1, 1)),
    power_row("Moves one trait", c(1, 0)),
    power_row("Moves three traits, one against the others", c(1, 1, -1, 0, 0))
  )
)
