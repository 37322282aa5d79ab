test_that("a table of genes and terms is read however it is laid out", {
  gff <- tab_file(gff_of(even_genes(3)), "Chr01|.|mRNA|1|2|.|+|.|ID=t3;Parent=g3")
  expected <- c("GO:0000001,GO:0000002", NA, "GO:0000002")
  layouts <- list(
    c("g1|GO:0000001", "g1|GO:0000002", "g3|GO:0000002", "g3|GO:0000002"),
    c("My terms", "", "gene,go", "\"G1\",\"GO:0000001,GO:0000002\"", "g2,", "t3,go:0000002"),
    c("GO:0000001;g1", "GO:0000002;g1", "GO:0000002;g3"),
    c("g1 GO:0000001(root) GO:0000002", "g3 GO:0000002")
  )
  for (lines in layouts) expect_identical(read_annotation(gff, tab_file(lines))$go, expected)
  expect_identical(read_annotation(gff, data.frame(paste0("g", 1:3), expected))$go, expected)
  expect_message(read_annotation(gff, tab_file(layouts[[1]], "g9|GO:0000001")), "1 gene.*g9")
  expect_pleioscan_error(read_annotation(gff, tab_file("h1|GO:0000001")), "no_common_genes")
  expect_pleioscan_error(read_annotation(gff, tab_file("g1|kinase")), "file", "no GO term")
})

test_that("a GAF gives terms, their branches and symbols, but not what it denies", {
  path <- shared_file("annotation", "truncated-pombase.gaf")
  gaf <- utils::read.delim(path, FALSE, comment.char = "!", quote = "", flush = TRUE)
  genes <- even_genes(length(unique(gaf$V2)))
  genes$gene <- unique(gaf$V2)
  gff <- tab_file(gff_of(genes))
  annotation <- read_annotation(gff, path)
  links <- tidy(annotation, "go")
  expect_setequal(paste(links$gene, links$term), paste(gaf$V2, gaf$V5))
  expect_identical(links$namespace[1], "cellular_component")
  expect_identical(annotation$symbol[1], "ypf1")

  denied <- "DB|x|s|NOT|GO:0000001|ref|IDA||P|name|SPAC977.10|protein|taxon:1|20200101|DB"
  by_synonym <- read_annotation(gff, tab_file(denied, sub("NOT.*0001", "|GO:0000002", denied)))
  expect_identical(by_synonym$go[1:2], c(NA, "GO:0000002"))
  expect_pleioscan_error(read_annotation(gff, tab_file(denied, "DB|x|s")), "file", "Line 2")
})
