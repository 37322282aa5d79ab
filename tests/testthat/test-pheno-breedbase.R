# A download has three lines above its header, and each of these has the trait dry yield.
expect_breedbase_download <- function(path) {
  plots <- quietly(read_phenotypes(path))
  plain <- utils::read.csv(path, skip = 3, check.names = FALSE)
  full_names <- attr(plots, "full_names")
  expect_identical(full_names[["dry_yield"]], "dry yield|CO_334:0000014")
  expect_equal(unname(as.matrix(plots[names(full_names)])), unname(as.matrix(plain[full_names])))
  expect_identical(plots$germplasmDbId, as.character(plain$germplasmDbId))
}

test_that("Breedbase's files have short names, and their values", {
  expect_breedbase_download(local_file_of(c(
    '"Date of Download: 2024-03-01_10:00:00"',
    '"Search Parameters: Data Level:all  Trial List:11,12  Include Timestamp:0"',
    "",
    '"studyYear","germplasmDbId","dry yield|CO_334:0000014","vigour 1-7|CO_334:0000009","notes"',
    '"2023","501","12.5","3",""',
    '"2023","502","","7","late, wet"',
    '"2024","501","0","",""'
  )))
})

test_that("an upload sheet is read below its description, with or without time stamps", {
  sheet <- quietly(read_phenotypes(test_path("simulated-upload-sheet.xlsx")))
  expect_identical(sheet$accession_name, c("SIM001", "SIM002", "SIM001"))
  expect_identical(sheet$dry_matter_content, c(31.5, NA, 28))
  expect_identical(sheet$harvest_index, c(0.45, 0.6, 0.52))
})

test_that("a real download and a real upload sheet are read alike", {
  expect_breedbase_download(shared_file("breedbase", "phenotype.csv"))
  sheet <- shared_phenotypes("breedbase", "upload_phenotypin_spreadsheet.xlsx")
  expect_identical(sheet$harvest_index[1:3], c(0.8, 1.8, 2.8))
})

test_that("every repeated value is kept, with or without time stamps", {
  withr::local_seed(1)
  stamps <- c("", ",2024-03-01 10:00:00", ", 2024-03-01 10:00:00-0500", ",2024-03-01T10:00:00Z")
  header <- "germplasmName,plotNumber,dry matter|CO_334:0000092,height|CO_334:0000018"
  for (stamp in c(stamps, ",2024-03-01", ",")) {
    values <- replicate(2, lapply(c(2, sample(0:3, 5, TRUE)), function(n) sample(500, n) / 10))
    cells <- vapply(values, function(x) paste0(x, stamp, collapse = "|", recycle0 = TRUE), "")
    lines <- c(header, sprintf("g,%d,\"%s\",\"%s\"", 1:6, cells[1:6], cells[7:12]))
    plots <- phenotypes_of(lines)
    of_plots <- function(x) unname(split(x[!is.na(x)], factor(plots$plotNumber, 1:6)[!is.na(x)]))
    expect_identical(of_plots(plots$dry_matter), values[, 1])
    expect_identical(of_plots(plots$height), values[, 2])
    expect_match(said_of(lines), "recorded again.*as a Breedbase file")
  }
})

test_that("time stamps go from renamed traits too, and stay in columns of text", {
  lines <- c("germplasmName,dm", "a,\"30.5, 2024-03-01 10:00:00\"", "b,28")
  expect_identical(phenotypes_of(lines)$dm, c(30.5, 28))
  expect_identical(phenotypes_of(lines, text = "dm")$dm, c("30.5, 2024-03-01 10:00:00", "28"))
})
