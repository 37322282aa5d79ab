test_that("traits and covariates may have any name, and be expressions", {
  problem <- random_problem(1)
  data <- problem$data
  names(data)[match(c("y1", "age"), names(data))] <- c("DM % {x}", "=1+1")
  degree <- 2
  fit <- quietly(fit_traits(
    cbind(`DM % {x}`, twice = 2 * y2) ~ `=1+1` + poly(pc, degree),
    data,
    "id",
    problem$kinship
  ))
  plain <- fit_problem(problem, c("age", "pc", "I(pc^2)"))
  expect_identical(rownames(genetic_covariance(fit)), c("DM % {x}", "twice"))
  expect_equal(coef(fit)[["twice:=1+1"]], 2 * coef(plain)[["y2:age"]], tolerance = 1e-5)
})

test_that("a trait that is not numbers is refused, with the text and its rows", {
  problem <- random_problem(1)
  with_trait <- function(values) fit_problem(problem, data = transform(problem$data, y2 = values))
  expect_pleioscan_error(
    with_trait(replace(problem$data$y2, 5, "n.d. 5%")),
    "trait",
    "\"n.d. 5%\" in row 5"
  )
  expect_pleioscan_error(with_trait(factor(1:60)), "trait", "factor")
  expect_pleioscan_error(with_trait(replace(problem$data$y2, 3:4, Inf)), "trait", "rows 3 and 4")
  expect_pleioscan_error(with_trait(replace(problem$data$y2, 8, -999)), "trait", "-999 in row 8")
})

test_that("a formula that cannot mean what it says is refused", {
  problem <- random_problem(1)
  fit <- function(formula, ...) {
    quietly(fit_traits(formula, problem$data, "id", problem$kinship, ...))
  }
  expect_pleioscan_error(fit(~age), "argument", "formula such as")
  expect_pleioscan_error(fit(y1 ~ (1 | site)), "formula", "no random term")
  expect_pleioscan_error(fit(y1 ~ 0 + age), "formula", "intercept")
  expect_pleioscan_error(fit(y1 ~ Age), "unknown_name", "Did you mean \"age\"")
  expect_pleioscan_error(fit(y9 ~ age), "unknown_name", "y9")
  expect_pleioscan_error(fit(cbind(y1, y1) ~ 1), "trait", "twice")
  expect_pleioscan_error(fit(y1 ~ 1, specific = list(y2 = ~age)), "unknown_name", "traits")
  expect_pleioscan_error(fit(y1 ~ 1, specific = ~age), "argument", "named list")
})

test_that("a part of a formula that fails is named, and so is a table without rows", {
  problem <- random_problem(1)
  expect_pleioscan_error(fit_problem(problem, "log(id)"), "formula", "`log\\(id\\)`")
  expect_pleioscan_error(
    fit_traits(sqrt(id) ~ 1, problem$data, "id", problem$kinship),
    "formula",
    "`sqrt\\(id\\)`"
  )
  expect_pleioscan_error(fit_problem(problem, data = problem$data[0, ]), "trait", "no value")
})
