#' Do the peaks push two traits in opposite directions?
#'
#' Counts the loci whose effects on two traits have opposite signs, and gives binomial tests.
#'
#' The errors of two effects are correlated when the traits are. With a correlation \eqn{\rho}, a
#' marker with no effect at all has opposite signs with probability \eqn{\arccos(\rho) / \pi}, also
#' when it was picked by the joint test. `p.value` tests against the mean of that over the loci.
#' `p.plain` tests against one half, as papers often do, and finds antagonism in any pair of
#' negatively correlated traits.
#'
#' The test needs independent loci. One whose r squared with a stronger one passes 0.2, or 0.8
#' between chromosomes, is left out with a warning.
#'
#' @inheritParams classify_pleiotropy
#' @param traits The traits whose pairs to test; by default all.
#' @param alternative Whether `"opposite"` signs are in excess, or the `"same"`, or either.
#' @return A tibble with a row for each pair of traits: `trait1`, `trait2`, the number of `loci`,
#'   how many are `opposite`, their `share`, the `null_share`, `p.value` and `p.plain`.
#'   `tidy(x, "effects")` has the effects that were counted.
#' @examples
#' set.seed(1)
#' study <- simulate_study(accessions = 200, markers = 1500)
#' scan <- gwas(cbind(carotenoids, dry_matter) ~ 1, study$values, study$genotypes, "germplasmName")
#' direction_test(scan, clump_peaks(scan, p = 0.01))
#' @export
direction_test <- function(
  scan,
  markers = NULL,
  traits = NULL,
  alternative = c("opposite", "same", "two.sided"),
  threads = NULL
) {
  check_scan(scan)
  pairs <- chosen_pairs(scan, traits)
  alternative <- match_choice(alternative, c("opposite", "same", "two.sided"))
  markers <- locus_names(scan, markers, threads = threads)
  result <- fit_loci(scan, markers, coding = signed_coding(scan), threads = threads)
  report_unfitted(markers, result)
  kept <- independent_loci(scan, markers, record_field(result, "p.value"), threads)
  result$records <- result$records[, kept, drop = FALSE]
  loci <- length(kept)
  first <- pairs[1, seq_len(ncol(pairs) * (loci > 0))]
  second <- pairs[2, seq_along(first)]

  estimates <- record_field(result, "estimate", drop = FALSE)
  errors <- record_field(result, "effect_cov", drop = FALSE)
  error <- function(a, b) errors[pair_position(a, b), , drop = FALSE]
  correlation <- error(first, second) / sqrt(error(first, first) * error(second, second))
  null_share <- rowMeans(acos(pmin(pmax(correlation, -1), 1))) / pi
  opposite <- rowSums(estimates[first, , drop = FALSE] * estimates[second, , drop = FALSE] < 0)
  side <- c(opposite = "greater", same = "less", two.sided = "two.sided")[[alternative]]
  test <- function(count, share) stats::binom.test(count, loci, share, side)$p.value
  names <- colnames(scan$model$y)
  new_loci_table(
    tibble::tibble(
      trait1 = names[first],
      trait2 = names[second],
      loci = loci,
      opposite = as.integer(opposite),
      share = opposite / loci,
      null_share = null_share,
      p.value = as.numeric(Map(test, opposite, null_share)),
      p.plain = vapply(opposite, test, 1, 0.5)
    ),
    "direction_test",
    list(effects = effect_table(result, markers[kept], names, signed_coding(scan)))
  )
}

# The positions in `markers` of the tested ones that are not linked to a stronger one.
independent_loci <- function(scan, markers, p_values, threads) {
  tested <- order(p_values, na.last = NA)
  linked <- linked_loci(scan, markers[tested], threads)
  if (any(linked)) {
    warn_pleioscan(
      c(
        "The loci are not independent. Leaving out {length(markers)} in linkage disequilibrium with
         a stronger one: {examples(markers)}.",
        i = "The defaults of {.fn clump_peaks} give independent loci."
      ),
      "linked_loci",
      markers = markers[tested[linked]]
    )
  }
  sort(tested[!linked])
}

