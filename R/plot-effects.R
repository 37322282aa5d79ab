#' The effects of loci on two traits
#'
#' Use this to see which loci move two traits together and which trade one off against the other.
#' Each locus is a point, with its effect on one trait against that on the other, inside its
#' confidence ellipse. The ellipses lean because the errors of the two effects are correlated. Loci
#' in the shaded quarters move the traits in opposite directions, but are coloured as such only if
#' each effect has a p-value of 0.05 or less.
#'
#' For one trait, or for the scans of [gwas_each()], the effects are drawn with their intervals
#' instead. `autoplot()` draws the results of [clump_peaks()] and [select_loci()] in that way too.
#'
#' The intervals agree with the effects' p-values. The ellipses take the estimates as normal, which
#' makes them a little narrow in a small panel. Where the coding has several terms, the effects are
#' the additive ones.
#'
#' @param scan A scan from [gwas()] or [gwas_each()].
#' @param markers Names of markers, or a table with a `marker` column. By default, the peaks of
#'   [clump_peaks()].
#' @param traits The traits to show. Ellipses take the first two.
#' @param level The confidence level.
#' @param labels How many of the loci to name beside their ellipses.
#' @return A ggplot. If there are no peaks, it says so.
#' @seealso [plot_effect_heatmap()] for many traits.
#' @examples
#' set.seed(1)
#' study <- simulate_study(accessions = 200, markers = 1500)
#' scan <- gwas(cbind(carotenoids, dry_matter) ~ 1, study$values, study$genotypes, "germplasmName")
#' peaks <- clump_peaks(scan, p = 1e-3)
#' plot_effects(scan, peaks)
#' autoplot(peaks)
#' @export
plot_effects <- function(scan, markers = NULL, traits = NULL, level = 0.95, labels = 15) {
  check_number(level, 0, 0.9999)
  check_number(labels, 0, whole = TRUE)
  scan <- up_to_date(scan)
  loci <- chosen_loci(scan, markers, traits, Inf)
  if (length(loci$markers) == 0) {
    return(empty_plot())
  }
  if (length(loci$scans) == 1 || is_several(scan)) {
    return(effect_intervals(locus_effects(loci), level))
  }
  loci <- c(list(scans = loci$scans[1:2]), first_loci(loci$markers, 1000))
  covariances <- tidy(scan, "covariances", markers = loci$markers)
  correlations <- error_correlations(covariances, names(loci$scans))
  effect_ellipses(locus_effects(loci), correlations, level, labels, loci$note)
}

# `effects` has two traits, and `correlations` are those of the errors of each marker's effects.
effect_ellipses <- function(effects, correlations, level, labels, note = NULL) {
  points <- effect_pairs(effects, correlations)
  untested <- points$marker[is.na(points$x + points$y)]
  points <- points[!points$marker %in% untested, ]
  if (nrow(points) == 0) {
    return(untested_plot())
  }
  points$label <- ifelse(seq_len(nrow(points)) <= labels, points$marker, "")
  points$label <- shortened(points$label, 18)
  titles <- wrap_text(paste("Effect on", unique(effects$trait)), 42)
  ggplot2::ggplot(points, ggplot2::aes(.data$x, .data$y)) +
    effect_quarters() +
    ellipse_layers(points, level) +
    ggplot2::geom_point(ggplot2::aes(colour = .data$agreement), size = 2) +
    ringed_labels(points, 2) +
    ggplot2::scale_colour_manual(
      NULL,
      values = agreement_colours,
      breaks = names(agreement_colours),
      aesthetics = c("colour", "fill")
    ) +
    ggplot2::labs(
      x = titles[1],
      y = titles[2],
      caption = caption_of(
        sprintf(
          "Effects %s, with %s%% confidence ellipses.",
          effect_unit(effects$term[1]),
          format(100 * level)
        ),
        if (length(untested) > 0) paste0("Not tested: ", examples(untested, 3), "."),
        note,
        width = 75
      )
    ) +
    theme_pleioscan() +
    legend_on_top()
}

untested_plot <- function() {
  empty_plot("None of these markers was tested.")
}

effect_pairs <- function(effects, correlations) {
  effects <- split(effects, in_order(effects$trait))
  tibble::tibble(
    marker = effects[[1]]$marker,
    x = effects[[1]]$estimate,
    y = effects[[2]]$estimate,
    x_se = effects[[1]]$std.error,
    y_se = effects[[2]]$std.error,
    covariance = unname(correlations) * effects[[1]]$std.error * effects[[2]]$std.error,
    agreement = effect_agreement(effects[[1]], effects[[2]])
  )
}

