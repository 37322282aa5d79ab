test_that("Phytozome's genes are read, and joined to their annotation_info", {
  gff <- shared_file("annotation", "Test_v1.0.gene.gff3.gz")
  info <- shared_file("annotation", "Test_v1.0.annotation_info.txt.gz")
  genes <- quietly(read_annotation(gff, info, shared_file("annotation", "goslim_generic.obo")))
  plain <- utils::read.delim(gff, header = FALSE)
  plain <- plain[plain$V3 == "gene", ]
  expect_identical(genes$gene, sub(".*Name=", "", plain$V9))
  expect_equal(as.list(genes[2:5]), as.list(plain[c(1, 4, 5, 7)]), ignore_attr = TRUE)
  expect_identical(genes$description[1], "zinc ion binding;nucleic acid binding")
  expect_identical(genes$arabidopsis[1:3], c("AT2G01050.1", "AT2G01050.1", NA))

  table <- utils::read.delim(info, quote = "")
  terms <- strsplit(gsub("GO:GO:", "GO:", table$GO), ",")
  links <- tidy(genes, "go")
  expect_identical(
    sort(paste(links$gene, links$term)),
    sort(unique(paste(rep(table$locusName, lengths(terms)), unlist(terms))))
  )
  expect_identical(unique(links$name[links$term == "GO:0003677"]), "DNA binding")
  headless <- tab_file(readLines(info)[-1])
  expect_identical(tidy(read_annotation(gff, headless)), tidy(genes))
})

test_that("TAIR's genes and transposable element genes are read", {
  genes <- read_annotation(shared_file("annotation", "TAIR10_sample.gff"))
  expect_identical(c(table(genes$type)), c(gene = 8L, transposable_element_gene = 9L))
  expect_identical(genes$gene[1], "AT2G01008")
})

test_that("other dialects, escapes, line ends and compressions give the same genes", {
  lines <- c(
    "##gff-version 3", "1|.|chromosome|1|900|.|.|.|ID=1",
    "1|.|gene|10|20|.|-|.|ID=gene:A1;Name=PSY;description=a%2C b%3B 5%25 {x}", "###", "",
    "1|.|mRNA|10|20|.|-|.|ID=transcript:A1.1;Parent=gene:A1;Ontology_term=GO:0000001,SO:1",
    "2|.|gene|30|40|.|?|.|ID=gene-LOC2; Name=LOC2;",
    "2|.|mRNA|30|40|.|?|.|ID=rna-X;Parent=gene-LOC2;product=kinase",
    "2|.|mRNA|50|60|.|+|.|ID=alone", "##FASTA", ">1", "ACGT"
  )
  expected <- tibble::tibble(
    gene = c("A1", "LOC2", "alone"), chr = c("1", "2", "2"), start = c(10, 30, 50),
    end = c(20, 40, 60), strand = c("-", NA, "+"), type = c("gene", "gene", "mRNA"),
    symbol = c("PSY", NA, NA), description = c("a, b; 5% {x}", "kinase", NA),
    go = c("GO:0000001", NA, NA)
  )
  for (open in list(file, gzfile, bzfile, xzfile)) {
    expect_identical(tidy(read_annotation(tab_file(lines, open = open))), expected)
  }
  expect_identical(tidy(read_annotation(tab_file(lines, ending = "\r\n"))), expected)
})

test_that("a broken file is refused, with the line", {
  good <- "1|.|gene|10|20|.|-|.|ID=a"
  refused <- function(line, regexp) {
    expect_pleioscan_error(read_annotation(tab_file(good, line)), "file", regexp)
  }
  refused("1|.|exon|10", "line 2.*9 fields")
  refused("1|.|gene|ten|20|.|-|.|ID=b", "line 2.*not a position")
  refused("1|.|gene|30|20|.|-|.|ID=b", "starts after")
  refused("1|.|gene|10|20|.|-|.|gene_id \"b\";", "GTF")
  expect_pleioscan_error(read_annotation(tab_file("##gff-version 3")), "file", "no feature")
  expect_pleioscan_error(read_annotation(tempfile()), "file")
})
