#' Tables of a trial fit
#'
#' Use these to get the results of [fit_trials()] as tables. `tidy()` gives the one that `type`
#' names:
#'
#' * `"variances"`: `trait`, `term`, `variance` and `std.error`, and the `group` if any variance
#'   belongs to one environment or trial.
#' * `"fixed"`: each fixed effect as [lm()] would name it, on the scale that was fitted, with its
#'   `estimate`, `std.error` and t test. The errors and their degrees of freedom (`df`) are worked
#'   out as in [genotype_means()]. [anova()][anova.pleioscan_trials] tests whole terms.
#' * `"tests"`: whether the genotypes differ, and whether they interact with the environment. Each
#'   test has a `statistic`, its `df` and a `p.value`.
#' * `"genotypes"`: each genotype's number of `plots`, its `blup`, and that BLUP's prediction error
#'   variance (`pev`) and `reliability`.
#' * `"plots"`: each plot's `row` in the data, its labels and its `value`. On the scale that was
#'   fitted, it also has the `transformed` value, the `fitted` one, the `residual`, and the value
#'   `predicted` from the other plots. Last come the `studentised` residual, the `leverage`, and
#'   whether the plot is an `outlier`.
#' * `"spatial"`: in each trial, the correlation between the residuals of neighbouring plots.
#'   `along` says whether the two plots are one row or one column apart.
#' * `"variogram"`: for the plots of each `trial` that lie `row_lag` rows and `column_lag` columns
#'   apart, up to 15, the number of `pairs` and the `semivariance` of their residuals, which is half
#'   the mean squared difference.
#' * `"dropped"`: the rows, terms, grids and traits that were left out, with the `reason`.
#' * `"environments"`, `"correlations"`, `"loadings"`, `"stability"`, `"predictions"` and
#'   `"models"`: see [trial_environments].
#'
#' The standard errors of the variances are approximate, and a variance of zero has none. In
#' `"tests"`, a random term is tested by comparing the REML likelihoods with and without it. The
#' p-value allows for the fact that a variance cannot be negative: it comes from an equal mixture of
#' chi-squares with `df` and `df - 1` degrees of freedom. A fixed genotype gets a Wald F test. These
#' tests always use `gxe = "constant"`. To compare structures, look at the table `"models"`.
#'
#' `glance()` has a row for each trait, with:
#'
#' * the numbers of `plots`, `genotypes`, `environments` and `outliers`, and the `outlier_level`;
#' * the power (`lambda`) and `shift` of the Box-Cox transform;
#' * the `mean` in the trait's own units, and the residual coefficient of variation `cv` in percent;
#' * `sem`, the standard error of a typical genotype's mean, in the trait's own units. In the terms
#'   of [heritability()][heritability.pleioscan_trials] it is \eqn{\sqrt{V_{ge} / e + V_e / p}}. For
#'   a transformed trait, `cv` and `sem` hold only near the mean;
#' * `logLik`, without constants, the number of `iterations`, and whether the fit `converged`.
#'
#' `summary()` prints the main tables together.
#'
#' `trial_outliers()` lists the outliers. Each has its `row` in the data, its `value`, and the value
#' `expected` from the other plots. The `statistic` says how many standard errors apart those two
#' are, and the `p.value` is adjusted for the number of plots, by Bonferroni's method.
#'
#'
#' @param x,object,trials A fit from [fit_trials()].
#' @param type The table to give.
#' @param traits The traits to give; by default all.
#' @param ... Unused.
#' @param conf.int,conf.level Whether to add confidence intervals to `"fixed"`, which is then the
#'   default table, and their level.
#' @return A tibble; for `summary()`, a list of them.
#' @examples
#' set.seed(1)
#' plots <- simulate_study(accessions = 60, markers = 100)$plots
#' plots$dry_matter[5] <- 3.1
#' trials <- fit_trials(plots, "dry_matter", "germplasmName", "studyName")
#' summary(trials)
#' trial_outliers(trials)
#' @export
tidy.pleioscan_trials <- function(
  x,
  type = if (isTRUE(conf.int)) "fixed" else "variances",
  traits = NULL,
  ...,
  conf.int = FALSE, # nolint: object_name.
  conf.level = 0.95 # nolint: object_name.
) {
  x <- up_to_date(x)
  check_no_dots(...)
  type <- match_choice(
    type,
    c(
      "variances",
      "tests",
      "genotypes",
      "plots",
      "spatial",
      "dropped",
      "fixed",
      "variogram",
      names(gxe_tables)
    )
  )
  level <- interval_level(conf.int, conf.level, type, "fixed")
  x$fits <- chosen_fits(x, traits)
  switch(
    type,
    variances = tidy_variances(x),
    tests = test_genetic_terms(without_gxe(x)),
    genotypes = tidy_genotypes(x),
    plots = tidy_plots(x),
    spatial = tidy_spatial(x),
    fixed = with_t_intervals(tidy_fixed(x), level),
    variogram = tidy_variogram(x),
    dropped = x$dropped[is.null(traits) | x$dropped$trait %in% c(NA, traits), ],
    tidy_gxe(x, type)
  )
}

