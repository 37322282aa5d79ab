test_that("cells are effects in standard deviations, with stars, in map order", {
  study <- plotted()$study
  for (scan in plotted()[c("scan", "each")]) {
    plot <- plot_effect_heatmap(scan, study$truth$loci)
    cells <- plot$data[plot$data$trait == "dry_matter", ]
    effects <- tidy(scan, "effects")
    effects <- effects[effects$trait == "dry_matter" & effects$marker %in% cells$marker, ]
    expect_identical(as.character(cells$marker), effects$marker)
    expect_equal(cells$standardised, effects$estimate / stats::sd(study$values$dry_matter))
    expect_identical(endsWith(cells$label, "***"), effects$p.value <= 0.001)
    expect_setequal(geom_data(plot, "GeomText", "label")$label, plot$data$label)
  }
})
