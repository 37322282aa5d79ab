test_that("the decay is drawn overall and by chromosome, with or without a curve", {
  withr::local_seed(1)
  dosages <- chained_dosages(100, 202)
  decay <- ld_decay(mapped(dosages, rep(1:3, c(100, 100, 2))), 40000)
  expect_equal(drawn(autoplot(decay))[[5]]$x, decay$distance / 1000)
  expect_identical(nlevels(drawn(autoplot(decay, "chromosomes"))[[2]]$PANEL), 3L)
  expect_identical(nrow(drawn(autoplot(ld_decay(mapped(dosages[, 1:2]))))[[3]]), 1L)
})
