#' Phenotypes by genotype class
#'
#' Each analysed accession's value against its genotype, with a box for each class and a line
#' through the means. The values are those that the scan was given, not adjusted for covariates or
#' kinship, so the classes can differ by more or less than the scan's effect.
#'
#' Dosages are rounded to whole copies, and missing calls are left out. The first six loci are
#' drawn. Give the figure about 4 cm of height for each trait.
#'
#' @inheritParams plot_effect_heatmap
#' @return A ggplot. Its `data` has the `marker`, `trait`, `sample`, `copies` of the `alt` allele
#'   and `value` of each point. If there are no peaks, it says so.
#' @examples
#' set.seed(1)
#' study <- simulate_study(accessions = 200, markers = 1500)
#' scan <- gwas(cbind(carotenoids, dry_matter) ~ 1, study$values, study$genotypes, "germplasmName")
#' plot_genotype_classes(scan, study$truth$loci$marker[1:3])
#' @export
plot_genotype_classes <- function(scan, markers = NULL, traits = NULL) {
  loci <- chosen_loci(scan, markers, traits, 6)
  if (length(loci$markers) == 0) {
    return(empty_plot())
  }
  points <- class_points(loci)
  if (nrow(points) == 0) {
    return(empty_plot("These markers have no calls."))
  }
  cell <- interaction(points$class, points$trait, drop = TRUE)
  classes <- points[match(levels(cell), cell), c("marker", "trait", "class")]
  classes$value <- as.vector(tapply(points$value, cell, mean))
  classes$n <- tabulate(cell)
  blue <- plot_colours[["blue"]]
  ggplot2::ggplot(points, ggplot2::aes(.data$class, .data$value)) +
    ggplot2::geom_point(
      position = ggplot2::position_jitter(0.27, 0, seed = 1),
      colour = blue,
      shape = 16,
      size = 1,
      alpha = if (nrow(points) > 1000 * nrow(classes) / 3) 0.15 else 0.4
    ) +
    ggplot2::geom_boxplot(
      fill = NA,
      colour = "grey25",
      linewidth = 0.35,
      width = 0.65,
      outlier.shape = NA
    ) +
    class_means(classes) +
    ggplot2::facet_grid(
      trait ~ marker,
      scales = "free",
      switch = "y",
      labeller = ggplot2::labeller(
        trait = wrapped_strips(if (length(loci$scans) > 3) 16 else 22),
        marker = wrapped_strips(max(12, 70 %/% length(loci$markers)))
      )
    ) +
    ggplot2::scale_x_discrete(labels = function(class) sub("^[0-9]+ ", "", class)) +
    ggplot2::scale_y_continuous(expand = ggplot2::expansion(c(0.16, 0.05))) +
    ggplot2::labs(
      x = "Genotype, by copies of the alt allele",
      y = NULL,
      caption = caption_of(
        "Diamonds are means, and numbers count accessions. Values are not adjusted for structure.",
        loci$note
      )
    ) +
    theme_pleioscan() +
    ggplot2::theme(
      panel.grid.major.x = ggplot2::element_blank(),
      panel.spacing = ggplot2::unit(4, "mm"),
      strip.placement = "outside",
      strip.clip = "off",
      strip.text = ggplot2::element_text(hjust = 0.5),
      strip.text.y.left = ggplot2::element_text(angle = if (length(loci$scans) > 3) 0 else 90)
    )
}

class_points <- function(loci) {
  genotypes <- loci$scans[[1]]$genotypes[, loci$markers]
  dosages <- round(as.matrix(genotypes))
  tables <- lapply(names(loci$scans), function(trait) {
    scan <- loci$scans[[trait]]
    tibble::tibble(
      marker = rep(loci$markers, each = length(scan$samples)),
      trait = trait,
      sample = rep(scan$model$ids, length(loci$markers)),
      copies = as.vector(dosages[scan$samples, ]),
      value = rep(unname(scan$model$y[, trait[1]]), length(loci$markers))
    )
  })
  points <- do.call(rbind, tables)
  points <- points[!is.na(points$copies + points$value), ]
  points$marker <- factor(points$marker, loci$markers)
  points$trait <- in_order(points$trait)
  # The marker's number keeps its classes apart from the same letters at another marker.
  at <- as.integer(points$marker)
  class <- paste(at, genotype_names(points$copies, genotypes$map[at, ], genotypes$ploidy))
  points$class <- factor(class, unique(class[order(at, points$copies)]))
  points
}

# "AG" for a diploid whose alleles are single letters, and otherwise the number of copies.
genotype_names <- function(copies, map, ploidy) {
  spelt <- ploidy <= 2 & grepl("^[A-Za-z]$", map$ref) & grepl("^[A-Za-z]$", map$alt)
  letters <- paste0(strrep(map$ref, ploidy - copies), strrep(map$alt, copies))
  ifelse(spelt, letters, as.character(copies))
}

class_means <- function(classes) {
  colour <- plot_colours[["vermilion"]]
  several <- stats::ave(classes$n, classes$marker, classes$trait, FUN = length) > 1
  list(
    ggplot2::geom_line(ggplot2::aes(group = 1), classes[several, ], colour = colour),
    ggplot2::geom_point(data = classes, shape = 23, size = 2.3, fill = colour, colour = "white"),
    ggplot2::geom_text(
      ggplot2::aes(y = -Inf, label = .data$n),
      classes,
      vjust = -0.5,
      size = 2.7,
      colour = "grey35"
    )
  )
}
