#' The tables of a scan
#'
#' Use `tidy()` to get the results of a scan as a table that you can sort, filter or write to a
#' file. `table` chooses one of these:
#'
#' * `"markers"`: a row for each marker, with its map, `af`, the joint Wald `statistic`, `df`,
#'   `p.value`, `p.chisq`, `status` and `exact`: whether the marker's own variances were estimated.
#' * `"effects"`: a row for each marker, trait and term, with `estimate`, `std.error` and `p.value`.
#' * `"covariances"`: a row for each marker and pair of traits, with `effect_cov`, the `genetic_cov`
#'   and `residual_cov` that remain with the marker fitted, `genetic_cor` and `genetic_cor_se`.
#' * `"null"`: the `genetic_cov` and `residual_cov` of each pair of traits with no marker fitted.
#'   With `loco = TRUE`, each `chr` has its own.
#' * `"contrasts"`: a row for each marker and test, with `statistic`, `df` and `p.value`.
#' * `"likelihoods"`: a row for each marker, with `logLik` as [fit_traits()] defines it.
#'
#' Each `p.value` is calibrated as [gwas()] describes. So the p-value of an effect is not quite what
#' you would get by looking up `estimate / std.error` in a normal table.
#'
#' `af` is the frequency of `alt` among the analysed samples. `status` is one of:
#'
#' * `ok`.
#' * `boundary`: a valid fit in which a covariance matrix is singular, as when a variance is zero.
#' * `monomorphic`: the marker does not vary among the samples, or among those with one of the
#'   traits.
#' * `rare`: too few samples carry the rarer genotypes.
#' * `collinear`: the marker's dosages follow from the covariates, so its effect cannot be
#'   estimated.
#' * `not_converged`: the fit failed.
#'
#' The last four have `NA` statistics.
#'
#' The contrasts split the joint test in two. `"common"` tests one effect that is the same for all
#' traits, and `"specific"` tests whether the effects differ. For one trait in several environments
#' these are the tests of a stable QTL and of QTL by environment. Both depend on the traits' scales.
#'
#' The covariances, contrasts and likelihoods are not stored. They are fitted again when you ask for
#' them, so name the `markers` that you need. In a screened scan, the covariances and likelihoods
#' come from exact fits of the `markers` that you name. If you name none, they are given for the
#' markers that are `exact`, and are `NA` for the others. The contrasts are screened as the scan
#' was.
#'
#' @param x A scan from [gwas()] or [gwas_each()].
#' @param table Which table to give. With `conf.int = TRUE` the default is `"effects"`, which is the
#'   table that has intervals.
#' @param markers Names of markers to keep, in this order. All by default.
#' @param scale For the contrasts, what "the same effect" means: the same in the traits' own
#'   `"units"`, as they were given, or in their standard deviations (`"sd"`).
#' @param ... Unused.
#' @inheritParams kinship_matrix
#' @inheritParams tidy.pleioscan_fit
#' @return A tibble. For [gwas_each()] it has a `trait` column. `coef()` gives the effects as a
#'   matrix of markers by traits.
#' @examples
#' set.seed(1)
#' study <- simulate_study(accessions = 200, markers = 1500)
#' scan <- gwas(cbind(carotenoids, dry_matter) ~ 1, study$values, study$genotypes, "germplasmName")
#' tidy(scan)
#' tidy(scan, "covariances", markers = study$truth$loci$marker[1])
#' tidy(scan, "contrasts", scale = "sd")
#' @export
tidy.pleioscan_scan <- function(
  x,
  table = if (isTRUE(conf.int)) "effects" else "markers",
  markers = NULL,
  ...,
  scale = c("units", "sd"),
  threads = NULL,
  conf.int = FALSE, # nolint: object_name.
  conf.level = 0.95 # nolint: object_name.
) {
  x <- up_to_date(x)
  check_no_dots(...)
  table <- match_choice(
    table,
    c("markers", "effects", "covariances", "contrasts", "likelihoods", "null")
  )
  scale <- match_choice(scale, c("units", "sd"))
  level <- interval_level(conf.int, conf.level, table, "effects")
  map <- x$genotypes$map[c("marker", "chr", "pos", "ref", "alt")]
  positions <- NULL
  if (!is.null(markers)) {
    positions <- marker_positions(x, markers)
    map <- map[positions, ]
    x <- keep_records(x, positions)
  }
  switch(
    table,
    markers = tibble::add_column(marker_table(x, map), exact = exact_markers(x)),
    effects = effect_table(x, map$marker, colnames(x$model$y), scan_terms(x), level),
    covariances = covariance_table(x, map$marker, positions, threads),
    contrasts = contrast_table(x, map$marker, positions, scale, threads),
    likelihoods = likelihood_table(x, map$marker, positions, threads),
    null = null_table(x, positions, threads)
  )
}

# The markers at `positions`, or all, fitted again with the variances that their tables show.
refit_for_table <- function(scan, positions, ..., threads, call) {
  if (scan$settings$variances != "screened") {
    return(scan_markers(scan, positions, ..., threads = threads, call = call))
  }
  fitted <- positions %||% which(exact_markers(scan))
  result <- scan_markers(scan, fitted, held = FALSE, ..., threads = threads, call = call)
  if (is.null(positions)) {
    places <- match(seq_len(ncol(scan$genotypes)), fitted)
    result <- keep_records(result, places)
    result$constant <- result$constant[places]
  }
  result
}

marker_positions <- function(scan, markers, arg = caller_arg(markers), call = caller_env()) {
  check_known(markers, colnames(scan$genotypes), "among the markers of the scan", arg, call)
}

