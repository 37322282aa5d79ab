#' Write genotypes as VCF or PLINK files
#'
#' Use this to pass genotypes to another program, such as Beagle, PLINK or GEMMA. [read_genotypes()]
#' reads the files back.
#'
#' The markers are sorted by chromosome and position, as those programs need, and unplaced ones go
#' on chromosome 0. Each file is written under a temporary name and then renamed, so a failure never
#' leaves half a file.
#'
#' @section VCF, for Beagle, bcftools and PLINK:
#' A `.gz` file is compressed as BGZF, so it can be indexed. Fractional dosages go into DS as they
#' are. Their GT is missing, unless they lie within 0.1 of a whole call or are phased.
#' [Phase][haplotypes()] is kept, and centimorgans go into INFO as `CM`. Three things are changed so
#' that Beagle accepts the file, and [read_genotypes()] changes them back:
#'
#' * Alleles that are not bases, such as DArTag's `Snp` and `Ref` or `+` and `-`, become `N` and
#'   `<Snp/Ref>` or `<plus/->`. Unknown alleles become `N` and `<ALT>`.
#' * A second marker with the same place and alleles gets an allele such as `<C/T/2>`.
#' * Unplaced markers get the positions 1, 2, 3 and so on. Beagle treats them as linked, so do not
#'   trust what it imputes there.
#'
#' Beagle accepts only diploids, and cannot phase a chromosome whose markers are all at one
#' position. A message names such chromosomes.
#'
#' @section PLINK files, for PLINK 1.9, PLINK 2 and GEMMA:
#' They hold only whole diploid calls, without phase. The first allele of the .bim file is `alt`,
#' and unplaced markers are at position 0. PLINK expects human chromosomes: give it
#' `--allow-extra-chr` for names such as `1A`, and `--chr-set` with your number of chromosomes if
#' that is over 22.
#'
#' @inheritParams kinship_matrix
#' @param path A path that ends in `.vcf`, `.vcf.gz` or `.bed`. A path without an extension is used
#'   as the prefix of PLINK's .bed, .bim and .fam files.
#' @param format `"vcf"` or `"plink"`. Needed only if `path` does not show it.
#' @param round Whether to round fractional dosages to whole calls. PLINK files cannot hold
#'   fractions, so writing fractional dosages to them needs `round = TRUE`.
#' @param overwrite Whether to replace files that exist.
#' @return The paths of the files, invisibly.
#' @examples
#' dosages <- matrix(c(0, 1, 2, 2, NA, 0.4), 3, dimnames = list(c("a", "b", "c"), c("m1", "m2")))
#' map <- data.frame(marker = c("m1", "m2"), chr = 1, pos = c(1200, 5400), ref = "A", alt = "G")
#' path <- write_genotypes(as_genotypes(dosages, map), tempfile(fileext = ".vcf"))
#' writeLines(readLines(path))
#' @export
write_genotypes <- function(
  genotypes,
  path,
  format = NULL,
  round = FALSE,
  overwrite = FALSE,
  threads = NULL
) {
  check_genotypes(genotypes)
  check_string(path)
  check_flag(round)
  check_flag(overwrite)
  format <- if (is.null(format)) format_of(path) else match_choice(format, c("vcf", "plink"))
  vcf <- format == "vcf"
  paths <- if (vcf) path else paste0(sub("\\.bed$", "", path), c(".bed", ".bim", ".fam"))
  check_writable(genotypes, format)
  check_not_taken(paths, overwrite)
  check_written(dir.exists(dirname(path)), path, environment())
  fraction <- if (!round) call_rust(rs_first_fraction, geno_view(genotypes), threads = threads)
  if (!vcf && !is.null(fraction)) {
    abort_fraction(genotypes[fraction[1], fraction[2]])
  }
  sorted <- written_order(genotypes$map)
  map <- if (is.null(sorted)) genotypes$map else genotypes$map[sorted, ]
  map <- if (vcf) vcf_sites(map) else plink_sites(map)
  map <- lapply(map, function(x) if (is.character(x)) enc2utf8(as_utf8(x)) else x)
  samples <- enc2utf8(as_utf8(rownames(genotypes)))
  drafts <- enc2utf8(tempfile(paste0(basename(paths), ".part"), full_path(dirname(path))))
  on.exit(unlink(drafts, expand = FALSE))
  view <- geno_view(genotypes, markers = sorted)
  call_rust(
    rs_write_genotypes,
    view,
    phase_view(view),
    samples,
    map,
    drafts,
    list(
      dosages = !is.null(fraction),
      compress = grepl("\\.b?gz$", path, ignore.case = TRUE),
      replaces = any(file.exists(paths))
    ),
    label = "Writing",
    threads = threads
  )
  if (!vcf && has_phase(genotypes)) {
    inform_pleioscan("PLINK files hold no phase. Write a VCF to keep it.", "no_phase")
  }
  check_written(suppressWarnings(file.rename(drafts, paths)), path, environment())
  invisible(paths)
}

