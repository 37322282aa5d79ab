test_that("samples are counted and listed when they are left out", {
  problem <- random_problem(1)
  data <- problem$data
  data$id[1] <- "S001"
  data[2, c("y1", "y2")] <- NA
  data$age[3] <- NA
  messages <- capture_messages(fit <- fit_traits(cbind(y1, y2) ~ age, data, "id", problem$kinship))
  expect_match(messages[1], "1 sample in `data` but not in the kinship.*\"S001\" and \"s001\"")
  expect_identical(dropped(fit)$name, c("S001", "s002", "s003", "s001"))
  expect_identical(
    dropped(fit)$reason,
    c("not in the kinship", "no value of any trait", "a missing covariate", "not in the data")
  )
  expect_equal(logLik(fit), logLik(fit_problem(problem, "age", data = data[-(1:3), ])))
})

test_that("ids that cannot be used are refused, with their rows", {
  problem <- random_problem(1)
  with_ids <- function(ids) scan_problem(problem, data = transform(problem$data, id = ids))
  expect_pleioscan_error(with_ids(paste0("x", 1:60)), "no_common_samples")
  expect_pleioscan_error(
    with_ids(replace(problem$data$id, 9, "s004")),
    "duplicate",
    "\"s004\" in\\s+rows\\s+4 and 9"
  )
  expect_pleioscan_error(with_ids(replace(problem$data$id, 9, NA)), "id", "row 9")
  rownames(problem$dosages)[2] <- "s001"
  expect_pleioscan_error(
    scan_problem(problem, geno = as_genotypes(problem$dosages)),
    "duplicate",
    "s001"
  )
})

test_that("an infinite covariate is refused, with its row", {
  problem <- random_problem(1)
  problem$data$age[7] <- Inf
  expect_pleioscan_error(fit_problem(problem, "age"), "covariate", "\"age\".*row 7")
})
