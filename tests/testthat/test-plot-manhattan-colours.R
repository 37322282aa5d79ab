test_that("directions are those that were simulated", {
  loci <- plotted()$study$truth$loci
  markers <- loci$marker[match(c("major", "direct"), loci$kind)]
  colours <- function(...) {
    points <- plot_manhattan(..., colour = "direction", threshold = NULL)$data
    expect_identical(is.na(points$colour), points$p.value > 0.01)
    points$colour[match(markers, points$marker)]
  }
  expect_identical(colours(plotted()$scan), c("Opposite directions", "Same direction"))
  expect_identical(colours(plotted()$each$dry_matter), c("Lowers the trait", "Raises the trait"))
  expect_identical(colours(plotted()$scan, traits = "dry_matter")[1], "Lowers the trait")
})

test_that("the change in covariance is that between two separate fits", {
  study <- plotted()$study
  marker <- study$truth$loci$marker[1]
  chr <- study$truth$loci$chr[1]
  covariance <- function(term, kinship) {
    formula <- stats::as.formula(paste("cbind(carotenoids, dry_matter) ~", term))
    fit <- quietly(fit_traits(
      formula,
      study$values,
      "germplasmName",
      kinship,
      genotypes = study$genotypes
    ))
    genetic_covariance(fit)[1, 2]
  }
  for (loco in c(FALSE, TRUE)) {
    kinship <- kinship_matrix(study$genotypes[, !loco | marker_info(study$genotypes)$chr != chr])
    points <- plot_manhattan(plotted()$run(gwas, loco = loco), colour = "covariance")$data
    expected <- covariance(marker, kinship) - covariance(1, kinship)
    expect_within(points$colour[points$marker == marker], expected, 1e-3)
  }
})

test_that("colours that a scan cannot give are refused", {
  expect_pleioscan_error(plot_manhattan(plotted()$each, colour = "covariance"), "argument")
  held <- plotted()$run(gwas, variances = "null")
  expect_pleioscan_error(plot_manhattan(held, colour = "covariance"), "argument")
  expect_pleioscan_error(plot_manhattan(p_table(0.1), colour = "direction"), "argument")
})
