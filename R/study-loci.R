# The steps of a study from the peaks on.

study_threshold <- function(study, scan) {
  settings <- study$settings
  significance_threshold(scan, settings$threshold, settings$alpha, threads = settings$threads)
}

find_study_peaks <- function(study, given) {
  settings <- study$settings
  study$threshold <- study_threshold(study, study$scan)
  cutoff <- max(study$threshold, settings$suggestive)
  clumps <- without_messages(clump_peaks(study$scan, cutoff, threads = settings$threads))
  signals <- peak_signals(study$scan, clumps$marker, study$threshold, settings$threads)
  study$peaks <- without_shadows(clumps, signals)
  shadow <- !is.na(signals$signal)
  study$tables$peaks <- tibble::tibble(
    without_members(study$peaks),
    significant = signals$independent[!shadow],
    p.conditional = signals$p.conditional[!shadow]
  )
  study$tables$peak_members <- tidy(study$peaks, "members")
  study$tables$linked_peaks <- tibble::tibble(
    tidy(clumps)[shadow, c("marker", "chr", "pos", "p.value")],
    signals[shadow, c("p.conditional", "signal", "r2")]
  )

  known <- lapply(unname(settings$condition_on), test_known_marker, study, given)
  study$tables$known_loci <- do.call(rbind, Map(tidy, known, markers = settings$condition_on))
  effects <- Map(tidy, known, "effects", markers = settings$condition_on)
  effects <- do.call(rbind, c(effects, list(tidy(study$peaks, "effects"))))
  study$tables$effects <- in_own_units(effects, study)
  study$tables$covariances <- locus_covariances(study, known)
  study$tables$dosages <- locus_copies(study)
  study
}

# A signal takes the members of its shadows on its own chromosome, and its span grows to hold them.
without_shadows <- function(clumps, signals) {
  members <- tidy(clumps, "members")
  owner <- match(signals$signal, clumps$marker)
  beside <- which(clumps$chr == clumps$chr[owner])
  for (index in unique(owner[beside])) {
    rows <- c(index, beside[owner[beside] == index])
    clumps$start[index] <- sort(clumps$start[rows])[1]
    clumps$end[index] <- sort(clumps$end[rows], decreasing = TRUE)[1]
    clumps$n_members[index] <- sum(clumps$n_members[rows])
    clumps$members[index] <- paste(clumps$members[rows], collapse = ",")
    taken <- members$marker %in% clumps$marker[rows[-1]]
    members$marker[taken] <- clumps$marker[index]
    at <- function(markers) match(markers, colnames(attr(clumps, "genotypes")))
    members$r2[taken] <- marker_correlations(
      attr(clumps, "genotypes"),
      at(clumps$marker[index]),
      at(members$member[taken]),
      attr(clumps, "samples"),
      TRUE,
      threads = 1
    )
  }
  attr(clumps, "tables")$members <- members[order(match(members$marker, clumps$marker)), ]
  clumps[is.na(owner), ]
}

# How two traits go together at the known and significant loci. `known` holds the scans that
# test the known ones.
locus_covariances <- function(study, known) {
  loci <- clear_loci(study)
  if (length(study$traits) == 2 && nrow(loci) > 0) {
    markers <- c(study$settings$condition_on, list(loci$marker[loci$evidence == "significant"]))
    scans <- c(known, list(study$scan))
    threads <- list(threads = study$settings$threads)
    do.call(rbind, Map(tidy, scans, "covariances", markers, MoreArgs = threads))
  }
}

# Each line's copies of the alt allele at the known and significant loci.
locus_copies <- function(study) {
  markers <- clear_loci(study)$marker
  if (length(markers) > 0) {
    copies <- as.matrix(study$genotypes[, markers])
    columns <- c(list(rownames(copies)), as.data.frame(copies))
    tibble::new_tibble(stats::setNames(columns, make.unique(c(study$settings$genotype, markers))))
  }
}

# A marker that the scan conditions on is tested as any other, given the rest of them.
test_known_marker <- function(marker, study, given) {
  genotypes <- study$genotypes[, study$settings$condition_on]
  kinship <- if (study$settings$loco) {
    chr <- genotypes$map$chr[match(marker, colnames(genotypes))]
    kinship_without(study$scan, chr, study$settings$threads, given$call)
  } else {
    given$kinship %||% study$scan$kinship
  }
  without_messages(scan_jointly(study, kinship, genotypes, without = marker, loco = FALSE))
}

# The effects that have a direction: those of the coding's first term.
signed_study_effects <- function(study) {
  effects <- study$tables$effects
  effects[effects$term == signed_coding(study$scan), ]
}

# A peak's members can outgrow a spreadsheet's cell.
without_members <- function(peaks) {
  tidy(peaks)[names(peaks) != "members"]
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

# Those that the report presents as findings.
clear_loci <- function(study) {
  loci <- study_loci(study)
  loci[loci$evidence != "suggestive", ]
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
    study <- follow_loci(study, "pleiotropy", classify_pleiotropy, fine = study[["fine_map"]])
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
