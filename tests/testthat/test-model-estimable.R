test_that("a trait that adds nothing is refused by name", {
  problem <- random_problem(1, traits = 4, missing = 0.1)
  refused <- function(y4, covariates = "1") {
    problem$data$y4 <- y4
    expect_pleioscan_error(fit_problem(problem, covariates), "trait")$traits
  }
  expect_identical(refused(0.1), "y4")
  expect_identical(refused(2 * problem$data$age, "age"), "y4")
  expect_identical(refused(3 - 1e6 * problem$data$y2), c("y2", "y4"))
  expect_identical(refused(problem$data$y1 + 2 * problem$data$y3), c("y1", "y3", "y4"))
})

test_that("aliased covariates are dropped and named", {
  problem <- random_problem(2)
  problem$data$near <- (problem$data$site == "south") + 1e-7 * problem$data$soil
  problem$data$place <- "here"
  expect_message(
    fit <- fit_traits(
      cbind(y1, y2) ~ near + site + place,
      problem$data,
      "id",
      problem$kinship,
      shared = ~ near + pc,
      specific = list(y1 = ~ pc + age, y2 = ~pc)
    ),
    "\"sitesouth\" and\\s+\"place\""
  ) |>
    quietly()
  expect_identical(dropped(fit)$name, c("sitesouth", "place", "near", "pc"))
  plain <- fit_problem(problem, c("site", "pc"), specific = list(y1 = ~age))
  expect_equal(genetic_covariance(fit), genetic_covariance(plain), tolerance = 1e-5)
})

test_that("too few samples are refused", {
  problem <- random_problem(1, traits = 3)
  expect_pleioscan_error(
    fit_problem(problem, c("age", "site"), data = problem$data[1:8, ]),
    "too_few",
    "8 samples"
  )
  problem$data$y2[-(1:2)] <- NA
  expect_pleioscan_error(fit_problem(problem), "too_few", "\"y2\"\\s+has\\s+2\\s+records")
})
