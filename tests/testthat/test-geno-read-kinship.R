test_that("the real kinships are read", {
  expect_equal(read_kinship(shared_file("cassava", "kinship.csv.gz")), cassava()$kinship)
  path <- shared_file("maize", "mdp_kinship.txt")
  expected <- as.matrix(utils::read.table(path, skip = 1, row.names = 1))
  colnames(expected) <- rownames(expected)
  expect_equal(read_kinship(path), expected)
})

test_that("names may be in a header, a column, both or neither, and may be numbers", {
  rows <- c("1;0,5;0", "0,5;1,25;-0,1", "0;-0,1;1")
  read <- function(lines, ...) read_kinship(local_file_of(lines), ...)
  for (names in list(c("a b", "007", "c"), c("4226", "2", "1"))) {
    expected <- matrix(c(1, 0.5, 0, 0.5, 1.25, -0.1, 0, -0.1, 1), 3, dimnames = list(names, names))
    header <- paste(names, collapse = ";")
    labelled <- paste(names, rows, sep = ";")
    forms <- list(
      c(header, rows), labelled, c(header, labelled), c(paste0(";", header), labelled),
      c("Kinship", "", paste0("id;", header), labelled), c("##Matrix_Type=IBS", "3", labelled)
    )
    for (form in forms) expect_identical(read(form), expected)
    expect_identical(read(rows, samples = names), expected)
  }
  expect_pleioscan_error(read(rows), "kinship", "samples")
  expect_pleioscan_error(read(rows, samples = "a"), "argument", "3 names")
})

test_that("a damaged kinship is refused", {
  lines <- c("id,a,b,c", "a,1,0,0", "b,0,1,0", "c,0,0,1")
  read <- function(lines) read_kinship(local_file_of(lines))
  expect_file_error(read(lines[-4]), "not square")
  expect_file_error(read(replace(lines, 4, "c,0,0")), "line 4: it has 3 values")
  expect_file_error(read(replace(lines, 3, "b,0,NA,0")), "line 3: \"NA\" is not a number")
  expect_pleioscan_error(read(replace(lines, 3, "b,0.5,1,0")), "kinship", "symmetric")
})
