# A scan's model with loci put in or taken out.

# The dosages of all genotyped samples. A missing call counts as the mean of the analysed ones.
locus_dosages <- function(scan, markers, code = identity) {
  dosages <- code(as.matrix(scan$genotypes[, markers]))
  means <- colMeans(dosages[scan$samples, , drop = FALSE], na.rm = TRUE)
  missing <- which(is.na(dosages))
  replace(dosages, missing, replace(means, is.nan(means), 0)[col(dosages)[missing]])
}

# The covariates that could be a gene's dosages.
dosage_covariates <- function(scan) {
  plain <- intersect(unlist(scan$model$variables), colnames(scan$model$covariates))
  columns <- scan$model$covariates[, as.character(plain), drop = FALSE]
  plain[colSums(columns < 0 | columns > scan$genotypes$ploidy) == 0]
}

# The columns that `markers` have in the scan's coding, term by term. It must match coding.rs.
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

# `columns` has a named row for each analysed sample, and for any other that is to be predicted.
add_covariates <- function(model, columns, acts_on, variables = as.list(colnames(columns))) {
  ids <- union(rownames(model$candidates), rownames(columns))
  rows_of <- function(x, ids) x[match(ids, rownames(x)), , drop = FALSE]
  model$candidates <- cbind(rows_of(model$candidates, ids), rows_of(columns, ids))
  rownames(model$candidates) <- ids
  model$covariates <- cbind(model$covariates, rows_of(columns, model$ids))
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

# The model of the traits at these positions, in that order. It keeps its samples, and so its
# decomposition.
with_traits <- function(model, traits) {
  model <- keep_covariates(model, model$acts_on %in% c("each", "all", traits))
  specific <- !model$acts_on %in% c("each", "all")
  model$acts_on[specific] <- match(model$acts_on[specific], traits)
  model$y <- model$y[, traits, drop = FALSE]
  model
}

without_covariates <- function(model, columns) {
  keep_covariates(model, setdiff(seq_along(model$acts_on), columns))
}

# For each of `loci`, the positions of the covariates that already stand for it: those made from it,
# or from a column of the data that repeats its dosages, and companions such as `PSY2_het`.
locus_columns <- function(scan, loci) {
  model <- scan$model
  variables <- as.character(unique(unlist(model$variables)))
  genes <- dosage_covariates(scan)
  markers <- intersect(setdiff(loci, variables), colnames(scan$genotypes))
  names <- stats::setNames(loci, loci)
  if (length(genes) > 0 && length(markers) > 0) {
    unit <- function(x) scale(centred(x), FALSE, sqrt(colSums(centred(x)^2)))
    dosages <- locus_dosages(scan, markers)[scan$samples, , drop = FALSE]
    r <- crossprod(unit(dosages), unit(model$covariates[, genes, drop = FALSE]))
    same <- which(abs(r) > 1 - 1e-8, arr.ind = TRUE)
    names[markers[same[, 1]]] <- genes[same[, 2]]
  }
  lapply(names, function(name) {
    if (!name %in% variables) {
      return(integer())
    }
    own <- c(name, setdiff(variables[startsWith(variables, paste0(name, "_"))], model$markers))
    which(vapply(model$variables, function(used) any(used %in% own), TRUE))
  })
}

# As scan_markers(), for loci by name. One that is a covariate is fitted in that one's place.
# `change` makes the model to fit out of the scan's.
fit_loci <- function(scan, loci, change = identity, ..., threads = NULL, call = caller_env()) {
  fit <- function(scan, markers, model) {
    positions <- match(markers, colnames(scan$genotypes))
    scan_markers(scan, positions, change(model), ..., threads = threads, call = call)
  }
  columns <- locus_columns(scan, loci)
  scanned <- lengths(columns) == 0
  result <- keep_records(fit(scan, loci[scanned], scan$model), match(loci, loci[scanned]))
  for (index in which(!scanned)) {
    model <- without_covariates(scan$model, columns[[index]])
    result$records[, index] <- fit(with_marker(scan, loci[index]), loci[index], model)$records
  }
  result
}

# Makes a marker of a gene that is only a covariate. It has no chromosome to leave out.
with_marker <- function(scan, locus) {
  if (!locus %in% colnames(scan$genotypes)) {
    dosages <- scan$model$covariates[, locus, drop = FALSE]
    scan$genotypes <- as_genotypes(dosages, ploidy = scan$genotypes$ploidy)
    scan$samples <- seq_len(nrow(dosages))
    scan$settings$loco <- FALSE
  }
  scan
}

# The scan with another model in place of its own, fitted without a marker.
refit_scan <- function(scan, model, threads, call = caller_env()) {
  scan$decomposition <- scan_decomposition(scan, model, threads, call)
  scan$model <- model
  scan$null <- fit_null(model, scan$decomposition, threads = threads, call = call)
  scan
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
