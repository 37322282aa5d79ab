test_that("a study's figures are those that ggsave() makes, in a folder of any name", {
  for (threads in 1:2) {
    study <- small_study(
      traits = "dry_matter",
      dir = tempfile("50% done %d "),
      figures = TRUE,
      threads = threads
    )
    expect_length(study$failures, 0)
    figures <- study_figures(study)
    expect_identical(study$figures, names(figures))
    for (name in c("manhattan", "genotype_classes", "structure")) {
      figure <- figures[[name]]
      file <- withr::local_tempfile(fileext = ".png")
      ggplot2::ggsave(file, figure$draw(), width = figure$width, height = figure$height, dpi = 200)
      expect_identical(file_bytes(file.path(study$dir, figure_file(name))), file_bytes(file))
    }
  }
})

test_that("the second process paints a page as this one does", {
  folder <- withr::local_tempdir()
  page <- laid_out_page(study_figures(whole_study())$manhattan, folder)
  sent <- file.path(folder, 1)
  own <- painted_image(page, sent)

  start_painter(folder)
  send_page(page, sent)
  deadline <- Sys.time() + 120
  while (!file.exists(paste0(sent, ".png")) && Sys.time() < deadline) {
    Sys.sleep(0.05)
  }
  expect_identical(painted_image(page, sent), paste0(sent, ".png"))
  expect_identical(file_bytes(paste0(sent, ".png")), file_bytes(own))
})
