simulated <- cached(function() {
  withr::with_seed(1, simulate_study(120, 240, chromosomes = 3, environments = 3))
})

# A small result of every class, named by that class without "pleioscan_".
results <- cached(function() {
  withr::local_seed(1)
  study <- simulated()
  geno <- study$genotypes
  traits <- c("carotenoids", "dry_matter")
  formula <- traits_formula(traits)
  wanted <- c(carotenoids = 1, dry_matter = 1)
  loci <- study$truth$loci$marker[1:2]
  photos <- simulate_root_photos(10, tempfile(), width = 200, height = 200, masks = FALSE)
  quietly({
    trials <- fit_trials(study$plots, traits, "germplasmName", "locationName")
    values <- genotype_values(trials)
    fit <- fit_traits(formula, values, "germplasmName", genotypes = geno)
    scan <- gwas(formula, values, geno, "germplasmName")
    peaks <- clump_peaks(scan, 0.01)
    crosses <- predict_crosses(fit, rownames(geno)[1:5])
    genes <- even_genes(6, go = c("GO:0000001", "GO:0000002", NA)[c(1, 1, 2, 2, 2, 3)])
    annotation <- read_annotation(tab_file(gff_of(genes)), genes[c("gene", "go")])
    list(
      genotypes = geno,
      ancestry = ancestry(geno, 2, starts = 1),
      annotation = annotation,
      compressed_kinship = compress_kinship(fit, 20),
      correlations = trait_correlations(fit),
      covariance_test = covariance_test(scan, loci),
      crosses = crosses,
      density = marker_density(geno),
      direction_test = direction_test(scan, loci),
      environments = gwas_environments(trials, "carotenoids", geno[, 1:40], kinship = scan$kinship),
      fine_map = fine_map(scan, loci[1]),
      fit = fit,
      fit_summary = summary(fit),
      go = go_summary(c("g1", "g2"), annotation),
      ld = ld_matrix(geno[, 1:6]),
      ld_blocks = ld_blocks(geno, 0.2),
      ld_decay = ld_decay(geno),
      necrosis = measure_necrosis(photos$file),
      original_units = original_units(peaks, trials),
      pca = genotype_pca(geno),
      peaks = peaks,
      plan = plan_crosses(crosses, 2),
      pleiotropy = classify_pleiotropy(scan, loci),
      scan = scan,
      scan_summary = summary(scan),
      scans = gwas_each(formula, values, geno, "germplasmName"),
      selected_loci = select_loci(scan, 1e-3, 2),
      selection = selection_index(fit, wanted),
      study = small_study(study$values, geno),
      tradeoffs = tradeoff_loci(scan, wanted, loci),
      trials = trials,
      trials_summary = summary(trials),
      validation = cross_validate(fit, folds = 2, repeats = 1),
      variance_explained = variance_explained(scan, loci)
    )
  })
})

summaries <- c("fit_summary", "scan_summary", "trials_summary")

# The generic gives something for the results that it `suits`, and refuses the others with advice.
expect_generic <- function(generic, suits, classes = names(results())) {
  for (class in classes) {
    answer <- tryCatch(quietly(match.fun(generic)(results()[[class]])), pleioscan_error = identity)
    label <- paste0(generic, "() of ", class)
    if (class %in% suits) {
      expect_true(length(answer) > 0 && !inherits(answer, "error"), label = label)
    } else {
      expect_true(inherits(answer, "pleioscan_error_argument"), label = label)
    }
  }
}

test_that("the results here are of every class that has a method", {
  first <- vapply(results(), function(x) class(x)[1], "", USE.NAMES = FALSE)
  expect_identical(sub("^pleioscan_", "", first), names(results()))
  registered <- getNamespaceInfo("pleioscan", "S3methods")[, 2]
  own <- grep("^pleioscan_", unlist(registered), value = TRUE)
  within_others <- c("pleioscan_labels", "pleioscan_marker_kinship")
  expect_identical(setdiff(own, c(unlist(lapply(results(), class)), within_others)), character())
})

test_that("every result prints, and is the same once it has been saved", {
  path <- withr::local_tempfile()
  for (class in names(results())) {
    result <- results()[[class]]
    printed <- capture_output_lines(shown <- withVisible(print(result)))
    expect_false(shown$visible, label = class)
    expect_gt(length(printed), 1, label = class)
    expect_false(any(grepl("^(\\$|attr\\()", printed)), label = class)
    saveRDS(result, path, compress = FALSE)
    expect_identical(capture_output_lines(print(readRDS(path))), printed, label = class)
    if (!class %in% c("genotypes", summaries)) {
      expect_identical(tidy(readRDS(path)), tidy(result), label = class)
    }
  }
})

test_that("tidy() gives a plain tibble, and as.data.frame() the same as a data frame", {
  matrices <- c("genotypes", "compressed_kinship")
  for (class in setdiff(names(results()), c("genotypes", summaries))) {
    table <- tidy(results()[[class]])
    expect_identical(class(table), c("tbl_df", "tbl", "data.frame"), label = class)
    expect_gt(nrow(table), 0, label = class)
    if (!class %in% matrices) {
      frame <- as.data.frame(results()[[class]])
      expect_identical(class(frame), "data.frame", label = class)
      expect_identical(c(frame), c(table), label = class)
    }
  }
  for (result in results()[matrices]) {
    expect_identical(as.matrix(as.data.frame(result)), as.matrix(result))
  }
  expect_generic("tidy", NULL, c("genotypes", summaries))
  expect_generic("as.data.frame", NULL, summaries)
})

