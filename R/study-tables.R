# The tables of the report.

result_tables <- function(study) {
  tables <- study$tables
  list(
    loci_html(study),
    if (!is.null(tables$pleiotropy)) pleiotropy_html(tables$pleiotropy, study$traits),
    if (!is.null(tables$genes)) genes_html(tables$genes),
    if (!is.null(tables$alleles)) alleles_html(tables$alleles),
    if (!is.null(tables[["selection"]])) lines_html(tables[["selection"]], study$traits),
    if (!is.null(tables$single_trait_peaks)) single_trait_html(tables$single_trait_peaks),
    traits_html(study)
  )
}

# A column for each trait and a row for each marker, from the `cells` of a long table.
by_marker_and_trait <- function(cells, table, markers, traits) {
  lapply(rlang::set_names(traits), function(trait) {
    own <- table$trait == trait
    cells[own][match(markers, table$marker[own])]
  })
}

loci_html <- function(study) {
  loci <- study_loci(study)
  effects <- study$tables$effects
  cells <- paste(rounded(effects$estimate, 2), "\u00b1", rounded(effects$std.error, 2))
  html_table(
    "Loci",
    "Under each trait is the effect of one copy of the allele, with its standard error.",
    c(
      list(
        Marker = loci$marker,
        Chr = loci$chr,
        Position = loci$pos,
        Evidence = loci$evidence,
        `p-value` = as_numbers(as_p_value(loci$p.value)),
        Allele = loci$alt,
        Frequency = as_numbers(as_percent(loci$af))
      ),
      by_marker_and_trait(as_numbers(cells), effects, loci$marker, study$traits)
    ),
    intersect(c("known_loci", "peaks", "effects"), names(study$tables))
  )
}

pleiotropy_html <- function(table, traits) {
  markers <- unique(table$marker)
  html_table(
    "Direct and indirect effects",
    "Whether each effect remains when the other traits are held equal. It is undetermined where the
     data are too few to say.",
    c(list(Marker = markers), by_marker_and_trait(table$relation, table, markers, traits)),
    "pleiotropy"
  )
}

genes_html <- function(genes) {
  genes <- genes[data.table::rowid(genes$marker) <= 3, ]
  html_table(
    "Candidate genes",
    "Up to three genes near each locus, nearest first. Being near does not make a gene the cause.",
    list(
      Marker = genes$marker,
      Gene = genes$gene,
      `Distance (bp)` = genes$distance,
      Description = genes[["description"]]
    ),
    "genes"
  )
}

alleles_html <- function(alleles) {
  html_table(
    "Alleles to select",
    "The better allele of each locus, and the chance that it improves a trait and harms none. That
     chance is too hopeful for a locus that is only suggestive.",
    list(
      Marker = alleles$marker,
      Allele = favoured_allele(alleles),
      Verdict = alleles$verdict,
      Chance = as_numbers(as_percent(alleles$probability)),
      Improves = alleles$improves,
      Harms = alleles$harms,
      Carriers = alleles$carriers
    ),
    "alleles"
  )
}

lines_html <- function(lines, traits) {
  predicted <- stats::setNames(utils::tail(as.list(lines), length(traits)), traits)
  html_table(
    "Lines to select",
    "Under each trait is the value predicted from the line's own records and its relatives'.",
    c(
      list(Rank = lines[[1]], Line = lines[[2]], Index = lines$index),
      predicted,
      list(Phenotyped = ifelse(lines$phenotyped, "yes", "no"))
    ),
    "selection",
    most = 10
  )
}

single_trait_html <- function(peaks) {
  html_table(
    "One trait at a time",
    "The significant regions when each trait is scanned alone.",
    list(
      Trait = peaks$trait,
      Marker = peaks$marker,
      Chr = peaks$chr,
      Position = peaks$pos,
      `p-value` = as_numbers(as_p_value(peaks$p.value))
    ),
    c("single_trait_peaks", "single_trait_scans")
  )
}

traits_html <- function(study) {
  trials <- study$tables[["trials"]]
  trials <- trials[match(study$traits, trials$trait), ]
  y <- study$scan$model$y
  html_table(
    "Traits",
    "Trial heritability is the genetic share of the differences between the lines' means. Genomic
     heritability is the share that relationships explain, after any covariates.",
    list(
      Trait = study$traits,
      Mean = trials$mean %||% colMeans(y, na.rm = TRUE),
      Plots = trials$plots,
      `Lines scanned` = colSums(!is.na(y)),
      `Trial heritability` = trials$holland,
      `Genomic heritability` = study$tables$heritability$estimate
    ),
    intersect(c("trials", "heritability", "values"), names(study$tables))
  )
}
