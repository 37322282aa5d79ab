test_that("null traits fall below 0.001 as often as p.value says, and p.chisq's more often", {
  withr::local_seed(1)
  geno <- pruned_cassava()
  rates <- rbind(null_rates(geno, 150, 5, 0, 400)[1, ], null_rates(geno, 150, 2, 0.05, 400)[1, ])
  expect_within(rates$p.value, c(1, 1), 0.3)
  expect_true(all(rates$p.chisq > 1.5))
})
