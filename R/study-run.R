#' Run a whole study, from two files to a report
#'
#' Cleans the genotypes, fits the field trials, scans the traits jointly and one by one, and follows
#' up the peaks. It only chains the package's other functions: `vignette("pleioscan")` takes the
#' same steps by hand.
#'
#' @section The trial design:
#' With one row for each line there is no trial model. The values are scanned as they are, weighted
#' by any `weight_<trait>` columns, and an `environment` becomes a covariate.
#'
#' Otherwise [fit_trials()] gives de-regressed values and weights. Unless you name them, the
#' environment is taken from columns named as a location, a year or a season, or else as a trial,
#' and columns named as replicates and blocks are random. The model is shown as it is fitted.
#'
#' @section What is written:
#' | in `dir` | holds |
#' |---|---|
#' | `report.html` | findings, figures, tables, what was left out and methods, in one file |
#' | `tables/` | every table, as CSV |
#' | `figures/` | every figure, as PNG |
#' | `study.rds` | the result, for [readRDS()] |
#' | `record.json` | the settings, versions, seed and input checksums |
#'
#' In the CSV files, text that a spreadsheet would run as a formula, such as `=1+1`, gets a leading
#' apostrophe. `study.rds` has it unchanged.
#'
#' Nothing is written or replaced until the inputs have been checked and the trials fitted. If the
#' scan then fails, or anything is interrupted, what was finished is saved. If a step after the
#' peaks or a figure fails, the rest goes on, with a warning that the report repeats.
#'
#' @param phenotypes A file for [read_phenotypes()], or a data frame, of plots or of lines.
#' @param genotypes A file for [read_genotypes()], or genotypes.
#' @param traits The columns to analyse: 1 to 20.
#' @param genotype The column that names the lines, as the genotypes do.
#' @param environment The columns that together name the environment.
#' @param covariates Columns to adjust for. One that differs between the plots of a line goes into
#'   the trial model, and any other into the scan, with a slope for each trait.
#' @param condition_on Markers to adjust for, such as a known major gene. They pass every filter.
#' @param ... Must be empty: name the arguments that follow in full.
#' @param dir The folder to write to. It is made if need be.
#' @param annotation A GFF3 file, or genes from [read_annotation()], to list candidate genes.
#' @param directions The way to select each trait, as `c(DM = 1, disease = -1)`, to rank alleles
#'   and lines. The index weighs the named traits equally, each in standard deviations of its
#'   predicted values, and the best tenth of the lines is selected.
#' @param map The markers' positions, if the genotypes lack them: see [read_genotypes()].
#' @param maf,missing,dr2 The limits of [filter_markers()]. `missing` applies to samples too.
#' @param fixed,random,transform,outliers,spatial As in [fit_trials()].
#' @param components The number of principal components to add to the scan's covariates. The
#'   kinship alone usually suffices, and the report warns if it does not.
#' @param kinship As in [gwas()], or a file for [read_kinship()].
#' @param weights As in [gwas()], for phenotypes with one row for each line.
#' @param threshold,alpha The method and the error rate of [significance_threshold()].
#' @param suggestive Peaks up to this p-value are followed up too, marked as not significant.
#' @param window How far from a peak to look for genes, in base pairs.
#' @param figures Whether to draw the figures, which take most of the time in a small study.
#' @param seed The seed of whatever is random. By default it is drawn, so it follows [set.seed()].
#' @param overwrite Whether to replace an earlier study in `dir`. Other files there are kept.
#' @inheritParams kinship_matrix
#' @return A study, invisibly: a list with the `trials` (if any), the lines' `values`, the `pca`,
#'   the joint `scan`, the single-trait `scans`, the `threshold`, the `peaks`, all `tables`, and the
#'   path of the `report`. See [tidy.pleioscan_study()].
#' @examples
#' set.seed(1)
#' simulated <- simulate_study(accessions = 120, markers = 400, environments = 2)
#' \donttest{
#' study <- run_study(simulated$plots, simulated$genotypes,
#'   traits = c("carotenoids", "dry_matter"), genotype = "germplasmName", dir = tempfile()
#' )
#' study
#' if (interactive()) browseURL(study$report)
#' }
#' @export
run_study <- function(
  phenotypes,
  genotypes,
  traits,
  genotype,
  environment = NULL,
  covariates = NULL,
  condition_on = NULL,
  ...,
  dir,
  annotation = NULL,
  directions = NULL,
  map = NULL,
  maf = 0.05,
  missing = 0.3,
  dr2 = NULL,
  fixed = NULL,
  random = NULL,
  transform = "auto",
  outliers = "auto",
  spatial = FALSE,
  components = 0,
  kinship = NULL,
  weights = NULL,
  threshold = "simplem",
  alpha = 0.05,
  suggestive = 1e-4,
  window = 1e5,
  figures = TRUE,
  seed = NULL,
  overwrite = FALSE,
  threads = NULL
) {
  call <- rlang::current_env()
  check_no_dots(...)
  for (arg in c("phenotypes", "genotypes", "traits", "genotype", "dir")) {
    if (rlang::is_missing(call[[arg]])) abort_pleioscan("{.arg {arg}} is needed.", "argument")
  }
  check_string(dir)
  check_flag(overwrite)
  settings <- checked_study_settings(
    call = call,
    list(
      traits = traits,
      genotype = genotype,
      environment = environment,
      covariates = covariates,
      condition_on = condition_on,
      directions = directions,
      maf = maf,
      missing = missing,
      dr2 = dr2,
      fixed = fixed,
      random = random,
      transform = transform,
      outliers = outliers,
      spatial = spatial,
      components = components,
      weights = weights,
      figures = figures,
      threshold = threshold,
      alpha = alpha,
      suggestive = suggestive,
      window = window,
      seed = seed %||% sample.int(1e8, 1),
      threads = resolve_threads(threads)
    )
  )
  if (isFALSE(kinship) && !is.null(directions)) {
    abort_pleioscan("Ranking lines by {.arg directions} needs a {.arg kinship}.", "argument")
  }
  check_study_folder(dir, overwrite, call)
  sources <- list(
    phenotypes = phenotypes,
    genotypes = genotypes,
    map = map,
    annotation = annotation,
    kinship = kinship
  )

  announce_step("Reading and checking the inputs")
  started <- Sys.time()
  read <- with_notes(read_study_inputs(sources, settings, call))
  study <- list(
    settings = settings,
    started = started,
    inputs = input_checksums(sources, call),
    notes = read$notes,
    failures = list(),
    tables = list(),
    version = 1L
  )
  study <- keeping_random_stream({
    set.seed(settings$seed)
    run_steps(study, read$value, dir)
  })
  inform_pleioscan(c(v = "The report is at {.file {study$report}}."), "progress")
  invisible(study)
}