#' Do these loci account for a genetic covariance?
#'
#' Estimates the genetic covariance of each pair of traits before and after the loci are fitted, all
#' together, as fixed effects. A likelihood ratio then tests whether what remains is zero. Zero lies
#' inside the range of a covariance, so the p-value is the whole chi-square tail, not half of it.
#'
#' All of the scan's traits stay in the model. Linked loci are not counted twice, because they are
#' fitted jointly. A locus that is a covariate of the scan is taken out for the fit before. Loci
#' picked from the same data remove more covariance than they truly cause, and a test that is not
#' significant does not show that none remains: read `after` with its standard error.
#'
#' @inheritParams direction_test
#' @param markers Names of markers or of covariates that hold dosages, or a table with a `marker`
#'   column. By default, the peaks of [clump_peaks()].
#' @return A tibble with a row for each pair of traits: `trait1`, `trait2` and the number of `loci`;
#'   the genetic covariance `before` and `after`, with `before_se` and `after_se`; the genetic
#'   correlations `cor_before` and `cor_after`; the `statistic`, `df` and `p.value` of the test
#'   after; and `p.before`, of the same test before.
#' @examples
#' set.seed(1)
#' study <- simulate_study(accessions = 200, markers = 1500)
#' scan <- gwas(cbind(carotenoids, dry_matter) ~ 1, study$values, study$genotypes, "germplasmName")
#' covariance_test(scan, study$truth$loci$marker[1:4])
#' @export
covariance_test <- function(scan, markers = NULL, traits = NULL, threads = NULL) {
  check_scan(scan)
  pairs <- chosen_pairs(scan, traits)
  if (is.null(scan$kinship)) {
    abort_pleioscan("A genetic covariance needs a scan with a kinship.", "argument")
  }
  loci <- locus_names(scan, markers, unlist(scan$model$variables), threads)
  pairs <- pairs[, seq_len(ncol(pairs) * (length(loci) > 0)), drop = FALSE]
  columns <- locus_columns(scan, loci)
  full <- with_loci(scan, loci[lengths(columns) == 0])
  check_trait_counts(full, environment())
  before <- test_covariances(scan, without_covariates(scan$model, unlist(columns)), pairs, threads)
  after <- test_covariances(scan, full, pairs, threads)
  names <- colnames(scan$model$y)
  new_loci_table(
    tibble::tibble(
      trait1 = names[pairs[1, ]],
      trait2 = names[pairs[2, ]],
      loci = length(loci),
      before = !!before$estimate,
      before_se = !!before$std.error,
      after = !!after$estimate,
      after_se = !!after$std.error,
      cor_before = !!before$correlation,
      cor_after = !!after$correlation,
      statistic = !!after$statistic,
      df = 1L,
      p.value = !!after$p.value,
      p.before = !!before$p.value
    ),
    "covariance_test"
  )
}

test_covariances <- function(scan, model, pairs, threads, call = caller_env()) {
  fit <- refit_scan(scan, model, threads, call)
  held <- vapply(
    seq_len(ncol(pairs)),
    function(pair) {
      reordered <- with_traits_first(model, pairs[, pair])
      fit_null(reordered, fit$decomposition, "first_pair_uncorrelated", threads, call)$log_lik
    },
    1
  )
  variances <- unname(diag(fit$null$genetic))
  variances[is_negligible(variances, diag(fit$null$residual), fit)] <- NA
  estimate <- fit$null$genetic[t(pairs)]
  statistic <- pmax(0, 2 * (fit$null$log_lik - held))
  list(
    estimate = estimate,
    std.error = sqrt(diag(fit$null$parameter_cov)[pair_position(pairs[1, ], pairs[2, ])]),
    correlation = pmax(-1, pmin(1, estimate / sqrt(variances[pairs[1, ]] * variances[pairs[2, ]]))),
    statistic = statistic,
    p.value = stats::pchisq(statistic, 1, lower.tail = FALSE)
  )
}

with_traits_first <- function(model, first) {
  order <- union(first, seq_len(ncol(model$y)))
  model$y <- model$y[, order]
  specific <- !model$acts_on %in% c("each", "all")
  model$acts_on[specific] <- match(model$acts_on[specific], order)
  model
}
