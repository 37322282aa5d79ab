# What a study found, in plain sentences.

study_headline <- function(study) {
  found <- sum(study$tables$peaks$significant)
  known <- study$settings$condition_on
  subject <- if (found == 0) "No region" else count_of(found, "region")
  verb <- c("is clearly", "is", "are")[min(found, 2) + 1]
  beyond <- if (length(known) > 0) paste(", beyond", in_words(known))
  paste0(
    subject,
    " of the genome ",
    verb,
    " associated with ",
    in_words(study$traits, "or", most = 5),
    beyond,
    "."
  )
}

# The findings, each named by its opening words. Only the first six loci get one of their own.
study_findings <- function(study) {
  loci <- study_loci(study)
  loci <- utils::head(loci[loci$evidence != "suggestive", ], 6)
  each_locus <- lapply(seq_len(nrow(loci)), function(row) locus_finding(loci[row, ], study))
  c(
    unlist(each_locus),
    `Other regions.` = other_regions(study, loci$marker),
    `Alleles to select.` = allele_finding(study$alleles, loci$marker),
    `Lines to select.` = selection_finding(study$tables),
    `Heritability.` = heritability_finding(study$tables),
    `How the traits go together.` = correlation_finding(study$tables$correlations)
  )
}

locus_finding <- function(locus, study) {
  own <- function(table) table[table$marker == locus$marker, ]
  effects <- own(study$tables$effects)
  clear <- effects[which(effects$p.value <= 0.05), ]
  verbs <- ifelse(clear$estimate > 0, "raises", "lowers")
  changes <- paste(verbs, clear$trait, "by", rounded(abs(clear$estimate), 2))
  allele <- if (is.na(locus$alt)) "the counted allele" else paste("allele", locus$alt)
  shares <- own(study$tables$variance_explained)
  shares <- shares[!is.na(shares$pve) & shares$trait1 %in% clear$trait, ]
  relations <- own(study$tables$pleiotropy)
  indirect <- intersect(relations$trait[relations$relation == "indirect"], clear$trait)
  genes <- own(study$tables$genes)
  neighbours <- earlier_neighbours(locus, study)
  text <- as_paragraph(
    if (nrow(clear) > 0) {
      sprintf("Each copy of %s (frequency %s) %s.", allele, as_percent(locus$af), in_words(changes))
    } else {
      "No one trait shows a clear effect."
    },
    if (NROW(shares) > 0) {
      parts <- in_words(paste(as_percent(shares$pve), "in", shares$trait1))
      sprintf("Of the variation between lines, it explains %s.", parts)
    },
    if (length(indirect) > 0) {
      sprintf("Its effect on %s may be indirect, through another trait.", in_words(indirect))
    },
    if (length(neighbours) > 0) sprintf("It lies near %s, and may share its cause.", neighbours[1]),
    if (NROW(genes) > 0) sprintf("The nearest gene is %s.", describe_gene(genes[1, ]))
  )
  known <- if (locus$evidence == "known") ", which you named"
  stats::setNames(text, paste0(describe_place(locus), known, "."))
}

# The loci listed before this one that lie within a tenth of the chromosome's length.
earlier_neighbours <- function(locus, study) {
  loci <- study_loci(study)
  loci <- loci[seq_len(match(locus$marker, loci$marker) - 1), ]
  map <- study$genotypes$map
  reach <- max(0, map$pos[which(map$chr == locus$chr)], na.rm = TRUE) / 10
  loci$marker[which(loci$chr == locus$chr & abs(loci$pos - locus$pos) < reach)]
}

describe_place <- function(locus) {
  paste0(locus$marker, if (!is.na(locus$chr)) paste(" on chromosome", locus$chr))
}

describe_gene <- function(gene) {
  description <- gene[["description"]] %||% NA
  paste0(gene$gene, if (!is_blank(description)) paste0(": ", description))
}

