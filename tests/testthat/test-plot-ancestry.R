test_that("bars are sorted by population and purity, and errors are shown by k", {
  withr::local_seed(1)
  geno <- admixture(70, 300, 2)$geno
  fit <- ancestry(geno, 1:3, starts = 1)
  plot <- autoplot(fit)
  first <- unname(fit$proportions[levels(plot$data$sample), 1])
  expect_identical(first, c(rev(sort(first[first > 0.5])), sort(first[first < 0.5])))
  expect_identical(nrow(drawn(plot)[[1]]), 140L)
  groups <- data.frame(id = rownames(geno), origin = c("east", "west"))
  expect_identical(nlevels(drawn(autoplot(fit, groups = groups))[[1]]$PANEL), 2L)
  expect_identical(drawn(autoplot(fit, "errors"))[[2]]$y, tidy(fit, "errors")$error)
  expect_pleioscan_error(autoplot(ancestry(geno, 2), "errors"), "argument")
})
