# Makes genotypes of what a reader gave, and tells what was decided for the user on the way.
panel_genotypes <- function(panel, file) {
  unnamed <- length(panel$samples) == 0
  samples <- if (unnamed) paste0("sample", seq_len(panel$store$samples)) else panel$samples
  geno <- new_genotypes(panel$store, samples, map_tibble(panel$map), panel$ploidy)
  renamed <- if (anyDuplicated(geno$map$marker) > 0) which(duplicated(geno$map$marker))
  if (!is.null(renamed)) geno$map$marker <- make.unique(geno$map$marker, sep = "_")
  record <- function(geno, markers, ...) {
    add_record(geno, "read_genotypes", "marker", geno$map$marker[markers], ...)
  }
  geno <- record(geno, panel$split, "split", "its site has several alternate alleles")
  geno <- record(geno, panel$masked, "masked", "calls with a third allele are set missing")
  geno <- record(geno, renamed, "renamed", "an earlier marker has its name")
  shared <- unique(samples[duplicated(samples)])
  notes <- c(
    i = if (length(panel$split) > 0) {
      "Split {count_of(sites, 'site')} with several alternate alleles into
       {count_of(length(panel$split), 'marker')}."
    },
    i = if (length(panel$masked) > 0) {
      "At {count_of(length(panel$masked), 'marker')}, calls with a third allele are set missing."
    },
    i = if (!is.null(renamed)) "Numbered {count_of(length(renamed), 'repeated marker name')}.",
    i = ploidy_note(panel),
    i = if (unnamed) "It names no samples, so they are numbered. See {.fn rename_samples}.",
    i = if (length(shared) > 0) {
      "More than one sample is named {examples(shared)}. See {.fn find_duplicates}."
    }
  )
  if (length(notes) > 0) {
    sites <- sum(!duplicated(geno$map[panel$split, c("chr", "pos", "ref")]))
    inform_pleioscan(c("In {.file {file}}:", notes), "read", sites = sites)
  }
  geno
}

ploidy_note <- function(panel) {
  if (panel$mixed) {
    "Some calls have fewer than {panel$ploidy} alleles. Each still counts its {.field alt} alleles."
  } else if (panel$inferred && panel$ploidy > 2) {
    "The largest dosage is {panel$largest}, so the ploidy is taken to be {panel$ploidy}."
  } else if (panel$inferred && panel$largest <= 1) {
    "No dosage is above 1. If 1 is the homozygote, set {.code ploidy = 1}."
  }
}
