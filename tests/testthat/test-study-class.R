test_that("a saved study prints, and gives its tables and figures by name", {
  study <- readRDS(file.path(whole_study()$dir, "study.rds"))
  expect_output(print(study), "regions of the genome.*Tables: .*Report: ")
  expect_identical(tidy(study, "single_trait_scans"), tidy(study$scans))
  expect_s3_class(autoplot(study, "qq"), "ggplot")
  expect_pleioscan_error(tidy(study, "peak"), "argument", "peaks")
  expect_pleioscan_error(autoplot(study, "volcano"), "argument", "manhattan")
})
