#' A genome-wide significance threshold
#'
#' | `method` | the cut-off | controls |
#' |---|---|---|
#' | `"simplem"` | `alpha` over the [effective_tests()] | the family-wise error, roughly |
#' | `"bonferroni"` | `alpha` over the markers tested | the same, conservatively |
#' | `"fdr"` | Benjamini and Hochberg's | the false discovery rate |
#' | `"permutation"` | the `alpha` quantile of null scans' least p-value | the family-wise error |
#'
#' Unplaced markers count in full under `"simplem"`.
#'
#' Shuffling the accessions would destroy the kinship structure. So each permutation draws new
#' traits from the scan's null model instead, with the same kinship, weights, gaps and correlations
#' between traits. A score test ranks all markers for it, and the best 64 are fitted exactly, with
#' the variances estimated afresh. The result follows [set.seed()], on any
#' [future::plan()].
#'
#' @param scan A scan from [gwas()] or [gwas_each()].
#' @param method See the table.
#' @param alpha The error rate to control.
#' @param permutations How many null scans to run.
#' @inheritParams kinship_matrix
#' @return The cut-off for `p.value`: a marker at or below it is significant. For [gwas_each()], one
#'   for each trait.
#' @examples
#' set.seed(1)
#' study <- simulate_study(accessions = 200, markers = 1500)
#' scan <- gwas(cbind(carotenoids, dry_matter) ~ 1, study$values, study$genotypes, "germplasmName")
#' significance_threshold(scan)
#' significance_threshold(scan, "permutation", permutations = 200)
#' @export
significance_threshold <- function(
  scan,
  method = c("simplem", "bonferroni", "fdr", "permutation"),
  alpha = 0.05,
  permutations = 1000,
  threads = NULL
) {
  method <- match_choice(method, c("simplem", "bonferroni", "fdr", "permutation"))
  check_number(alpha, 1e-12, 1)
  if (is_several(scan)) {
    return(vapply(scan, significance_threshold, 1, method, alpha, permutations, threads))
  }
  check_scan(scan)
  p <- record_field(scan, "p.value")
  tested <- which(!is.na(p))
  if (length(tested) == 0) {
    abort_pleioscan("The scan tested no marker, so it has no threshold.", "no_tests")
  }
  switch(
    method,
    simplem = alpha / scan_effective_tests(scan, tested, threads),
    permutation = permutation_threshold(scan, alpha, permutations, threads),
    counting_threshold(p[tested], method, alpha)
  )
}

# The methods that need nothing but the p-values: "bonferroni" and "fdr".
counting_threshold <- function(p, method, alpha) {
  alpha * max(1, if (method == "fdr") sum(stats::p.adjust(p, "BH") <= alpha)) / length(p)
}

# Unplaced markers count in full: as one group they could never count for more than the samples.
scan_effective_tests <- function(scan, tested, threads, call = caller_env()) {
  placed <- tested[!is.na(scan$genotypes$map$chr[tested])]
  counts <- if (length(placed) > 0) {
    count_effective_tests(scan$genotypes, scan$samples, placed, threads = threads, call = call)
  }
  sum(counts$effective) + length(tested) - length(placed)
}

permutation_threshold <- function(scan, alpha, permutations, threads, call = caller_env()) {
  check_number(permutations, ceiling(1 / alpha), 1e6, whole = TRUE, call = call)
  smallest <- smallest_null_p_values(scan, permutations, threads = threads, call = call)
  failed <- sum(is.na(smallest))
  if (failed > 0.05 * permutations) {
    abort_pleioscan(
      "REML found no optimum in {failed} of {permutations} permutations.",
      "convergence",
      call = call
    )
  }
  stats::quantile(smallest, alpha, type = 6, names = FALSE, na.rm = TRUE)
}

# Draws in batches of about 100 MB. With `loco`, each chromosome draws from its own null model.
smallest_null_p_values <- function(
  scan,
  permutations,
  leaders = 64,
  threads = NULL,
  call = caller_env()
) {
  workers <- count_workers()
  count <- max(workers, ceiling(permutations * length(scan$model$y) / 4e6))
  batches <- lengths(even_shares(seq_len(permutations), count))
  by_part <- lapply(scan_parts(scan), function(markers) {
    task <- part_task(markers, scan, scan$model, scan$model$y, engine_settings(scan), threads, call)
    if (workers > 0 && !is.null(markers)) {
      task$view <- narrow_view(task$view, NULL, alone = TRUE, threads, call)
    }
    input <- task$input
    rows <- if (length(input$eigenvalues) > 0) length(input$eigenvalues) else nrow(input$response)
    # All are drawn here and in turn, so neither the batches nor the plan change the result.
    with_noise <- function(draws) {
      c(task, list(noise = random_normal(rows, draws * input$traits), leaders = leaders))
    }
    unlist(
      if (workers > 0) {
        on_workers(batches, with_noise, "permute_task", "Permuting", threads, call)
      } else {
        lapply(batches, function(draws) permute_task(with_noise(draws), threads, call))
      }
    )
  })
  do.call(pmin, by_part)
}

permute_task <- function(task, threads, call) {
  call_rust(
    rs_smallest_p_values,
    task$input,
    task$view,
    task$settings,
    task$noise,
    task$leaders,
    label = "Permuting",
    threads = threads,
    call = call
  )
}
