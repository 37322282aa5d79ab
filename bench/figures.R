# Figures of a million markers, from the scan to a saved PDF: the median time, the size, and
# how many of the markers with a p-value below 0.001 are drawn. The scan is of two traits on 200
# simulated accessions. Each time includes the threshold and the peaks. The aim is 3 s and 2 MB.

set.seed(1)
study <- simulate_study(accessions = 200, markers = 1e6, chromosomes = 18)
scan <- suppressMessages(
  gwas(cbind(carotenoids, dry_matter) ~ 1, study$values, study$genotypes, "germplasmName")
)
tests <- tidy(scan)
effects <- tidy(scan, "effects")
notable <- function(table) sum(table$p.value < 1e-3, na.rm = TRUE)

save_pdf <- function(plot) {
  file <- tempfile(fileext = ".pdf")
  on.exit(unlink(file))
  ggplot2::ggsave(file, plot, width = 9, height = 4)
  file.size(file) / 1e6
}

figure_row <- function(figure, make, shown = notable(tests), times = 3) {
  runs <- lapply(seq_len(times), function(run) {
    time <- system.time({
      plot <- make()
      megabytes <- save_pdf(plot)
    })
    data.frame(
      figure,
      seconds = time[["elapsed"]],
      megabytes,
      points = nrow(plot$data),
      notable_markers = shown,
      notable_drawn = notable(plot$data)
    )
  })
  runs <- do.call(rbind, runs)
  runs[order(runs$seconds)[ceiling(times / 2)], ]
}

figures <- rbind(
  figure_row("Manhattan", function() plot_manhattan(scan)),
  figure_row("Manhattan, by covariance", function() plot_manhattan(scan, colour = "covariance")),
  figure_row(
    "Manhattan, three stacked panels",
    function() plot_manhattan(scan, "stacked"),
    notable(tests) + notable(effects)
  ),
  figure_row("QQ", function() plot_qq(scan))
)
publish("figures", figures)