checked_study_settings <- function(settings, call) {
  check <- function(checker, arg, ...) {
    if (!is.null(settings[[arg]])) checker(settings[[arg]], ..., arg = arg, call = call)
  }
  check_string(settings$genotype, "genotype", call)
  check_strings(settings$traits, "traits", call)
  if (!length(settings$traits) %in% seq_len(max_traits)) {
    abort_argument(settings$traits, paste("1 to", max_traits, "columns"), "traits", call)
  }
  for (arg in c("environment", "covariates", "condition_on")) {
    check(check_strings, arg)
  }
  check(check_number, "dr2", 0, 1)
  check_number(settings$missing, 0, 1, arg = "missing", call = call)
  check_flag(settings$figures, "figures", call)
  for (arg in c("fixed", "random")) {
    if (!is.null(settings[[arg]]) && !rlang::is_formula(settings[[arg]], lhs = FALSE)) {
      abort_argument(settings[[arg]], "a one-sided formula, such as ~ block", arg, call)
    }
  }
  check_number(settings$maf, 0, 0.5, arg = "maf", call = call)
  check_number(settings$alpha, 1e-12, 1, arg = "alpha", call = call)
  check_number(settings$suggestive, 0, 1, arg = "suggestive", call = call)
  check_number(settings$window, 0, arg = "window", call = call)
  check_number(settings$components, 0, 100, whole = TRUE, arg = "components", call = call)
  check_number(settings$seed, -2^31 + 1, 2^31 - 1, whole = TRUE, arg = "seed", call = call)
  match_choice(settings$threshold, names(threshold_rules), "threshold", call)
  if (settings$threshold == "permutation") {
    check_number(settings$alpha, 1 / study_permutations, 1, arg = "alpha", call = call)
  }
  settings$traits <- unname(settings$traits)
  if (!is.null(settings$directions)) {
    settings$directions <- desired_signs(settings$directions, settings$traits, call)
  }
  settings
}
