#' Write genotypes as VCF or PLINK files
#'
#' Each file is written under a temporary name and then renamed, so a failure never leaves half of
#' one. [read_genotypes()] reads them back.
#'
#' A VCF is sorted by chromosome and position, and a `.gz` one is BGZF, so Beagle, bcftools and
#' tabix take it. Fractional dosages go into DS as they are, and their GT is missing unless they
#' lie within 0.1 of a call. Unknown alleles are written as `N` and `<ALT>`. PLINK files hold only
#' whole diploid calls. In both, an unplaced marker is at position 0 of chromosome 0.
#'
#' @inheritParams kinship_matrix
#' @param path A path that ends in `.vcf`, `.vcf.gz` or `.bed`. One without an extension is the
#'   prefix of PLINK's .bed, .bim and .fam files.
#' @param format `"vcf"` or `"plink"`, if `path` does not tell.
#' @param round Whether to round fractional dosages to calls. Without it, PLINK refuses them.
#' @param overwrite Whether to replace files that exist.
#' @return The paths of the files, invisibly.
#' @examples
#' dosages <- matrix(c(0, 1, 2, 2, NA, 0.4), 3, dimnames = list(c("a", "b", "c"), c("m1", "m2")))
#' map <- data.frame(marker = c("m1", "m2"), chr = 1, pos = c(1200, 5400), ref = "A", alt = "G")
#' path <- write_genotypes(as_genotypes(dosages, map), tempfile(fileext = ".vcf"))
#' writeLines(readLines(path))
#' @export
write_genotypes <- function(geno, path, format = NULL, round = FALSE, overwrite = FALSE,
                            threads = NULL) {
  check_genotypes(geno)
  check_string(path)
  check_flag(round)
  check_flag(overwrite)
  format <- if (is.null(format)) format_of(path) else match_choice(format, c("vcf", "plink"))
  vcf <- format == "vcf"
  paths <- if (vcf) path else paste0(sub("\\.bed$", "", path), c(".bed", ".bim", ".fam"))
  check_writable(geno, format)
  check_not_taken(paths, overwrite)
  check_written(dir.exists(dirname(path)), path, environment())
  fraction <- if (!round) call_rust(rs_first_fraction, geno_view(geno), threads = threads)
  if (!vcf && !is.null(fraction)) abort_fraction(geno[fraction[1], fraction[2]])
  sorted <- if (vcf) vcf_order(geno$map) else seq_len(ncol(geno))
  map <- lapply(geno$map[sorted, ], function(x) if (is.character(x)) enc2utf8(x) else x)
  drafts <- enc2utf8(tempfile(paste0(basename(paths), ".part"), full_path(dirname(path))))
  on.exit(unlink(drafts, expand = FALSE))
  call_rust(rs_write_genotypes, geno_view(geno, markers = sorted), enc2utf8(rownames(geno)), map,
    drafts, !is.null(fraction), grepl("\\.b?gz$", path, ignore.case = TRUE),
    label = "Writing", threads = threads
  )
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
    abort_pleioscan("{.file {taken}} exist{?s/}. Set {.arg overwrite} to replace a file.", "file",
      call = call
    )
  }
}

vcf_order <- function(map) {
  map$chr[is.na(map$chr)] <- "0"
  map$pos[is.na(map$pos)] <- 0
  sorted <- map_order(map)
  if (is.unsorted(sorted)) {
    inform_pleioscan("The VCF has the markers sorted by chromosome and position.", "sorted")
  }
  sorted
}

check_writable <- function(geno, format, call = caller_env()) {
  refuse <- function(problem, offending) {
    if (length(offending) > 0) {
      abort_pleioscan("{files} cannot hold {problem}: {examples(unique(offending))}.", "unwritable",
        files = if (format == "vcf") "A VCF" else "PLINK files", call = call
      )
    }
  }
  map <- geno$map
  if (min(dim(geno)) == 0) refuse("genotypes of this size", paste(dim(geno), collapse = " by "))
  blanks <- if (format == "vcf") "[\t\r\n]" else "[ \t\r\n]"
  text <- c(rownames(geno), map$marker, unique(map$chr), unique(map$ref), unique(map$alt))
  refuse("names with such blanks", grep(blanks, text, perl = TRUE, value = TRUE))
  odd <- which(map$pos != round(map$pos) | map$pos < 0)
  refuse("positions that are negative or not whole, as at", map$marker[odd])
  if (format == "vcf") {
    refuse("two samples with one name", rownames(geno)[duplicated(rownames(geno))])
    refuse("alleles with commas", grep(",", unique(map$alt), fixed = TRUE, value = TRUE))
  } else {
    refuse("this ploidy", setdiff(geno$ploidy, 2))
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
