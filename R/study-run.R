#' Run a whole study, from two files to a report
#'
#' Use this to go from your phenotypes and genotypes to a report in one call. It cleans the
#' genotypes, fits the field trials, scans the traits jointly and one by one, and follows up the
#' peaks. Each step is one of the package's other functions, and `vignette("pleioscan")` shows how
#' to take them yourself.
#'
#' @section If you have plots:
#' With several rows for a line, [fit_trials()] fits the trials, and each line gets a de-regressed
#' value and a weight for each trait. Unless you name the `environment`, it is taken from the
#' columns that are named like a location, a year or a season, or else from the trial. Columns named
#' like replicates and blocks become random terms. A message shows the model that is fitted.
#'
#' @section If you have one value for each line:
#' Then there is no trial model. The values are weighted by any columns named `weight_<trait>`, and
#' an `environment` becomes a covariate.
#'
#' A trait is transformed if it is clearly skewed. A value is left out if it lies far from all
#' others and looks like a mistake. That means that it is more than six standard deviations out, or
#' three times too large or too small, as when a decimal point has slipped. Other extreme values
#' stay, unless you give `outliers` a significance level such as 0.05. To use your values as they
#' are, set `transform = "none"` and `outliers = NULL`.
#'
#' @section Other models:
#' The options of [gwas()] apply to the joint scan and to the scans of single traits. Some later
#' steps cannot use all of them, and the report's Methods say what each step did:
#'
#' * **`coding`.** Peaks are found with the whole coding, and the table `effects` has all its terms.
#'   The report gives the effect of the first term, and says where another, such as dominance, is
#'   significant. A locus whose effect is mostly of that kind is not fine-mapped. Alleles, lines and
#'   crosses are always judged by additive effects. A marker in `condition_on` is adjusted for by
#'   its number of copies.
#' * **`loco`.** Markers are tested and fine-mapped without their own chromosome in the kinship.
#'   Heritabilities, predictions and the comparison of environments use the whole genome.
#' * **Several kinships.** All are in the scan's model. Heritabilities, genetic correlations and
#'   predictions are those of the first, so put the additive kinship first.
#' * **`genetic = "diagonal"`.** The genetic correlations are taken to be zero, so none is reported.
#'
#' `random` and `trial_kinship` belong to the trial model, and `kinship` to the scan. For a scan
#' with random terms of its own, call [gwas()] on the study's `values`.
#'
#' @section Resuming a long study:
#' Give a `checkpoint` folder, and the joint scan and the scans of single traits save their progress
#' there about once a minute. If the study is interrupted, repeat the same call. The scans carry on
#' where they stopped, the other steps are done again, and the unfinished study in `dir` is replaced
#' without `overwrite`. A checkpoint that was made with other data or another model is refused.
#'
#' @section Counting regions:
#' One gene can make several peaks, even on other chromosomes. To count it only once, the peaks of
#' [clump_peaks()] that pass the threshold are fitted together in one model. Those that still pass
#' are `significant`, up to 30 of them, and `p.conditional` is a peak's p-value in that model.
#'
#' A peak that loses a third of its -log10(p) when the stronger peaks are fitted is taken to be part
#' of one of them, even if it still passes. Such peaks are in the table `linked_peaks`, whose column
#' `signal` names the stronger peak.
#'
#' A gene with a large effect can still be counted twice if no marker follows it closely, because
#' two unrelated markers may each pick up a part of it. The report points out regions that lie near
#' each other.
#'
#' @section Environments:
#' For each trait that was measured in three or more environments, the report gives the genetic
#' correlations between the environments. They come from your `gxe` model, or from a flexible one if
#' `gxe` is `"constant"`. The report also says which loci act alike everywhere and which do not.
#'
#' To save time, loci are compared only in the largest environments. At most twelve are used, with
#' up to 2,000 values in all, where a value is one line in one environment. With ten traits, the
#' limit is about 900 values for each. If there are many markers, only the loci that the main scan
#' found are compared. The report says what was covered, and [gwas_environments()] can do the rest.
#'
#' @section Selecting lines:
#' If you say what you want of the traits, the best tenth of the genotyped lines is selected.
#'
#' With `directions`, the selection index is chosen to improve all the named traits as evenly as
#' possible: the trait that gains least, in standard deviations of its predicted values, gains as
#' much as it can. A selected line must also be at least average in each of those traits. If too few
#' lines are, that limit is lowered until a tenth of them meet it. If the traits work against each
#' other, so that they cannot all gain a tenth of a standard deviation, the report says so and
#' recommends no lines.
#'
#' With `gains` or `economic_weights` you set the balance yourself, and the report warns if a trait
#' then moves the wrong way. Their signs also decide which allele of a locus is the better one.
#'
#' The report says how far to trust the predictions, by hiding lines and predicting them from the
#' others with [cross_validate()]. The table `accuracy` has the result.
#'
#' @section Planning crosses:
#' Ten crosses are chosen, and no parent is used in more than two. The parents come from the
#' selected lines, though never from fewer than the best 20 or more than the best 100. Crosses are
#' ranked by their usefulness, which is the expected index of the best tenth of their progeny. The
#' progeny are doubled haploids if the lines are inbred, and otherwise F1 seedlings.
#'
#' If the lines are heterozygous and their [phase][haplotypes()] is not known, crosses are ranked by
#' their mean instead. For another plan, use [predict_crosses()] and [plan_crosses()] on the study's
#' `scan`.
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
#' The report and its figures are in the traits' own units, and so are the tables `effects`,
#' `pleiotropy`, `selection` and `crosses`. In the tables `values`, `scan_effects` and
#' `covariances`, a transformed trait stays on its transformed scale. Only a study of two traits has
#' `covariances`: it is the [scan's table][tidy.pleioscan_scan] of that name, for the known and
#' significant loci. Numbers are always written with a decimal point, even if R is set to show a
#' comma.
#'
#' In the CSV files, text that a spreadsheet would run as a formula, such as `=1+1`, gets a leading
#' apostrophe. `study.rds` has it unchanged.
#'
#' Nothing is written until the inputs have been checked and the trials fitted. If the scan then
#' fails, or anything is interrupted, what was finished is saved. If a later step or a figure
#' fails, the study goes on without it, and both a warning and the report tell you.
#'
#' With `overwrite = TRUE`, the earlier study is replaced only once the new one is finished. If the
#' new one stops early, it is saved in a temporary folder, and a message tells you where. Your own
#' files in `dir` are kept. Work in progress is in a hidden folder of `dir`, and if R is killed, the
#' next run removes that folder.
#'
#' @param phenotypes A file for [read_phenotypes()], or a data frame, of plots or of lines.
#' @param genotypes A file for [read_genotypes()], or genotypes.
#' @param traits The columns to analyse: up to 20, or up to 100 if `genetic` has factors.
#' @param genotype The column that names the lines, as the genotypes do.
#' @param environment The columns that together name the environment.
#' @param covariates Columns to adjust for. One that differs between the plots of a line goes into
#'   the trial model, and any other into the scan, with a slope for each trait.
#' @param condition_on Markers to adjust for, such as a known major gene. No filter removes
#'   them.
#' @param ... Must be empty: name the arguments that follow in full.
#' @param dir The folder to write to. It is made if need be.
#' @param annotation A GFF3 file, or genes from [read_annotation()], to list candidate genes.
#' @param directions The way that each trait should go, as `c(DM = 1, disease = -1)`, to rank
#'   alleles and lines. See "Selecting lines".
#' @param gains,economic_weights Two other ways to rank lines, as numbers named by trait. `gains`
#'   are the changes that you want, in each trait's own units, and `economic_weights` are what one
#'   unit of each trait is worth. They are the `gains` and `weights` of
#'   [selection_index()].
#' @param labels,units What to call the traits in the report and its figures, and their units, as
#'   `c(DM = "dry matter")` and `c(DM = "%")`. The CSV files keep the columns' names.
#' @param map The markers' positions, if the genotypes lack them: see [read_genotypes()].
#' @param maf,missing,dr2 The lowest minor allele frequency, the largest share of missing calls and
#'   the lowest imputation quality that a marker may have: see [filter_markers()]. `missing` applies
#'   to samples too.
#' @param fixed,random,transform,outliers,spatial,trial,by_environment,gxe,nugget The trial model,
#'   as in [fit_trials()].
#' @param trial_kinship The `kinship` of [fit_trials()]: `TRUE` for the same kinship as the scan's
#'   (the first, if there are several), or a matrix or a file. It changes the trials' variances,
#'   heritabilities and correlations between environments. The values that are scanned never borrow
#'   from relatives: see [genotype_values()].
#' @param components The number of principal components to add to the scan's covariates. The
#'   kinship alone usually suffices, and the report warns if it does not.
#' @param kinship The kinship of the scan, as in [gwas()]. By default it is computed from the
#'   markers. Give a matrix, a file for [read_kinship()], a named list of several, or `FALSE` for
#'   none.
#' @param weights The columns with the lines' weights, as in [gwas()]. If you have plots, the trials
#'   give the weights, and a line has the mean of those of its traits. To let each trait keep its
#'   own, write `list(DM = "weight_DM", TC = "weight_TC")` with your traits' names.
#' @param coding,loco,variances,min_carriers,genetic,residual The model and the test of the scan, as
#'   in [gwas()]. See "Other models".
#' @param shared,specific Covariates of the scan with one slope for all traits, as `~ age`, or for
#'   one trait only, as `list(DM = ~ age)`. They must be columns with one value for each line. A
#'   shared slope makes sense only for traits in the same units, so use `transform = "none"` with
#'   it.
#' @param checkpoint A folder in which the scans save their progress. See "Resuming a long study".
#' @param threshold,alpha How the significance threshold is found, and the chance of a false
#'   positive that it allows: see [significance_threshold()].
#' @param suggestive Peaks up to this p-value are followed up too, marked as not significant. The
#'   report lists them apart from its findings.
#' @param window How far from a peak to look for genes, in base pairs.
#' @param figures Whether to draw the figures, which take most of the time in a small study. With
#'   more than one thread, a second R process helps for a few seconds.
#' @param seed The seed for the random steps, such as cross-validation. By default one is drawn at
#'   random, so [set.seed()] also makes a study repeatable.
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
  threshold = "permutation",
  alpha = 0.05,
  suggestive = 1e-4,
  window = 1e5,
  figures = TRUE,
  seed = NULL,
  overwrite = FALSE,
  threads = NULL,
  gains = NULL,
  economic_weights = NULL,
  labels = NULL,
  units = NULL,
  coding = "additive",
  loco = FALSE,
  variances = "auto",
  min_carriers = 5,
  genetic = "unstructured",
  residual = NULL,
  shared = NULL,
  specific = NULL,
  checkpoint = NULL,
  trial = NULL,
  by_environment = "auto",
  gxe = "constant",
  nugget = FALSE,
  trial_kinship = FALSE
) {
  call <- rlang::current_env()
  check_no_dots(...)
  # The report and the files are read on other computers, so they do not follow this one's options.
  rlang::local_options(OutDec = ".", digits = 7, scipen = 0)
  for (arg in c("phenotypes", "genotypes", "traits", "genotype", "dir")) {
    if (rlang::is_missing(call[[arg]])) abort_pleioscan("{.arg {arg}} is needed.", "argument")
  }
  check_string(dir)
  check_flag(overwrite)
  settings <- checked_study_settings(
    call = call,
    as_utf8(list(
      traits = traits,
      genotype = genotype,
      environment = environment,
      covariates = covariates,
      condition_on = condition_on,
      directions = directions,
      gains = gains,
      economic_weights = economic_weights,
      labels = labels,
      units = units,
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
      threads = resolve_threads(threads),
      coding = coding,
      loco = loco,
      variances = variances,
      min_carriers = min_carriers,
      genetic = genetic,
      residual = residual,
      shared = shared,
      specific = specific,
      checkpoint = checkpoint,
      trial = trial,
      by_environment = by_environment,
      gxe = gxe,
      nugget = nugget,
      trial_kinship = if (rlang::is_bool(trial_kinship)) trial_kinship else "given"
    ))
  )
  check_kinship_settings(settings, kinship, call)
  overwrite <- overwrite || is_resumed(dir, settings$checkpoint)
  check_study_folder(dir, overwrite, call)
  sources <- list(
    phenotypes = phenotypes,
    genotypes = genotypes,
    map = map,
    annotation = annotation,
    kinship = kinship,
    trial_kinship = if (identical(settings$trial_kinship, "given")) trial_kinship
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
    version = saved_version("pleioscan_study")
  )
  study <- keeping_random_stream({
    set.seed(settings$seed)
    run_steps(study, read$value, dir, overwrite, call)
  })
  inform_pleioscan(c(v = "The report is at {.file {study$report}}."), "progress")
  invisible(study)
}
