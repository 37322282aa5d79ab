#' The effective number of independent tests
#'
#' Gao's simpleM: for each chromosome, the number of principal components of the markers'
#' correlation matrix that hold `share` of its variance. A missing call counts as the marker's
#' mean, and a constant marker is no test.
#'
#' The eigenvalues come from the smaller side of the samples-by-markers matrix, so a chromosome
#' never counts for more tests than there are samples. Markers without a chromosome form one
#' group, which undercounts them if they are many and span the genome: give a map.
#'
#' @inheritParams kinship_matrix
#' @param share The share of the variance to account for.
#' @return A tibble with a row for each chromosome: `chr` (`NA` for markers that have none), its
#'   `markers` and their `effective` number.
#' @references Gao, Starmer and Martin (2008), Genetic Epidemiology 32, 361-369.
#' @examples
#' set.seed(1)
#' tests <- effective_tests(simulate_study(accessions = 100, markers = 600)$genotypes)
#' tests
#' 0.05 / sum(tests$effective)
#' @export
effective_tests <- function(geno, share = 0.995, threads = NULL) {
  check_genotypes(geno)
  check_number(share, 0.01, 1)
  count_effective_tests(geno, share = share, threads = threads)
}

# The same for the samples and markers at these positions; NULL is all.
count_effective_tests <- function(geno, samples = NULL, markers = NULL, share = 0.995,
                                  threads = NULL, call = caller_env()) {
  markers <- markers %||% seq_len(ncol(geno))
  chr <- geno$map$chr[markers]
  chromosomes <- c(chromosome_order(chr), if (anyNA(chr)) NA_character_)
  group <- match(chr, chromosomes)
  sizes <- tabulate(group, length(chromosomes))
  check_square(min(length(samples %||% geno$samples), max(sizes, 1)), "samples", call = call)
  view <- geno_view(geno, samples, markers[order(group)])
  effective <- call_rust(rs_effective_tests, view, sizes, share,
    label = "Effective tests", threads = threads, call = call
  )
  tibble::tibble(chr = chromosomes, markers = sizes, effective = effective)
}
