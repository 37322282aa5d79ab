#' Genomic relationship matrix
#'
#' VanRaden's first matrix, as `rrBLUP::A.mat()` gives it: \eqn{K = ZZ' / \sum_j c\,p_j(1 - p_j)},
#' with \eqn{Z} the dosages less their means, \eqn{c} the ploidy and \eqn{p_j} the frequencies.
#' A missing call counts as the marker's mean. Markers with less than one copy of the minor
#' allele in the whole panel are left out.
#'
#' @param geno Genotypes from [as_genotypes()].
#' @param exclude Names of markers to leave out.
#' @param threads The number of threads. The default is `getOption("pleioscan.threads")`, or else
#'   the cores that this process may use. Results do not depend on it.
#' @return A samples-by-samples matrix with names.
#' @examples
#' dosages <- matrix(rbinom(4 * 200, 2, 0.3), 4, dimnames = list(letters[1:4], paste0("m", 1:200)))
#' kinship_matrix(as_genotypes(dosages))
#' @export
kinship_matrix <- function(geno, exclude = NULL, threads = NULL) {
  check_genotypes(geno)
  if (!is.null(exclude)) check_known(exclude, colnames(geno), "among the markers")
  parts <- kinship_parts(geno, which(!colnames(geno) %in% exclude), threads)
  kinship_from_parts(parts, rownames(geno))
}

# The numerator `cross` and the denominator `scale`, each a sum over the markers at `markers`.
kinship_parts <- function(geno, markers, threads, call = caller_env()) {
  min_maf <- 1 / (geno$ploidy * nrow(geno))
  call_rust(rs_kinship_parts, geno_view(geno, markers = markers), min_maf * (1 - 1e-9),
    label = "Kinship", threads = threads, call = call
  )
}

kinship_from_parts <- function(parts, samples, call = caller_env()) {
  if (parts$scale <= 0) {
    abort_pleioscan("A kinship needs markers that vary, and none is left.", "kinship", call = call)
  }
  kinship <- parts$cross / parts$scale
  dim(kinship) <- rep(length(samples), 2)
  dimnames(kinship) <- list(samples, samples)
  kinship
}
