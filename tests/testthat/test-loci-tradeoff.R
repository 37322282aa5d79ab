test_that("the locus that escapes the trade-off ranks first, whichever way the goals point", {
  problem <- two_loci()
  loci <- tradeoff_loci(two_loci_scan(), c(y1 = 1, y2 = 1), planted)
  expect_identical(paste(loci$marker, loci$verdict), c("m0150 favourable", "m0010 trade-off"))
  expect_identical(c(loci$allele[1], loci$improves[1]), c("T", "y1, y2"))

  loci <- tradeoff_loci(two_loci_scan(), c(y2 = "increase", y1 = "decrease"), planted)[1, ]
  expect_identical(c(loci$marker, loci$favoured, loci$allele), c("m0010", "ref", "A"))
  copies <- 2 - problem$dosages[, "m0010"]
  carriers <- tidy(loci, "carriers")
  expect_setequal(carriers$id, names(which(copies > 0)))
  expect_equal(carriers$copies, unname(copies[carriers$id]))
  expect_equal(c(loci$frequency, loci$carriers), c(mean(copies) / 2, sum(copies > 0)))
  expect_within(tidy(loci, "effects")$estimate, -dense_with("m0010")$coef[6:5], 1e-4)
})

test_that("the probability is that of the normal errors", {
  withr::local_seed(1)
  scan <- two_loci_scan()
  loci <- tradeoff_loci(scan, c(y1 = 1, y2 = -1), sprintf("m%04d", 21:26))
  limit <- 0.1 * apply(two_loci()$y, 2, sd, na.rm = TRUE)
  drawn <- function(marker, favoured) {
    errors <- matrix(tidy(scan, "covariances", marker)$effect_cov[c(1, 2, 2, 3)], 2)
    draws <- tidy(scan, "effects", marker)$estimate + t(chol(errors)) %*% matrix(rnorm(1e5), 2)
    gains <- draws * c(1, -1) * if (favoured == "alt") 1 else -1
    mean(colSums(gains > limit) > 0 & colSums(gains < -limit) == 0)
  }
  expect_within(loci$probability, mapply(drawn, loci$marker, loci$favoured), 0.015)
  expect_false(is.unsorted(-loci$probability))
  effects <- tidy(loci, "effects")
  expect_identical(effects$conf.low * effects$conf.high > 0, effects$p.value < 0.05)
})

test_that("bad directions are refused", {
  scan <- two_loci_scan()
  expect_pleioscan_error(tradeoff_loci(scan), "argument", "directions")
  expect_pleioscan_error(tradeoff_loci(scan, c(1, 1)), "argument", "named by trait")
  expect_pleioscan_error(tradeoff_loci(scan, c(y1 = 0)), "argument", "1 or -1")
  expect_pleioscan_error(tradeoff_loci(scan, c(y1 = "more")), "unknown_name", "more")
  expect_pleioscan_error(tradeoff_loci(scan, c(Y1 = 1)), "unknown_name", "Did you mean")
})
