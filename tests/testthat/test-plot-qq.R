test_that("points and band follow the order statistics of uniform p-values", {
  plot <- plot_qq(p_table(c(0.5, NA, 0.01, 0.9)), level = 0.9)
  expect_identical(plot$data$marker, c("m4", "m1", "m3"))
  expect_equal(plot$data$observed, -log10(c(0.9, 0.5, 0.01)))
  # The least of three is below q with probability 1 - (1 - q)^3.
  expect_equal(plot$data$expected, -log10(c(0.5^(1 / 3), 0.5, 1 - 0.5^(1 / 3))))
  band <- geom_data(plot, "GeomRibbon", c("ymin", "ymax"))
  expect_equal(c(max(band$ymin), max(band$ymax)), -log10(1 - c(0.05, 0.95)^(1 / 3)))
  expect_identical(plot$labels$subtitle, "Inflation factor 1.00")
})

test_that("each series has its own inflation factor", {
  each <- plotted()$each
  legend <- ggplot2::ggplot_build(plot_qq(each))$plot$scales$get_scales("colour")$get_labels()
  expect_identical(legend, sprintf("%s: inflation %.2f", names(each), glance(each)$inflation))
  expect_identical(nlevels(plot_qq(plotted()$scan, by_trait = TRUE)$data$track), 3L)
  many <- tibble::tibble(p_table(stats::ppoints(60)), trait = rep(letters[1:6], 10))
  expect_identical(nlevels(geom_data(plot_qq(many), "GeomPoint", "PANEL")[[1]]), 6L)
})

test_that("thinning keeps the tail and moves no point", {
  withr::local_seed(1)
  table <- p_table(stats::runif(3e4))
  all <- plot_qq(table, thin = FALSE)$data
  kept <- plot_qq(table)$data
  expect_lt(nrow(kept), 6000)
  expect_identical(utils::tail(kept, 2000), utils::tail(all, 2000))
  expect_identical(kept, all[match(kept$marker, all$marker), ])
  expect_lt(max(diff(c(0, kept$expected[kept$expected < 2]))), 0.02)
})

test_that("bad arguments are named", {
  expect_pleioscan_error(plot_qq(plotted()$scan, level = 95), "argument")
  expect_pleioscan_error(plot_qq(data.frame(p = 0.1)), "unknown_name")
  expect_pleioscan_error(plot_qq(p_table(NA_real_)), "empty")
})
