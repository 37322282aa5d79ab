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

test_that("samples that share a name have a bar each", {
  withr::local_seed(1)
  geno <- quietly(rename_samples(admixture(6, 100, 2)$geno, c("a", "a", "b", "c", "d", "e")))
  groups <- c(a = "east", b = "west", c = "west", d = "west", e = "west")
  plot <- autoplot(ancestry(geno, 2, starts = 1), groups = groups)
  expect_equal(as.vector(tapply(plot$data$proportion, plot$data$sample, sum)), rep(1, 6))
  expect_identical(as.vector(table(plot$data$group)), c(4L, 8L))
})
