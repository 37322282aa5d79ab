#' Read a genotype file
#'
#' Reads VCF, BCF, PLINK, HapMap, DArT reports and tables of dosages, plain or compressed with
#' gzip, bzip2 or xz. The format is known from the content. Text must be UTF-8. A table may be
#' separated by tabs, semicolons, commas or spaces, and may have decimal commas, titles and blank
#' rows. A damaged file is an error that names its line.
#'
#' @section Formats:
#' * **VCF and BCF.** A sample's DS where it has one, or else the `alt` alleles in its GT; a call
#'   with any missing allele is missing. The longest call gives the ploidy. DR2 or R2 is kept for
#'   [filter_markers()]. FILTER is not applied. A marker without an ID is named `chr_pos`.
#' * **PLINK.** Name the .bed, .bim or .fam file, or their prefix. The first allele is `alt`.
#'   Samples take their own id, without the family's.
#' * **HapMap**, with one letter or two. The `alleles` column gives `ref`, then `alt`.
#' * **DArTseq** reports of one row or two. `alt` is the SNP allele, and the first reference genome
#'   gives the map.
#' * **DArTag** dose reports. The doses are kept as they are. They count the allele that DArT calls
#'   Ref, so `alt` is `"Ref"` and `ref` is `"Snp"`.
#' * **Tables of dosages**, as for GAPIT and GWASpoly. Columns after the marker's name may give
#'   `chr`, `pos`, `ref` and `alt`; with samples in rows, rows under the header may. Without them
#'   the orientation is told by `map`, or by a first heading such as `taxa` or `marker`.
#' * **Tables of letters** such as `AG` or `AAAG`, with markers in rows. Unless the table names the
#'   alleles, `ref` is the first in the alphabet.
#' * **BIMBAM** mean genotypes, whose first allele is `alt`. The file names no samples, so they are
#'   numbered: see [rename_samples()].
#'
#' A VCF site with several alternate alleles is split into one marker for each, named
#' `marker_alt`, which counts that allele against all others. A row of letters keeps its two
#' commonest alleles, and calls with any other are masked as missing. A marker name that repeats
#' gets a number. [qc_record()] lists all three. Samples may share a name, so that
#' [find_duplicates()] can compare them. Chromosome 0 with position 0 means unplaced.
#'
#' Positions may have thousands separators. Whether `1.200` or `1,200` has one is told by the
#' format, by `bp` or `cM` in the heading, or by the other positions; where none tells, it is an
#' error.
#'
#' The limits are 10 million columns, 256 MB in one line and 1,000 alternate alleles at one site.
#'
#' @inheritParams kinship_matrix
#' @param path A file, or a [store][genotypes-on-disk]. Several files, such as one for each
#'   chromosome, are joined by [bind_genotypes()].
#' @param map A data frame or a file with each marker's name, chromosome and position, which
#'   replace the file's own. Its `ref` and `alt` are used for markers that have none.
#' @param ploidy The number of chromosome sets. By default it is that of the calls, and for bare
#'   dosages 2, or 4, 6 or 8 if the largest dosage reaches that.
#' @param samples_in `"rows"` or `"columns"`, for a table whose names do not tell.
#' @param na More spellings of a missing call in a table, such as `"-9"`. An empty cell, `NA`,
#'   `.`, `-` and `?` always are, and so is `N` among letters.
#' @param centred Whether a table is coded -1, 0, 1.
#' @param on_disk `TRUE`, or a folder, to keep the calls [on disk][genotypes-on-disk].
#' @return A `genotypes` object, as from [as_genotypes()].
#' @examples
#' path <- tempfile(fileext = ".csv")
#' writeLines(c("marker,chr,pos,a,b,c", "m1,1,1200,0,1,2", "m2,1,5400,2,NA,0.4"), path)
#' geno <- read_genotypes(path)
#' as.matrix(geno)
#' @export
read_genotypes <- function(path, map = NULL, ploidy = NULL, samples_in = NULL, na = NULL,
                           centred = FALSE, on_disk = FALSE, threads = NULL) {
  if (!is.character(path) || length(path) == 0 || anyNA(path)) {
    abort_argument(path, "the path of a file, or several", "path", environment())
  }
  settings <- reading_settings(ploidy, samples_in, na, centred)
  if (!isTRUE(on_disk)) check_on_disk(on_disk)
  call <- environment()
  threads <- resolve_threads(threads)
  map <- read_map(map, threads)
  files <- lapply(path, genotype_files, call = call)
  read <- function(target) {
    read_files(files, c(settings, list(mapped = as_ids(map[["marker"]]))), target, threads, call)
  }
  geno <- if (isFALSE(on_disk) || is_read_in_place(files)) {
    read(NULL)
  } else {
    convert_once(files, settings, on_disk, read)
  }
  check_same_ploidy(geno, ploidy)
  if (isFALSE(on_disk) && !dir.exists(files[[1]][1])) geno <- in_memory(geno, threads)
  with_map(geno, map)
}

reading_settings <- function(ploidy, samples_in, na, centred, call = caller_env()) {
  if (!is.null(ploidy)) check_number(ploidy, 1, 64, whole = TRUE, call = call)
  if (!is.null(samples_in)) {
    samples_in <- match_choice(samples_in, c("rows", "columns"), call = call)
  }
  if (is.numeric(na)) na <- as_ids(na)
  if (!is.null(na)) check_strings(na, call = call)
  check_flag(centred, call = call)
  list(ploidy = ploidy, samples_in = samples_in, na = na, centred = centred)
}

# The full path of a file or a store, or those of PLINK's three files.
genotype_files <- function(path, call) {
  prefix <- sub("\\.(bed|bim|fam)(\\.(gz|bz2|xz))?$", "", path)
  forms <- function(extension) paste0(prefix, extension, c("", ".gz", ".bz2", ".xz"))
  is_file <- utils::file_test("-f", path)
  if (prefix == path && (is_file || !any(file.exists(forms(".bed"))))) {
    return(if (dir.exists(path)) full_path(path) else existing_file(path, call))
  }
  vapply(c(".bed", ".bim", ".fam"), function(extension) {
    found <- forms(extension)[file.exists(forms(extension))]
    existing_file(c(intersect(path, found), found, forms(extension))[1], call)
  }, "", USE.NAMES = FALSE)
}

# The calls go to the file `target`, or without one to memory; PLINK's stay where they are.
read_files <- function(files, settings, target, threads, call) {
  if (length(files) == 1) {
    return(read_file(files[[1]], settings, target, threads, call))
  }
  # The parts wait on disk, so that memory holds only the whole.
  folder <- tempfile("parts", if (is.null(target)) tempdir() else dirname(target))
  dir.create(folder)
  on.exit(unlink(folder, recursive = TRUE))
  parts <- lapply(seq_along(files), function(part) {
    read_file(files[[part]], settings, file.path(folder, part), threads, call)
  })
  join_markers(parts, target, call)
}

read_file <- function(paths, settings, target, threads, call) {
  if (dir.exists(paths[1])) {
    return(open_store(paths, call))
  }
  scratch <- enc2utf8(tempfile("rows", if (is.null(target)) tempdir() else dirname(target)))
  on.exit(unlink(paste0(scratch, c("", ".old"))))
  read <- function(...) call_rust(..., label = "Reading", threads = threads, call = call)
  panel <- if (length(paths) == 3) {
    read(rs_read_plink, paths, target)
  } else {
    read(rs_read_genotypes, paths, settings, target, scratch)
  }
  panel_genotypes(panel, basename(paths[1]))
}
