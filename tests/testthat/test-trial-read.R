test_that("a file reads the same however it was saved", {
  lines <- c("accession,block,DM %", "0070,1,31.5", "C\u00f4te d'Ivoire,2,", "811,2,28.25")
  clean <- read_lines_as_phenotypes(lines)
  expect_identical(as.list(clean), list(
    accession = c("0070", "C\u00f4te d'Ivoire", "811"), block = c(1, 2, 2),
    `DM %` = c(31.5, NA, 28.25)
  ), ignore_attr = "full_names")
  saved <- list(
    chartr(",", "\t", lines), chartr(",.", ";,", lines), c("sep=;", chartr(",", ";", lines)),
    c("Harvest, 2024", "", lines), c("Trial:,A,", ",,", lines[1:2], ",,", "", lines[3:4]),
    paste0(lines, ",,"), paste0(",", lines), gsub(",", " , ", lines), c(lines[1:2], lines[-2]),
    paste0("\"", gsub(",", "\",\"", lines), "\""), c(paste0("\ufeff", lines[1]), lines[-1])
  )
  for (variant in saved) expect_identical(read_lines_as_phenotypes(variant), clean)
  expect_message(totalled <- read_lines_as_phenotypes(c(lines, "Total,5,59.75")), "summary")
  expect_identical(totalled, clean)
  for (end in c("\r\n", "\r")) expect_identical(read_lines_as_phenotypes(lines, end = end), clean)
})

test_that("what R writes comes back", {
  withr::local_seed(1)
  path <- withr::local_tempfile(fileext = ".csv.gz")
  pieces <- c("a", "b c", "\"", ",", ";", "\t", "\n", "'", "{x}", "=1+1", "007")
  for (case in 1:20) {
    table <- data.frame(
      genotype = replicate(8, paste0("G", paste(sample(pieces, 3), collapse = ""), "x")),
      yield = round(stats::rnorm(8, 10, 10), 2)
    )
    write <- sample(list(utils::write.csv, utils::write.csv2), 1)[[1]]
    write(table, gzfile(path), row.names = FALSE)
    expect_equal(as.data.frame(read_phenotypes(path)), table, ignore_attr = "full_names")
  }
})

test_that("stray text is reported with its row, and kept", {
  lines <- c("title", "gen,y", "a,1", "b,dead", "c,2", "d,3")
  expect_warning(plots <- read_lines_as_phenotypes(lines), "y has \"dead\" in row 4")
  expect_identical(plots$y, c("1", "dead", "2", "3"))
  expect_identical(read_lines_as_phenotypes(lines, na = "dead")$y, c(1, NA, 2, 3))
  expect_message(read_lines_as_phenotypes(sub("dead", "n/a", lines)), "\"n/a\" in row 4")
  coded <- sub("dead", "-999.0", lines)
  expect_warning(read_lines_as_phenotypes(coded), class = "pleioscan_warning_missing_code")
  expect_identical(read_lines_as_phenotypes(coded, na = -999)$y, c(1, NA, 2, 3))
})

test_that("a decimal mark in doubt is asked for", {
  lines <- c("gen\ty", "a\t1,250", "b\t980")
  expect_pleioscan_error(read_lines_as_phenotypes(lines), "file", "decimal")
  expect_identical(read_lines_as_phenotypes(lines, decimal = ".")$y, c(1250, 980))
  expect_identical(read_lines_as_phenotypes(lines, decimal = ",")$y, c(1.25, 980))
  expect_identical(read_lines_as_phenotypes(c(lines, "c\t1,000.5"))$y, c(1250, 980, 1000.5))
})