# From a scan's table of `covariances`, a matrix for each marker: that of the errors of its effects.
effect_covariances <- function(covariances, traits) {
  covariances <- among_traits(covariances, traits)
  cells <- cbind(match(covariances$trait1, traits), match(covariances$trait2, traits))
  lapply(split(seq_len(nrow(cells)), in_order(covariances$marker)), function(own) {
    errors <- diag(length(traits))
    errors[rbind(cells[own, ], cells[own, 2:1])] <- covariances$effect_cov[own]
    errors
  })
}

# For each marker of such a table, the correlation of the errors of its effects on two `traits`.
error_correlations <- function(covariances, traits) {
  correlation <- function(errors) errors[1, 2] / sqrt(errors[1, 1] * errors[2, 2])
  vapply(effect_covariances(covariances, traits), correlation, 1)
}

effect_quarters <- function() {
  list(
    ggplot2::annotate(
      "rect",
      xmin = c(-Inf, 0),
      xmax = c(0, Inf),
      ymin = c(0, -Inf),
      ymax = c(Inf, 0),
      fill = plot_colours[["orange"]],
      alpha = 0.06
    ),
    ggplot2::geom_hline(yintercept = 0, colour = "grey45", linewidth = 0.35),
    ggplot2::geom_vline(xintercept = 0, colour = "grey45", linewidth = 0.35)
  )
}

# Two cosines whose phases differ by acos(r) trace the ellipse of the correlation r.
ellipse_layers <- function(points, level) {
  angle <- seq(0, 2 * pi, length.out = 61)
  outline <- points[rep(seq_len(nrow(points)), each = length(angle)), ]
  radius <- sqrt(stats::qchisq(level, 2))
  phase <- acos(pmin(1, pmax(-1, outline$covariance / (outline$x_se * outline$y_se))))
  outline$x <- outline$x + radius * outline$x_se * cos(angle)
  outline$y <- outline$y + radius * outline$y_se * cos(angle + phase)
  faint <- min(1, 8 / nrow(points))
  list(
    ggplot2::geom_polygon(
      ggplot2::aes(group = .data$marker, fill = .data$agreement),
      outline,
      alpha = max(0.01, 0.1 * faint),
      show.legend = FALSE
    ),
    ggplot2::geom_path(
      ggplot2::aes(group = .data$marker, colour = .data$agreement),
      outline,
      alpha = max(0.15, 0.8 * faint),
      linewidth = 0.3,
      show.legend = FALSE
    )
  )
}

effect_intervals <- function(effects, level) {
  if (nrow(effects) == 0) {
    return(empty_plot())
  }
  if (all(is.na(effects$estimate))) {
    return(untested_plot())
  }
  loci <- first_loci(effects$marker, 40)
  effects <- effects[effects$marker %in% loci$markers & effects$term == effects$term[1], ]
  effects <- with_intervals(effects[!startsWith(names(effects), "conf.")], level, FALSE)
  effects$low <- effects$conf.low
  effects$high <- effects$conf.high
  effects$panel <- effects$trait
  effects$sign <- interval_signs(effects$low, effects$high, names(sign_colours))
  caption <- c(paste0("Bars are ", format(100 * level), "% confidence intervals."), loci$note)
  locus_rows(effects, "estimate", paste("Effect", effect_unit(effects$term[1])), caption) +
    interval_layers(colour = .data$sign) +
    ggplot2::scale_colour_manual(NULL, values = sign_colours, breaks = names(sign_colours))
}

#' @rdname plot_effects
#' @param object,x The result of [clump_peaks()] or [select_loci()].
#' @param ... For `plot()`, the arguments of `autoplot()`.
#' @export
autoplot.pleioscan_peaks <- function(object, level = 0.95, ...) {
  check_no_dots(...)
  check_number(level, 0, 0.9999)
  effects <- tidy(object, "effects")
  effect_intervals(effects[order(match(effects$marker, object$marker)), ], level)
}

#' @rdname plot_effects
#' @export
autoplot.pleioscan_selected_loci <- autoplot.pleioscan_peaks

#' @rdname plot_effects
#' @export
plot.pleioscan_loci <- function(x, ...) draw_autoplot(x, ...)