# `result` is a scan, or comes from scan_markers().
marker_table <- function(result, map) {
  for (field in c("af", "statistic", "df", "p.value", "p.chisq")) {
    map[[field]] <- record_field(result, field)
  }
  map$df <- as.integer(map$df)
  map$status <- marker_statuses(result)
  map
}

effect_table <- function(result, markers, traits, terms, level = NULL) {
  trait <- rep(seq_along(traits), each = length(terms))
  effect <- trait + length(traits) * (seq_along(terms) - 1)
  by_effect <- function(field, entries = effect) {
    as.vector(record_field(result, field, entries = entries))
  }
  estimate <- by_effect("estimate")
  variance <- by_effect("effect_cov", pair_position(effect, effect))
  table <- tibble::tibble(
    marker = rep(markers, each = length(effect)),
    trait = rep(traits[!!trait], length(markers)),
    term = rep(terms, length(traits) * length(markers)),
    estimate = estimate,
    std.error = sqrt(variance),
    p.value = 2 * stats::pt(-by_effect("effect_t"), by_effect("effect_df"))
  )
  if (is.null(level)) table else with_interval(table, c(effect_margins(result, level)[effect, ]))
}

# Where the coding has several terms, `effect_cov` is that of the first.
covariance_table <- function(scan, markers, positions, threads, call = caller_env()) {
  result <-
    refit_for_table(scan, positions, with_covariances = TRUE, threads = threads, call = call)
  traits <- colnames(scan$model$y)
  pairs <- trait_pairs(length(traits))
  pairs <- lapply(pairs, `[`, order(pairs$first))
  entries <- function(field, a = pairs$first, b = pairs$second) {
    as.vector(record_field(result, field, entries = pair_position(a, b)))
  }
  variance <- function(trait) {
    genetic <- entries("genetic", trait, trait)
    replace(genetic, is_negligible(genetic, entries("residual", trait, trait), scan), NA)
  }
  correlation <- entries("genetic") / sqrt(variance(pairs$first) * variance(pairs$second))
  paired <- paired_traits(scan$model)[cbind(pairs$first, pairs$second)]
  tibble::tibble(
    marker = rep(markers, each = length(paired)),
    trait1 = rep(traits[pairs$first], length(markers)),
    trait2 = rep(traits[pairs$second], length(markers)),
    effect_cov = entries("effect_cov"),
    genetic_cov = entries("genetic"),
    residual_cov = entries("residual") * paired,
    genetic_cor = pmax(-1, pmin(1, correlation)),
    genetic_cor_se = entries("genetic_cor_se") * (pairs$first != pairs$second) + 0 * correlation
  )
}

# With `loco`, for the chromosomes of the markers at `positions`.
null_table <- function(scan, positions, threads, call = caller_env()) {
  traits <- colnames(scan$model$y)
  pairs <- do.call(cbind, trait_pairs(length(traits)))
  pairs <- pairs[order(pairs[, 1]), , drop = FALSE]
  chr <- scan$genotypes$map$chr
  nulls <- list(scan$null)
  if (scan$settings$loco) {
    positions <- positions %||% seq_along(chr)
    positions <- positions[!duplicated(chr[positions])]
    parts <- part_of(scan, positions)
    nulls <- lapply(chr[positions[!duplicated(parts)]], function(left_out) {
      own <- for_chromosome(scan, left_out, threads, call)
      fit_null(own$model, own$decomposition, threads = threads, call = call, near = scan$null)
    })[match(parts, unique(parts))]
  }
  entries <- function(part) as.numeric(unlist(lapply(nulls, function(null) null[[part]][pairs])))
  table <- tibble::tibble(
    trait1 = rep(traits[pairs[, 1]], length(nulls)),
    trait2 = rep(traits[pairs[, 2]], length(nulls)),
    genetic_cov = entries("genetic"),
    residual_cov = entries("residual") * rep(paired_traits(scan$model)[pairs], length(nulls))
  )
  if (scan$settings$loco) {
    tibble::tibble(chr = rep(chr[positions], each = nrow(pairs)), table)
  } else {
    table
  }
}

contrast_table <- function(scan, markers, positions, scale, threads, call = caller_env()) {
  y <- scan$model$y
  if (ncol(y) < 2) {
    abort_pleioscan("Contrasts need a scan of two or more traits.", "argument", call = call)
  }
  if (scale == "units") {
    inform_pleioscan(
      c(
        if (has_trial_weights(scan$model)) {
          "Effects are compared on the scale of the trial model, which for a transformed trait is
           the transformed one."
        } else {
          "Effects are compared in the values' own units, after any transform they have had."
        },
        i = "Use {.code scale = \"sd\"} to compare them in standard deviations."
      ),
      "contrast_scale"
    )
  }
  scales <- if (scale == "sd") apply(y, 2, stats::sd, na.rm = TRUE) else rep(1, ncol(y))
  result <- scan_markers(scan, positions, contrast_scales = scales, threads = threads, call = call)
  tests <- matrix(record_field(result, "contrasts"), 3)
  tibble::tibble(
    marker = rep(markers, each = 2),
    test = rep(c("common", "specific"), length(markers)),
    statistic = tests[1, ],
    df = as.integer(tests[2, ]),
    p.value = tests[3, ]
  )
}

likelihood_table <- function(scan, markers, positions, threads, call = caller_env()) {
  result <- refit_for_table(scan, positions, threads = threads, call = call)
  log_lik <- log_likelihood(record_field(result, "deviance"), result, ncol(scan$model$y))
  tibble::tibble(marker = markers, logLik = log_lik)
}
