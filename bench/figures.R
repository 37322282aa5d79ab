# Figures of a million markers, from the scan to a saved file: the time, the size of the PDF, and
# how many of the markers with a p-value below 0.001 are drawn. The scan is of two traits on 200
# simulated accessions. The peer is the plain ggplot of all points that a user would write.

set.seed(1)
study <- simulate_study(accessions = 200, markers = 1e6, chromosomes = 18)
scan <- suppressMessages(
  gwas(cbind(carotenoids, dry_matter) ~ 1, study$values, study$genotypes, "germplasmName")
)
tests <- tidy(scan)
effects <- tidy(scan, "effects")
notable <- function(table) sum(table$p.value < 1e-3, na.rm = TRUE)

save_as <- function(plot, extension) {
  file <- tempfile(fileext = extension)
  on.exit(unlink(file))
  ggplot2::ggsave(file, plot, width = 9, height = 4, dpi = 150)
  file.size(file) / 1e6
}

figure_row <- function(figure, make, shown = notable(tests), times = 3) {
  megabytes <- NULL
  plot <- NULL
  pdf_seconds <- stats::median(replicate(times, {
    system.time(megabytes <<- save_as(plot <<- make(), ".pdf"))[["elapsed"]]
  }))
  data.frame(
    figure,
    pdf_seconds,
    png_seconds = seconds(save_as(make(), ".png"), times),
    pdf_megabytes = megabytes,
    points = nrow(plot$data),
    notable_markers = shown,
    notable_drawn = notable(plot$data)
  )
}

all_points <- function() {
  tested <- tests[!is.na(tests$p.value), ]
  ggplot2::ggplot(tested, ggplot2::aes(seq_along(.data$pos), -log10(.data$p.value))) +
    ggplot2::geom_point(shape = 16)
}

publish(
  "figures",
  rbind(
    figure_row("Manhattan", function() plot_manhattan(scan)),
    figure_row("Manhattan, by direction", function() plot_manhattan(scan, colour = "direction")),
    figure_row("Manhattan, by covariance", function() plot_manhattan(scan, colour = "covariance")),
    figure_row(
      "Manhattan, mirrored",
      function() plot_manhattan(scan, "mirrored"),
      notable(effects)
    ),
    figure_row(
      "Manhattan, stacked",
      function() plot_manhattan(scan, "stacked"),
      notable(tests) + notable(effects)
    ),
    figure_row("QQ", function() plot_qq(scan)),
    figure_row("Plain ggplot of all points", all_points, times = 1)
  )
)