other_regions <- function(study, described) {
  peaks <- study$tables$peaks
  more <- sum(peaks$significant & !peaks$marker %in% described)
  weak <- sum(!peaks$significant)
  single <- study$tables$single_trait_peaks
  members <- study$tables$peak_members
  covered <- members$member[members$marker %in% peaks$marker[peaks$significant]]
  alone <- single[!single$marker %in% covered, ]
  as_paragraph(
    if (more > 0) sprintf("The table of loci has %s.", count_of(more, "more significant region")),
    if (weak > 0) {
      sprintf("There are hints of %s, as chance alone could give.", count_of(weak, "weaker region"))
    },
    if (NROW(alone) > 0) {
      sprintf(
        "Scanning one trait at a time, with more chances of a false find, points to %s.",
        in_words(paste(alone$marker, "for", alone$trait), most = 5)
      )
    }
  )
}

heritability_finding <- function(tables) {
  shares <- function(share, trait) in_words(paste(as_percent(share), "for", trait)[!is.na(share)])
  if (any(!is.na(tables$trials$holland))) {
    sprintf(
      "Of the differences between the lines' trial means, the genetic share is %s.",
      shares(tables$trials$holland, tables$trials$trait)
    )
  } else if (!is.null(tables$heritability)) {
    sprintf(
      "Of the differences between lines, their relationships explain %s.",
      shares(tables$heritability$estimate, tables$heritability$trait)
    )
  }
}

correlation_finding <- function(correlations) {
  genetic <- correlations[correlations$type == "genetic" & !is.na(correlations$estimate), ]
  if (NROW(genetic) == 0) {
    return(NULL)
  }
  genetic <- genetic[order(-abs(genetic$estimate) / genetic$std.error), ]
  size <- sprintf("%.2f, standard error %.2f", genetic$estimate, genetic$std.error)
  clear <- utils::head(which(abs(genetic$estimate) > 2 * genetic$std.error), 3)
  if (length(clear) == 0) {
    pair <- paste(genetic$trait1[1], "and", genetic$trait2[1])
    return(sprintf("There is no clear genetic correlation: between %s it is %s.", pair, size[1]))
  }
  as_paragraph(sprintf(
    "Lines bred for higher %s will tend to have %s %s (genetic correlation %s).",
    genetic$trait1,
    ifelse(genetic$estimate > 0, "higher", "lower"),
    genetic$trait2,
    size
  )[clear])
}

allele_finding <- function(alleles, markers) {
  alleles <- alleles[alleles$marker %in% markers, ]
  if (NROW(alleles) == 0) {
    return(NULL)
  }
  good <- alleles[alleles$verdict == "favourable", ]
  effects <- tidy(good, "effects")
  gains <- effects[effects$gain_low > 0, ]
  improved <- vapply(split(gains$trait, gains$marker)[good$marker], in_words, "")
  mixed <- alleles$marker[alleles$verdict == "trade-off"]
  as_paragraph(
    sprintf("Allele %s of %s improves %s.", favoured_allele(good), good$marker, improved),
    if (nrow(good) == 0) "No allele here clearly improves a trait without harm to another.",
    if (length(mixed) > 0) sprintf("At %s, one trait's gain is another's loss.", in_words(mixed))
  )
}

favoured_allele <- function(alleles) {
  ifelse(is.na(alleles$allele), alleles$favoured, alleles$allele)
}

selection_finding <- function(tables) {
  lines <- tables[["selection"]]
  if (!is.null(lines)) {
    response <- tables$selection_response
    response <- response[response$weight != 0, ]
    verbs <- ifelse(response$response < 0, "lower", "raise")
    sprintf(
      "The best are %s. Crossing the best %d of the %s among themselves is expected to %s.",
      in_words(utils::head(lines[[2]], 5)),
      sum(lines$selected),
      count_of(nrow(lines), "line"),
      in_words(paste(verbs, response$trait, "by", rounded(abs(response$response), 2)))
    )
  }
}