# The estimated parameters among `wanted`, in that order.
tidy_parameters <- function(trials, wanted) {
  parameters <- trials$design$parameters
  stack_traits(trials$fits, function(fit, trait) {
    rows <- wanted[!is.na(fit$parameters$value[wanted])]
    # Several trials may share one of the spare variances.
    own <- fit$own_residuals$groups
    own <- own[own %in% rows]
    rows <- rows[!rows %in% own]
    groups <- c(parameters$group[rows], names(own))
    rows <- c(rows, unname(own))
    list(
      term = parameters$term[rows],
      group = groups,
      estimate = fit$parameters$value[rows],
      std.error = sqrt(fit$parameters$error_variance[rows])
    )
  })
}

tidy_variances <- function(trials) {
  parameters <- trials$design$parameters
  variances <- which(parameters$variance)
  table <- tidy_parameters(trials, variances[order(parameters$term[variances] == "residual")])
  names(table) <- c("trait", "term", "group", "variance", "std.error")
  genetic <- table$term %in% genetic_terms
  table[genetic, 4:5] <- table[genetic, 4:5] / kinship_scale(trials$design)
  if (all(is.na(table$group))) {
    table$group <- NULL
  }
  table
}

tidy_spatial <- function(trials) {
  table <- tidy_parameters(trials, which(!trials$design$parameters$variance))
  along <- as.character(trials$columns$field)[match(table$term, c("row", "column"))]
  tibble::tibble(table["trait"], trial = table$group, along, table[c("estimate", "std.error")])
}

tidy_genotypes <- function(trials) {
  genotype <- trials$plots$genotype
  stack_traits(trials$fits, function(fit, trait) {
    plots <- tabulate(genotype[!is.na(fit$response)], nlevels(genotype))
    reliability <- genotype_reliability(fit, trials$design) %||% (NA_real_ * plots)
    table <- list(
      genotype = levels(genotype),
      plots = plots,
      blup = as.double(genotype_blups(fit, trials$design)),
      pev = (1 - reliability) * genetic_variance(fit, trials$design) * own_kinship(trials$design),
      reliability = reliability
    )
    lapply(table, `[`, known_genotypes(fit, trials$design))
  })
}

plot_labels <- function(trials, plots) {
  lapply(trials$plots, function(column) as.vector(column[plots]))
}

tidy_plots <- function(trials) {
  stack_traits(trials$fits, function(fit, trait) {
    outliers <- fit$outliers
    transformed <- suppressWarnings(to_transformed(fit$values, fit$transform))
    fitted <- fit$response - fit$residuals
    fitted[outliers$plot] <- suppressWarnings(to_transformed(outliers$expected, fit$transform))
    predicted <- replace(fit$response - fit$prediction_errors, outliers$plot, fitted[outliers$plot])
    table <- list(
      value = fit$values,
      transformed = transformed,
      fitted = fitted,
      residual = transformed - fitted,
      predicted = predicted,
      studentised = replace(deleted_residuals(fit), outliers$plot, outliers$statistic),
      leverage = fit$leverages,
      outlier = seq_along(fitted) %in% outliers$plot
    )
    measured <- which(!is.na(fit$values))
    c(plot_labels(trials, measured), lapply(table, `[`, measured))
  })
}

#' @rdname tidy.pleioscan_trials
#' @export
trial_outliers <- function(trials) {
  trials <- up_to_date(trials)
  check_trials(trials)
  trials$plots[c("field_row", "field_column")] <- NULL
  stack_traits(trials$fits, function(fit, trait) {
    plots <- fit$outliers$plot
    c(plot_labels(trials, plots), list(value = fit$values[plots]), fit$outliers[-1])
  })
}

#' @rdname tidy.pleioscan_trials
#' @export
glance.pleioscan_trials <- function(x, ...) {
  x <- up_to_date(x)
  check_no_dots(...)
  stack_traits(x$fits, function(fit, trait) {
    fitted <- !is.na(fit$response)
    distinct <- function(labels) sum(tabulate(labels[fitted]) > 0)
    units <- trial_scale(fit)
    parts <- variance_of_means(fit, x)
    list(
      plots = sum(fitted),
      genotypes = distinct(x$plots$genotype),
      environments = distinct(x$plots$environment),
      outliers = length(fit$outliers$plot),
      outlier_level = fit$level,
      lambda = fit$transform$lambda,
      shift = fit$transform$shift,
      mean = units$mean,
      cv = 100 * units$slope * sqrt(parts$residual) / abs(units$mean),
      sem = units$slope * sqrt(parts$error),
      logLik = fit$log_likelihood,
      iterations = fit$iterations,
      converged = fit$converged
    )
  })
}

# One tibble from `columns(fit, trait)` of each fit, led by the trait.
stack_traits <- function(fits, columns) {
  bind_tibbles(Map(
    function(fit, trait) {
      table <- columns(fit, trait)
      c(list(trait = rep(trait, length(table[[1]]))), table)
    },
    fits,
    names(fits)
  ))
}