format_of <- function(path, call = caller_env()) {
  if (grepl("\\.vcf(\\.b?gz)?$", path, ignore.case = TRUE)) {
    return("vcf")
  }
  if (grepl("\\.", basename(path)) && !endsWith(path, ".bed")) {
    abort_argument(path, "a path that ends in .vcf, .vcf.gz or .bed", "path", call)
  }
  "plink"
}

check_not_taken <- function(paths, overwrite, call = caller_env()) {
  folders <- paths[dir.exists(paths)]
  if (length(folders) > 0) {
    abort_pleioscan("{.file {folders[1]}} is a folder. Name a file.", "file", call = call)
  }
  taken <- paths[file.exists(paths)]
  if (!overwrite && length(taken) > 0) {
    abort_pleioscan(
      "{.file {taken}} exist{?s/}. Set {.arg overwrite} to replace a file.",
      "file",
      call = call
    )
  }
}

# PLINK and bcftools refuse a chromosome in pieces, and Beagle positions out of order.
# Gives NULL for markers that are in order.
written_order <- function(map) {
  chr <- replace(map$chr, is.na(map$chr), "0")
  sorted <- map_order(list(chr = chr, pos = replace(map$pos, is.na(map$pos) | chr == "0", 0)))
  if (is.unsorted(sorted)) {
    inform_pleioscan("The markers are written sorted by chromosome and position.", "sorted")
    sorted
  }
}

# PLINK refuses a marker whose two alleles are the same.
plink_sites <- function(map) {
  map$alt[which(map$ref == map$alt)] <- NA
  map
}

check_writable <- function(genotypes, format, call = caller_env()) {
  refuse <- function(problem, offending) {
    if (length(offending) > 0) {
      abort_pleioscan(
        "{files} cannot hold {problem}: {examples(unique(offending))}.",
        "unwritable",
        files = if (format == "vcf") "A VCF" else "PLINK files",
        call = call
      )
    }
  }
  map <- genotypes$map
  if (min(dim(genotypes)) == 0) {
    refuse("genotypes of this size", paste(dim(genotypes), collapse = " by "))
  }
  blanks <- if (format == "vcf") "[\t\r\n]" else "[ \t\r\n]"
  chromosomes <- unique(map$chr)
  alleles <- c(unique(map$ref), unique(map$alt))
  text <- c(rownames(genotypes), map$marker, chromosomes, alleles)
  refuse("names with blanks like these", text[grepl(blanks, text, perl = TRUE, useBytes = TRUE)])
  odd <- which(map$pos != round(map$pos) | map$pos < 0)
  refuse("positions that are negative or not whole, which these markers have", map$marker[odd])
  refuse(
    "positions past 2,147,483,646, which these markers have",
    map$marker[which(map$pos > 2^31 - 2)]
  )
  refuse("two samples with one name", rownames(genotypes)[duplicated(rownames(genotypes))])
  refuse("alleles with commas", grep(",", alleles, fixed = TRUE, value = TRUE))
  if (format == "vcf") {
    refuse(
      "alleles with spaces or special characters",
      grep("[ !\"#$%&'()/{}]", alleles, value = TRUE)
    )
    refuse(
      "chromosome names with spaces or special characters",
      grep("[ ,:<>]|^#", chromosomes, value = TRUE)
    )
  } else {
    refuse(
      "a sample name that is 0 or starts with #",
      grep("^(0$|#)", rownames(genotypes), value = TRUE)
    )
    refuse("this ploidy", setdiff(genotypes$ploidy, 2))
  }
}

abort_fraction <- function(cell, call = caller_env()) {
  abort_pleioscan(
    c(
      "PLINK files hold only whole calls, but sample {.val {rownames(cell)}} has
       {as.matrix(cell)[1]} at marker {.val {colnames(cell)}}.",
      i = "Write a VCF, which keeps dosages, or set {.code round = TRUE}."
    ),
    "unwritable",
    call = call
  )
}
