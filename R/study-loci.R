# The steps of a study from the peaks on.

study_permutations <- 1000

study_threshold <- function(study, scan) {
  settings <- study$settings
  significance_threshold(
    scan,
    settings$threshold,
    settings$alpha,
    study_permutations,
    settings$threads
  )
}

find_study_peaks <- function(study, given) {
  settings <- study$settings
  study$threshold <- study_threshold(study, study$scan)
  cutoff <- max(study$threshold, settings$suggestive)
  study$peaks <- clump_peaks(study$scan, cutoff, threads = settings$threads)
  peaks <- without_members(study$peaks)
  peaks$significant <- peaks$p.value <= study$threshold
  study$tables$peaks <- peaks
  study$tables$peak_members <- tidy(study$peaks, "members")

  known <- lapply(settings$condition_on, test_known_marker, study)
  study$tables$known_loci <- do.call(rbind, Map(tidy, known, markers = settings$condition_on))
  effects <- Map(tidy, known, "effects", markers = settings$condition_on)
  effects <- do.call(rbind, c(effects, list(tidy(study$peaks, "effects"))))
  study$tables$effects <- in_own_units(effects, study)
  study
}

# A marker that the scan conditions on is tested as any other, given the rest of them.
test_known_marker <- function(marker, study) {
  genotypes <- study$genotypes[, study$settings$condition_on]
  without_messages(scan_with(gwas, study, study$scan$kinship %||% FALSE, genotypes, marker))
}

# A peak's members can outgrow a spreadsheet's cell.
without_members <- function(peaks) {
  tidy(peaks)[names(peaks) != "members"]
}

in_own_units <- function(effects, study) {
  if (is.null(study$trials)) effects else tidy(original_units(effects, study$trials))
}

# The markers conditioned on and the peaks, with their `evidence`.
study_loci <- function(study) {
  columns <- c("marker", "chr", "pos", "ref", "alt", "af", "p.value")
  known <- study$tables$known_loci
  peaks <- study$tables$peaks
  loci <- rbind(known[columns], peaks[columns])
  loci$evidence <- c(
    rep("known", NROW(known)),
    c("suggestive", "significant")[1 + peaks$significant]
  )
  loci[!is.na(loci$p.value), ]
}

# Adds what `follow` gives for the loci, if there are any, as a result and as a table.
follow_loci <- function(study, name, follow, ...) {
  markers <- study_loci(study)$marker
  if (length(markers) > 0) {
    study[[name]] <- follow(study$scan, markers = markers, threads = study$settings$threads, ...)
    study$tables[[name]] <- tidy(study[[name]])
  }
  study
}

explain_variance <- function(study, given) {
  follow_loci(study, "variance_explained", variance_explained)
}

classify_loci <- function(study, given) {
  if (length(study$traits) > 1) {
    study <- follow_loci(study, "pleiotropy", classify_pleiotropy)
  }
  if (!is.null(study$pleiotropy)) {
    study$tables$pleiotropy <- in_own_units(study$tables$pleiotropy, study)
  }
  study
}

list_genes <- function(study, given) {
  genes <- candidate_genes(study_loci(study), given$annotation, study$settings$window)
  study$tables$genes <- genes
  study$annotation <- given$annotation
  study
}

study_directions <- function(study) {
  directions <- study$settings$directions
  directions[names(directions) %in% study$traits]
}

rank_alleles <- function(study, given) {
  follow_loci(study, "alleles", tradeoff_loci, directions = study_directions(study))
}

# A first ranking gives the spread of the predictions, which puts the traits on one scale.
rank_lines <- function(study, given) {
  rank <- function(weights) {
    selection_index(study$scan, weights, trials = study$trials, threads = study$settings$threads)
  }
  directions <- study_directions(study)
  values <- tidy(without_messages(rank(directions)), "values")
  spread <- vapply(split(values$predicted, values$trait)[names(directions)], stats::sd, 1)
  study$selection <- rank(directions / replace(spread, spread == 0, Inf))
  study$tables$selection <- tidy(study$selection)
  study$tables$selection_response <- tidy(study$selection, "response")
  study
}
