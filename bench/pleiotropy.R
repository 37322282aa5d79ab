# How often classify_pleiotropy() gives each label, on the genotypes and kinship of the cassava
# panel. Each replicate draws a marker with a minor allele frequency of 0.2 or more, and two traits
# with a heritability of one half. The marker explains 3% (weak) or 15% (strong) of the first trait,
# and the label is that of the second.
#
# * A direct locus has effects of one size on both traits, along or against their correlation.
# * A mediated locus reaches the second trait only through the first.
# * A single-trait locus leaves the second trait alone.

replicates <- 200
panel <- cassava()
dosages <- as.matrix(panel$geno)
common <- which(abs(colMeans(dosages) - 1) <= 0.6)
kinship <- panel$kinship[rownames(dosages), rownames(dosages)]
root <- t(chol(kinship / mean(diag(kinship)) + diag(nrow(kinship)))) / sqrt(2)

label_once <- function(truth, share, correlation) {
  marker <- sample(common, 1)
  locus <- sqrt(share / (1 - share)) * drop(scale(dosages[, marker]))
  noise <- root %*% matrix(rnorm(2 * nrow(root)), ncol = 2)
  ratio <- c(direct_along = 1, direct_against = -1, mediated = correlation, single_trait = 0)
  values <- data.frame(
    id = rownames(dosages),
    first = locus + noise[, 1],
    second = ratio[[truth]] * locus + noise %*% c(correlation, sqrt(1 - correlation^2))
  )
  scan <- gwas(cbind(first, second) ~ 1, values, panel$geno[, marker], "id", kinship)
  classify_pleiotropy(scan, colnames(dosages)[marker])[2, c("relation", "induced")]
}

label_rates <- function(truth, effect, correlation) {
  withr::local_seed(1)
  share <- c(weak = 0.03, strong = 0.15)[[effect]]
  labels <- replicate(replicates, label_once(truth, share, correlation), simplify = FALSE)
  labels <- do.call(rbind, labels)
  relations <- factor(labels$relation, c("direct", "indirect", "undetermined", "none"))
  rates <- as.list(table(relations) / replicates)
  data.frame(truth, effect, correlation, replicates, rates, induced = mean(labels$induced))
}

cases <- expand.grid(
  correlation = c(0.5, 0.8),
  effect = c("weak", "strong"),
  truth = c("direct_along", "direct_against", "mediated", "single_trait"),
  stringsAsFactors = FALSE
)
rates <- suppressMessages(Map(label_rates, cases$truth, cases$effect, cases$correlation))
rates <- do.call(rbind, rates)
publish("pleiotropy", rates)
stopifnot(rates$indirect[startsWith(rates$truth, "direct")] <= 0.1)
