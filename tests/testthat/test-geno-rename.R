laboratory_panel <- function() {
  as_genotypes(cbind(m1 = c("Mkumba:1" = 0, "IITA.TMS.IBA070337_A46078" = 1, "Mkumba:2" = 2)))
}

test_that("samples are renamed by a function, a table or a vector", {
  geno <- laboratory_panel()
  renamed <- function(to) rownames(quietly(rename_samples(geno, to)))
  expect_identical(renamed(toupper), toupper(rownames(geno)))
  expect_identical(renamed(c("a", "b", "c")), c("a", "b", "c"))
  expect_identical(renamed(c("Mkumba:2" = "b"))[-2], c("Mkumba:1", "b"))
  table <- data.frame(old = c(rev(rownames(geno)), "x", "x"), new = c(3, 2, 1e5, 4, 5))
  expect_identical(renamed(table), c("100000", "2", "3"))
})

test_that("renaming is recorded, and shared names and near misses are pointed out", {
  strip <- function(name) sub(":.*", "", name)
  expect_message(geno <- rename_samples(laboratory_panel(), strip), "now named \"Mkumba\"")
  expect_identical(qc_record(geno)$reason, c("was Mkumba:1", "was Mkumba:2"))
  to <- c("Mkumba:1" = "a", "IITA-TMS-IBA070337" = "b")
  quietly(expect_message(rename_samples(laboratory_panel(), to), "near miss"))
})

test_that("a look-up that is ambiguous or incomplete is refused", {
  rename <- function(to) quietly(rename_samples(laboratory_panel(), to))
  expect_pleioscan_error(rename(c("Mkumba:1" = "a", "Mkumba:1" = "b")), "duplicate")
  expect_pleioscan_error(rename(c(a = "Mkumba:1")), "no_common_samples")
  expect_pleioscan_error(rename(c("a", NA, "c")), "argument", "no name for")
  expect_pleioscan_error(rename("a"), "argument", "3 names")
  expect_pleioscan_error(rename(1:3), "argument")
})
