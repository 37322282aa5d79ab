# No marker fails, and none does better from other starting values.
expect_optima <- function(scan) {
  expect_false("not_converged" %in% tidy(scan)$status)
  for (share in c(0.05, 0.95)) {
    again <- record_field(scan_markers(scan, start_share = share), "deviance")
    expect_lt(max(record_field(scan, "deviance") - again, na.rm = TRUE), 2e-5)
  }
}

expect_caution <- function(traits, data, id, kinship, parameters) {
  quietly(expect_message(
    fit_traits(traits_formula(traits), data, id, kinship),
    paste("say little about the", parameters)
  ))
}

test_that("scans of many traits reach their optima, with a word of caution if lines are few", {
  five <- random_problem(1, samples = 88, traits = 5, missing = 0.1)
  expect_optima(scan_problem(five, "pc", variances = "per_marker"))
  ten <- random_problem(2, samples = 200, traits = 10, missing = 0.05, markers = 400)
  expect_optima(scan_problem(ten, geno = ten$geno[, 1:60], variances = "per_marker"))
  expect_caution(colnames(ten$y), ten$data, "id", ten$kinship, 110)
})

# A marker with the same dosages as an earlier one would only repeat its fit.
exact_cassava <- function(traits, rows = 378, markers = TRUE) {
  panel <- cassava()
  dosages <- as.matrix(panel$geno[panel$accessions$accession[seq_len(rows)], markers])
  distinct <- colnames(unique(dosages, MARGIN = 2))
  scan_cassava(traits, rows = rows, markers = distinct, variances = "per_marker")
}

test_that("whole scans of five and of ten cassava traits reach their optima", {
  five <- c("TCICHK", "DM", "HI", "RTWT", "CMD3S")
  expect_optima(exact_cassava(five))
  expect_optima(exact_cassava(five, rows = 90))
  expect_optima(exact_cassava(c(five, "TCHART", "SPRTPERC", "SHTWT", "RTNO", "VIGOR")))
})

test_that("nine traits on 250 accessions reach their optima, with a word of caution", {
  traits <- c("TCICHK", "DM", "HI", "RTWT", "CMD3S", "TCHART", "SPRTPERC", "CBB3S", "NOHAV")
  expect_optima(exact_cassava(traits, rows = 250, markers = seq(1, 6217, 8)))
  panel <- cassava()
  expect_caution(traits, panel$accessions[1:250, ], "accession", panel$kinship, 90)
})

test_that("scans of inbreds from two distant gene pools reach the best of several optima", {
  withr::local_seed(1)
  frequencies <- matrix(stats::rbeta(2 * 600, 0.3, 0.3), 2)[rep(1:2, each = 100), ]
  dosages <- 2 * (stats::runif(length(frequencies)) < frequencies)
  dimnames(dosages) <- list(paste0("s", 1:200), paste0("m", 1:600))
  geno <- quietly(as_genotypes(dosages))
  kinship <- kinship_matrix(geno)
  for (traits in c(3, 5)) {
    y <- trait_source(kinship, traits, 0.3)()
    scan <- scan_traits(y, geno, kinship, variances = "per_marker")
    expect_optima(scan)
    from_one_start <- function(share) {
      record_field(scan_markers(scan, start_share = share), "deviance")
    }
    losses <- sapply(c(0.05, 0.95), from_one_start) - record_field(scan, "deviance")
    expect_gt(max(losses, na.rm = TRUE), 0.1)
  }
})

test_that("a whole scan of eight rice traits reaches its optima", {
  rice <- rice_panel()
  traits <- names(rice$data)[c(1, 8, 9, 11, 12, 13, 18, 19)]
  formula <- traits_formula(traits)
  expect_optima(quietly(gwas(formula, rice$data, rice$geno, "id", variances = "per_marker")))
})

test_that("a trait that few lines have is fitted in few steps, and as the dense fit does it", {
  for (seed in 1:3) {
    problem <- random_problem(seed, samples = 120)
    problem$y[-seq(1, 120, 5), 2] <- NA
    problem$data$y2 <- problem$y[, 2]
    scan <- scan_problem(problem, geno = problem$geno[, 1:40])
    expect_optima(scan)
    expect_lt(mean(record_field(scan, "evaluations"), na.rm = TRUE), 12)
    best <- which.min(record_field(scan, "p.value"))
    x <- cbind(diag(2) %x% rep(1, 120), diag(2) %x% problem$dosages[, best])
    expected <- dense_wald(dense_reml(problem$y, x, problem$kinship), 2)
    expect_equal(record_field(scan, "statistic")[best], expected, tolerance = 1e-3)
  }
})

test_that("twenty traits are scanned, and more are refused", {
  problem <- random_problem(1, samples = 200, traits = 21, markers = 400)
  scan <- scan_problem(problem, geno = problem$geno[, 1:8], traits = colnames(problem$y)[-1])
  expect_identical(tidy(scan)$df, rep(20L, 8))
  expect_pleioscan_error(scan_problem(problem), "limit", "1 to 20 traits")
})

test_that("a scan gives the same tables in a new process, and in a fork", {
  skip_on_os("windows")
  scan <- scan_problem(random_problem(1))
  expected <- tidy(scan, "covariances")
  tables <- function(scan) pleioscan::tidy(scan, "covariances")
  expect_identical(callr::r(tables, list(scan)), expected)
  expect_identical(parallel::mclapply(list(scan, scan), tables, mc.cores = 2)[[2]], expected)
})

test_that("an interrupt ends a scan, and leaves the session usable", {
  skip_on_cran()
  skip_on_os("windows")
  problem <- random_problem(1, samples = 200, traits = 20, missing = 0.1, markers = 400)
  started <- withr::local_tempfile()
  process <- callr::r_bg(
    function(formula, problem, started) {
      dosages <- problem$dosages[, rep(1:400, 100)]
      colnames(dosages) <- seq_len(ncol(dosages))
      geno <- pleioscan::as_genotypes(dosages)
      file.create(started)
      scan <- function() {
        pleioscan::gwas(formula, problem$data, geno, "id", variances = "per_marker")
      }
      ended <- tryCatch(scan(), interrupt = class)
      list(ended, dim(pleioscan::kinship_matrix(geno)))
    },
    list(traits_formula(colnames(problem$y)), problem, started)
  )
  withr::defer(process$kill())
  while (process$is_alive() && !file.exists(started)) {
    Sys.sleep(0.05)
  }
  Sys.sleep(1.5)
  process$interrupt()
  # The scan would take many minutes, so this is no test of speed.
  process$wait(60000)
  expect_identical(process$get_result(), list(c("interrupt", "condition"), c(200L, 200L)))
})
