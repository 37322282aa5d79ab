test_that("terms get their names, by an alternative ID too", {
  gff <- tab_file(gff_of(even_genes(2)))
  info <- data.frame(gene = c("g1", "g2"), go = c("GO:0000009", "GO:0000007"))
  expect_message(genes <- read_annotation(gff, info, tab_file(small_obo)), "lacks 1 GO term")
  expect_identical(tidy(genes, "go")$name, c("leaf: 5' {x}", NA))
  expect_identical(nrow(tidy(read_annotation(gff, obo = tab_file(small_obo)), "go")), 0L)
  expect_pleioscan_error(read_annotation(gff, info, gff), "file", "OBO")
})

test_that("ancestors are found along several paths, and a cycle ends", {
  parents <- list(a = c("b", "c"), b = "d", c = "d", d = "a")
  expect_identical(with_ancestors(c("a", "e"), parents), list(c("a", "b", "c", "d"), "e"))
  expect_identical(with_ancestors("a", NULL), list("a"))
})