test_that("a damaged file is an error that names the place", {
  lines <- c("gen,x,y", "a,1,2", "b,3,4", "c,5,6")
  expect_pleioscan_error(read_lines_as_phenotypes(c(lines, "d,7")), "file", "Line 5")
  expect_pleioscan_error(read_lines_as_phenotypes(c(lines, "d,7,8,5")), "file", "Line 5")
  expect_pleioscan_error(read_lines_as_phenotypes(c(lines, "d,7,\"8")), "file", "line 5")
  expect_pleioscan_error(read_lines_as_phenotypes(lines[1]), "file", "no rows")
  expect_pleioscan_error(read_lines_as_phenotypes(""), "file", "empty")
  expect_pleioscan_error(read_phenotypes(tempfile()), "file", "no file")

  path <- withr::local_tempfile()
  writeBin(iconv("gen,y\nC\u00f4te,1\n", "UTF-8", "latin1", toRaw = TRUE)[[1]], path)
  expect_pleioscan_error(read_phenotypes(path), "file", "encoding")
  expect_identical(read_phenotypes(path, encoding = "windows-1252")$gen, "C\u00f4te")

  connection <- gzfile(path, "w")
  writeLines(c("y", 1:20000), connection)
  close(connection)
  writeBin(readBin(path, "raw", 20000), path)
  expect_pleioscan_error(read_phenotypes(path), "file")
})

test_that("Breedbase's files have short names, and their values", {
  path <- shared_file("breedbase", "phenotype.csv")
  plots <- read_phenotypes(path)
  plain <- utils::read.csv(path, skip = 3, check.names = FALSE)
  full_names <- attr(plots, "full_names")
  expect_identical(full_names[["dry_yield"]], "dry yield|CO_334:0000014")
  expect_equal(unname(as.matrix(plots[names(full_names)])), unname(as.matrix(plain[full_names])))
  expect_identical(plots$germplasmDbId, as.character(plain$germplasmDbId))

  sheet <- read_phenotypes(shared_file("breedbase", "upload_phenotypin_spreadsheet.xlsx"))
  expect_identical(sheet$harvest_index[1:3], c(0.8, 1.8, 2.8))
})

test_that("Field Book's records become a row for each plot", {
  plots <- read_phenotypes(shared_file("breedbase", "fieldbook_phenotype_file.csv"))
  expect_identical(nrow(plots), 15L)
  expect_identical(plots$dry_matter_content[5:7], c(25, NA, 52))
  expect_identical(plots$dry_yield[5:7], c(25, 0, 0))
})

test_that("a repeated observation is kept in a row of its own", {
  lines <- c("plot_id,trait,value,timestamp", "1,h,10,a", "1,w,3,b", "2,h,20,c", "1,h,12,d")
  expect_message(plots <- read_lines_as_phenotypes(lines), "again on the same plot in 1 row")
  expect_identical(average_records(plots, "plot_id")$h, c(11, 20))
})

test_that("TASSEL's files are read, with -999 as missing", {
  traits <- read_phenotypes(shared_file("maize", "mdp_traits.txt"))
  expect_identical(as.list(traits[1, ]), list(
    Taxa = "811", EarHT = 59.5, dpoll = NA_real_, EarDia = NA_real_
  ), ignore_attr = "full_names")
  phenotypes <- read_phenotypes(shared_file("maize", "mdp_phenotype.txt"))
  expect_identical(phenotypes$EarDia[1:2], c(NA, 37.897))
  structure <- read_phenotypes(shared_file("maize", "mdp_population_structure.txt"))
  expect_named(structure, c("Taxa", "Q1", "Q2", "Q3"))
  by_site <- c("<Trait> y  y", "<Header name=env> A B", "L1 1 -999", "L2 2 3")
  expect_identical(read_lines_as_phenotypes(by_site)$y_B, c(NA, 3))
})

test_that("a workbook's numbers, dates and sheets are read", {
  path <- readxl::readxl_example("datasets.xlsx")
  expect_message(read_phenotypes(path), "mtcars")
  expect_identical(read_phenotypes(path, sheet = "mtcars")$wt, mtcars$wt)
  expect_pleioscan_error(read_phenotypes(path, sheet = "plots"), "file")
  dates <- read_phenotypes(readxl::readxl_example("clippy.xls"), sheet = 2, text = "weight")
  expect_identical(dates$death[[2]], "2007-01-01")
})

test_that("a record without a trait is not lost in silence", {
  lines <- c("plot_id,trait,value", "1,h,10", "1,,7", "2,h,20")
  expect_warning(plots <- read_lines_as_phenotypes(lines), "no trait: 3")
  expect_identical(plots$h, c(10, 20))
})
