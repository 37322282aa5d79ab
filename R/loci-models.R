# A scan's model with loci put in or taken out.

# The dosages of the analysed samples. A missing call counts as the marker's mean.
locus_dosages <- function(scan, markers, code = identity) {
  dosages <- code(as.matrix(scan$genotypes[scan$samples, markers]))
  means <- colMeans(dosages, na.rm = TRUE)
  missing <- which(is.na(dosages))
  replace(dosages, missing, replace(means, is.nan(means), 0)[col(dosages)[missing]])
}

# The columns that `markers` have in the scan's coding, term by term.
coded_loci <- function(scan, markers) {
  ploidy <- scan$genotypes$ploidy
  codes <- list(
    additive = identity,
    dominant = function(x) pmin(x, 1),
    recessive = function(x) pmax(x - ploidy + 1, 0),
    dominance = function(x) pmin(x, ploidy - x, 1)
  )[coding_terms(scan$settings$coding)]
  columns <- do.call(cbind, lapply(codes, locus_dosages, scan = scan, markers = markers))
  colnames(columns) <- c(markers, if (length(codes) > 1) paste0(markers, "_dominance"))
  structure(columns, variables = as.list(rep(markers, length(codes))))
}

# The coding in which a locus has one effect on a trait, and so a direction.
signed_coding <- function(scan) {
  if (scan$settings$coding == "genotypic") "additive" else scan$settings$coding
}

add_covariates <- function(model, columns, acts_on, variables = as.list(colnames(columns))) {
  rows <- match(rownames(model$candidates), model$ids)
  model$candidates <- cbind(model$candidates, unname(columns)[rows, , drop = FALSE])
  model$covariates <- cbind(model$covariates, columns)
  colnames(model$candidates) <- colnames(model$covariates)
  model$acts_on <- c(model$acts_on, rep(acts_on, ncol(columns)))
  model$variables <- c(model$variables, variables)
  model
}

# Adds `markers`, with a slope for each trait. With `by_trait` the same model is written so that it
# keeps the scan's decomposition, which is quicker for a few fits and slower for a scan.
with_loci <- function(scan, markers, by_trait = FALSE) {
  model <- scan$model
  if (length(markers) == 0) {
    return(model)
  }
  columns <- coded_loci(scan, markers)
  for (acts_on in if (by_trait) as.character(seq_len(ncol(model$y))) else "each") {
    model <- add_covariates(model, columns, acts_on, attr(columns, "variables"))
  }
  suppressMessages(drop_aliased(model))
}

without_covariates <- function(model, columns) {
  keep_covariates(model, setdiff(seq_along(model$acts_on), columns))
}

# For each of `loci`, the positions of the covariates that already stand for it: those made from it,
# or from a column of the data that repeats its dosages, and companions such as `PSY2_het`.
locus_columns <- function(scan, loci) {
  model <- scan$model
  variables <- as.character(unique(unlist(model$variables)))
  plain <- intersect(variables, colnames(model$covariates))
  markers <- intersect(setdiff(loci, variables), colnames(scan$genotypes))
  names <- stats::setNames(loci, loci)
  if (length(plain) > 0 && length(markers) > 0) {
    unit <- function(x) scale(centred(x), FALSE, sqrt(colSums(centred(x)^2)))
    covariates <- unit(model$covariates[, plain, drop = FALSE])
    same <- which(abs(crossprod(unit(locus_dosages(scan, markers)), covariates)) > 1 - 1e-8, TRUE)
    names[markers[same[, 1]]] <- plain[same[, 2]]
  }
  lapply(names, function(name) {
    if (!name %in% variables) {
      return(integer())
    }
    own <- c(name, setdiff(variables[startsWith(variables, paste0(name, "_"))], model$markers))
    which(vapply(model$variables, function(used) any(used %in% own), TRUE))
  })
}

# As scan_markers(), for markers by name. One that is a covariate is fitted in that one's place.
# `change` makes the model to fit out of the scan's.
fit_loci <- function(scan, markers, change = identity, ..., threads = NULL, call = caller_env()) {
  positions <- match(markers, colnames(scan$genotypes))
  fit <- function(chosen, model) {
    scan_markers(scan, positions[chosen], change(model), ..., threads = threads, call = call)
  }
  result <- fit(seq_along(markers), scan$model)
  columns <- locus_columns(scan, markers)
  for (index in which(lengths(columns) > 0)) {
    result$records[, index] <- fit(index, without_covariates(scan$model, columns[[index]]))$records
  }
  result
}

# The scan with another model in place of its own, fitted without a marker.
refit_scan <- function(scan, model, threads, call = caller_env()) {
  scan$decomposition <- scan_decomposition(scan, model, threads, call)
  scan$model <- model
  scan$null <- fit_null(model, scan$decomposition, threads = threads, call = call)
  scan
}

# Half the width of each effect's interval, calibrated as its p-value is: traits by markers.
effect_margins <- function(result, level) {
  field <- function(name) record_field(result, name, drop = FALSE)
  effects <- seq_len(nrow(field("estimate")))
  variance <- field("effect_cov")[pair_position(effects, effects), , drop = FALSE]
  stats::qt((1 + level) / 2, field("effect_df")) * sqrt(variance * field("effect_inflation"))
}

report_unfitted <- function(markers, result) {
  unfitted <- is.na(record_field(result, "p.value"))
  if (any(unfitted)) {
    inform_pleioscan(
      "{examples(markers)} could not be tested: {paste(reasons, collapse = ' or ')}.",
      "untested",
      markers = markers[unfitted],
      reasons = unique(statuses[record_field(result, "status")[unfitted]])
    )
  }
}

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
    limit <- ifelse(chr[kept] %in% chr[index], 0.2, 0.8)
    linked[index] <- any(r2[kept, index] > limit, na.rm = TRUE)
  }
  linked
}