test_that("plot() draws the ggplot of every result that has a picture", {
  withr::local_pdf(NULL)
  without <- c("genotypes", "covariance_test", "direction_test", "original_units", summaries)
  for (class in setdiff(names(results()), c(without, "annotation"))) {
    expect_s3_class(quietly(plot(results()[[class]])), "ggplot")
  }
  expect_generic("plot", NULL, without)
  expect_generic("autoplot", NULL, c(without, "annotation"))
})

test_that("summary() never lists the parts of a result", {
  for (class in setdiff(names(results()), summaries)) {
    expect_false(inherits(summary(results()[[class]]), "summaryDefault"), label = class)
  }
})

test_that("each generic of models answers where it has a meaning, and is refused elsewhere", {
  single <- c("fit", "scan", "environments", "trials")
  for (generic in c("glance", "augment", "fitted", "residuals", "confint")) {
    expect_generic(generic, c(single, "scans"))
  }
  expect_generic("coef", c(single, "scans", "fit_summary"))
  expect_generic("nobs", single)
  expect_generic("logLik", single)
  expect_generic("predict", c("fit", "scan", "environments", "scans"))
  expect_generic("vcov", "fit")
  expect_generic("anova", "trials")
  lists <- names(Filter(Negate(is.data.frame), results()))
  expect_generic("formula", c("fit", "scan", "scans"), lists)
  expect_generic("update", NULL, setdiff(names(results()), c(single, "scans")))
  for (model in results()[c(single, "scans")]) {
    expect_identical(update(model, threads = 1, evaluate = FALSE)$threads, 1)
  }
})

test_that("update() repeats the scans of each trait with another formula", {
  problem <- random_problem(1)
  scans <- quietly(gwas_each(cbind(y1, twice = 2 * y2) ~ 1, problem$data, problem$geno, "id"))
  expect_identical(deparse1(formula(scans)), "cbind(y1, twice = 2 * y2) ~ 1")
  direct <- quietly(gwas_each(cbind(y1, twice = 2 * y2) ~ age, problem$data, problem$geno, "id"))
  expect_identical(tidy(quietly(update(scans, . ~ . + age))), tidy(direct))
})

test_that("a refusal names the generic, the result and what to call", {
  expect_pleioscan_error(
    predict(results()$trials),
    "argument",
    "predict.*trial fit.*genotype_means"
  )
  expect_pleioscan_error(coef(results()$pca), "argument", "coef.*principal components.*tidy")
  expect_pleioscan_error(fitted(results()$peaks), "argument", "fitted.*use its columns")
})

test_that("the intervals of a fit are normal ones, and those of a plain trial are lm()'s", {
  fit <- results()$fit
  expect_equal(confint(fit, level = 0.999), stats::confint.default(fit, level = 0.999))
  expect_equal(confint(fit, 2), stats::confint.default(fit, 2))
  expect_pleioscan_error(confint(fit, "yield"), "unknown_name", "yield")
  expect_pleioscan_error(confint(fit, level = 95), "argument", "`level`")

  plots <- withr::with_seed(1, data.frame(line = rep(letters[1:5], 3), y = stats::rnorm(15)))
  trial <- quietly(fit_trials(plots, "y", "line", fixed = ~line, transform = "none"))
  expect_equal(confint(trial), confint(lm(y ~ line, plots)), tolerance = 1e-4)
  expect_identical(rownames(confint(results()$trials))[1], "carotenoids:(Intercept)")
})

test_that("without a kinship, the intervals and residuals of scans are lm()'s", {
  problem <- random_problem(1, missing = 0.1)
  scans <- quietly(gwas_each(cbind(y1, y2) ~ age, problem$data, problem$geno, "id", FALSE))
  data <- data.frame(problem$data, x = problem$dosages[, "m0009"], row.names = "id")
  for (trait in c("y1", "y2")) {
    plain <- lm(stats::reformulate("age", trait), data, na.action = stats::na.exclude)
    expect_equal(residuals(scans)[rownames(data), trait], residuals(plain))
    expect_equal(fitted(scans)[rownames(data), trait], fitted(plain))
    expected <- confint(update(plain, . ~ . + x), level = 0.9)["x", ]
    found <- confint(scans, "m0009", 0.9)[paste0("m0009:", trait), ]
    expect_equal(found, expected, tolerance = 1e-4)
    expect_identical(confint(scans[[trait]], 9, 0.9)["m0009", ], found)
  }
})

test_that("`geno`, as the first release named it, still gives the genotypes", {
  geno <- simulated()$genotypes[1:40, 1:80]
  others <- list(
    ancestry = list(k = 2, starts = 1),
    rename_samples = list(to = c(SIM0001 = "first")),
    write_genotypes = list(path = withr::local_tempfile(fileext = ".vcf"), overwrite = TRUE)
  )
  functions <- c(
    names(others),
    "effective_tests",
    "filter_markers",
    "filter_samples",
    "find_duplicates",
    "genotype_pca",
    "impute_genotypes",
    "kinship_matrix",
    "ld_blocks",
    "ld_decay",
    "ld_matrix",
    "ld_pairs",
    "marker_density",
    "marker_info",
    "prune_markers",
    "qc_record",
    "sample_info"
  )
  for (name in functions) {
    run <- function(...) withr::with_seed(1, quietly(do.call(name, c(others[[name]], list(...)))))
    expect_identical(run(geno = geno), run(genotypes = geno), label = name)
  }
})

test_that("asking for intervals alone gives the table that has them", {
  tables <- c(trials = "fixed", scan = "effects", scans = "effects", environments = "effects")
  for (name in names(tables)) {
    found <- tidy(results()[[name]], conf.int = TRUE)
    expect_identical(found, tidy(results()[[name]], tables[[name]], conf.int = TRUE))
    expect_true(all(c("conf.low", "conf.high") %in% names(found)))
  }
})
