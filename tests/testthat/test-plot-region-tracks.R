test_that("all genes of the region are drawn, and the nearest are named", {
  lead <- clump_peaks(plotted()$scan)[1, ]
  start <- lead$pos + 1e4 * (-150:150) - 1000
  genes <- data.frame(
    gene = paste0("gene_", -150:150),
    chr = paste0("Chr0", lead$chr),
    start,
    end = start + 2000
  )
  genes$symbol <- ifelse(genes$gene == "gene_0", "PSY2", NA)
  plot <- plot_region(plotted()$scan, lead, 1e6, genes, triangle = FALSE)
  shapes <- geom_data(plot, "GeomPolygon", c("x", "y", "group"))
  expect_length(unique(shapes$group), 201)
  expect_identical(range(shapes$x), lead$pos + c(-1e6, 1e6))
  expect_lt(max(shapes$y), 0)
  expect_true(all(c("PSY2", "gene_1", "gene_-1") %in% geom_data(plot, "GeomText", "label")$label))
  expect_match(plot_region(plotted()$scan, lead, 1e6, genes[1, ])$labels$caption, "No gene")
})

test_that("genes point along their strands", {
  genes <- tibble::tibble(start = 0, end = 10, y = 0, strand = c("+", "-", NA))
  expect_identical(matrix(gene_arrows(genes, 2, 1)$x, 6)[2:3, ], cbind(c(0, 8), c(2, 10), c(0, 10)))
})

test_that("the triangle holds the LD of every pair", {
  plot <- plot_region(plotted()$scan)
  markers <- plot$data$marker[order(plot$data$pos)]
  r2 <- stats::cor(as.matrix(plotted()$study$genotypes[, markers]))^2
  cells <- Find(function(layer) inherits(layer$geom, "GeomPolygon"), plot$layers)$data
  expect_within(cells$value[!duplicated(cells$cell)], r2[upper.tri(r2)], 1e-5)
})
