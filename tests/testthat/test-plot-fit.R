test_that("a fit shows its heritabilities and correlations", {
  study <- plotted()$study
  model <- cbind(carotenoids, dry_matter) ~ 1
  fit <- quietly(fit_traits(model, study$values, "germplasmName", genotypes = study$genotypes))
  table <- heritability(fit)
  lines <- geom_data(autoplot(fit), "GeomLinerange", c("x", "xmin", "xmax"))
  expect_identical(lines$x, table$estimate)
  expect_within(lines$xmin, pmax(0, table$estimate - 1.96 * table$std.error), 1e-4)
  expect_lte(max(lines$xmax), 1)
  withr::local_pdf(NULL)
  expect_identical(plot(fit, "correlations")$data$estimate, trait_correlations(fit)$estimate)
  expect_pleioscan_error(autoplot(fit, kind = "x"), "argument")
})
