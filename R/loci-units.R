#' Effects in the traits' own units
#'
#' Takes effects back through the scaling and the Box-Cox transform of [fit_trials()]. A transformed
#' trait has no single effect in its own units, so this is the effect at the trait's mean: the
#' estimate times the slope of the inverse transform there. Tests are unchanged.
#'
#' @param x A scan from [gwas()] or [gwas_each()]; a result of [clump_peaks()], [select_loci()] or
#'   [tradeoff_loci()]; or a table with `trait`, `estimate` and `std.error`, such as
#'   `tidy(scan, "effects")`. The traits must have come from [genotype_values()] of `trials`.
#' @param trials The fit from [fit_trials()].
#' @param level The confidence level of the normal intervals.
#' @return The table of effects, with `estimate`, `std.error`, `conf.low` and `conf.high` in the
#'   traits' own units; the `trait_mean`; and the estimate as a `percent` of it. The conditional
#'   effects of [classify_pleiotropy()] are converted too.
#' @examples
#' set.seed(1)
#' study <- simulate_study(accessions = 150, markers = 600, environments = 3)
#' trials <- fit_trials(study$plots, "carotenoids", "germplasmName", "studyName")
#' scan <- gwas(carotenoids ~ 1, genotype_values(trials), study$genotypes, "germplasmName")
#' original_units(clump_peaks(scan), trials)
#' @export
original_units <- function(x, trials, level = 0.95) {
  check_trials(trials)
  check_number(level, 0, 1)
  is_scan <- inherits(x, c("pleioscan_scan", "pleioscan_scans"))
  if (is_scan || "effects" %in% names(attr(x, "tables"))) {
    x <- tidy(x, "effects")
  }
  check_table(x, "trait", c("estimate", "std.error"))
  if ("trait_mean" %in% names(x)) {
    abort_pleioscan("{.arg x} is already in the traits' own units.", "argument")
  }
  x <- plain_tibble(x)
  traits <- unique(as.character(x$trait))
  units <- lapply(trial_traits_of(traits, trials), trait_units, trials = trials)
  by_row <- function(name) unname(vapply(units, `[[`, 1, name))[match(x$trait, traits)]
  margin <- stats::qnorm((1 + level) / 2) * x$std.error
  x$conf.low <- x$estimate - margin
  x$conf.high <- x$estimate + margin
  conditional <- paste0("conditional_", c("estimate", "se", "low", "high"))
  effects <- intersect(c("estimate", "std.error", "conf.low", "conf.high", conditional), names(x))
  x[effects] <- lapply(x[effects], `*`, by_row("slope"))
  x$trait_mean <- by_row("mean")
  x$percent <- 100 * x$estimate / abs(x$trait_mean)
  new_loci_table(x, "original_units")
}

# The trait of `trials` behind each column of genotype_values(), which may be one environment's.
trial_traits_of <- function(columns, trials, call = caller_env()) {
  traits <- names(trials$fits)
  known <- c(traits, outer(traits, levels(trials$plots$environment), paste, sep = "_"))
  check_known(columns, known, "among the traits of `trials`", arg = "x", call = call)
  rep_len(traits, length(known))[match(columns, known)]
}
