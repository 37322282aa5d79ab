# The figures of a study. Their files are named by role, never by a user's text.

study_figures <- function(study) {
  scanned <- !is.null(study[["threshold"]])
  figures <- c(
    if (scanned) c(scan_figures(study), locus_figures(study), selection_figures(study)),
    accuracy_figures(study),
    crosses_figures(study),
    environment_figures(study),
    data_figures(study)
  )
  Filter(Negate(is.null), figures)
}

# `plot` is evaluated only when it is drawn. Sizes are in inches.
study_figure <- function(title, about, plot, width = 7, height = 4.5, when = TRUE) {
  if (when) {
    list(title = title, about = about, draw = function() plot, width = width, height = height)
  }
}

# A height with room for so many rows.
height_for <- function(rows, each = 0.3) {
  1.8 + each * rows
}

scan_figures <- function(study) {
  peaks <- study$tables$peaks
  labels <- utils::head(peaks$marker[peaks$significant], 8)
  list(
    manhattan = study_figure(
      "Where the regions lie",
      "Each point is a marker. The higher it stands, the stronger the evidence; above the line it is
       significant. Neighbours rise together, so each separate region is named only once.",
      plot_manhattan(study$scan, threshold = study$threshold, labels = labels),
      width = 9,
      height = 3.5
    ),
    manhattan_by_trait = study_figure(
      "One trait at a time",
      "The same markers, with each trait scanned alone. Every further scan adds to the risk of a
       false peak, so the findings rest on the joint scan above.",
      plot_single_traits(study),
      width = 9,
      height = height_for(length(study$traits), 1.3),
      when = !is.null(study[["scans"]])
    ),
    qq = study_figure(
      "Can the p-values be trusted?",
      if (study$scan$settings$loco) {
        "Each marker's own chromosome was left out of the kinship, so the many small genes of that
         chromosome lift the points above the diagonal. That alone does not mean false peaks."
      } else {
        "Most markers have no effect and should follow the diagonal. Real loci lift its right end.
         If the points leave it from the start, some peaks may be false."
      },
      plot_qq(study$scan),
      width = 5,
      height = 5
    )
  )
}

plot_single_traits <- function(study) {
  titles <- trait_labels(study, names(study$scans))
  plot_manhattan(
    stats::setNames(study$scans, titles),
    "stacked",
    threshold = stats::setNames(study$single_trait_thresholds, titles),
    labels = 0
  )
}

locus_figures <- function(study) {
  loci <- clear_loci(study)
  markers <- utils::head(loci$marker, 15)
  if (length(markers) == 0) {
    return(NULL)
  }
  traits <- length(study$traits)
  shown <- function(table) with_labels(table[table$marker %in% markers, ], study)
  clear <- loci[loci$evidence == "significant" & !is.na(loci$pos), ]
  regions <- lapply(seq_len(min(3, nrow(clear))), function(row) region_figure(clear[row, ], study))
  c(
    list(
      effects = study_figure(
        "What each locus does",
        paste0(
          "The effect ",
          study_effect_unit(study),
          ", and how uncertain it is. The table of loci says which allele that is."
        ),
        plot_study_effects(study, markers),
        width = if (traits > 2) 8 else 7,
        height = if (traits == 2) 5 else ceiling(traits / 5) * height_for(length(markers))
      ),
      genotype_classes = study_figure(
        "The lines, by the alleles that they carry",
        "Each point is a line, at the strongest loci. What its relatives and any covariates account
         for has been taken out, so the step from one class to the next is the effect that was
         tested.",
        class_boxes(
          chosen_loci(study$scan, utils::head(markers, 3), utils::head(study$traits, 4), 3),
          trait_scales(study)
        ),
        width = 3.5 + 1.5 * min(3, length(markers)),
        height = height_for(min(4, traits), 1.7)
      ),
      variance_explained = study_figure(
        "How much each locus explains",
        "Each locus's share of the variance of a trait, and of the covariance between two traits.",
        autoplot(shown(study$variance_explained)),
        width = 8,
        # Three traits and their pairs take two rows of panels.
        height = height_for(if (traits < 3) length(markers) else 2 * length(markers) + 2),
        when = !is.null(study$variance_explained) && traits <= 3
      ),
      pleiotropy = study_figure(
        "Direct and indirect effects",
        "A direct effect remains when the other traits are held equal; an indirect one does not.",
        autoplot(shown(study$pleiotropy)),
        width = 8,
        height = height_for(length(markers), 0.35),
        when = !is.null(study$pleiotropy) && traits <= 6
      )
    ),
    stats::setNames(regions, sprintf("region_%d", seq_along(regions)))
  )
}

plot_study_effects <- function(study, markers) {
  effects <- signed_study_effects(study)
  effects <- with_labels(effects[effects$marker %in% markers, ], study, trait_titles)
  if (length(study$traits) == 2) {
    # A study of version 0.1.0 has only its scan, which cannot test a marker that it conditions on.
    covariances <- study$tables[["covariances"]] %||% tidy(study$scan, "covariances", markers)
    correlations <- error_correlations(covariances, study$traits)[unique(effects$marker)]
    if (!anyNA(correlations)) {
      return(effect_ellipses(effects, correlations, 0.95, 15))
    }
  }
  effect_intervals(effects, 0.95)
}

region_figure <- function(locus, study) {
  study_figure(
    paste("Around", describe_place(locus)),
    "Colour shows how closely each marker is inherited with the strongest. The cause is likely to
     lie among those that follow it most closely.",
    plot_region(
      study$scan,
      locus$marker,
      window = region_window(locus, study$genotypes$map),
      annotation = study$annotation,
      sets = study[["fine_map"]],
      threshold = study$threshold
    ),
    width = 8,
    height = 6.5
  )
}

# Half a megabase, or on a sparse map enough to hold twenty markers.
region_window <- function(locus, map) {
  distances <- sort(abs(map$pos[which(map$chr == locus$chr)] - locus$pos))
  max(5e5, utils::head(distances, 20))
}

selection_figures <- function(study) {
  list(
    selection = study_figure(
      "The lines to select",
      as_paragraph(
        "Each point is a line, placed by its predicted values.",
        if (length(study_directions(study)) > 2) {
          "Only two traits are drawn, so a line that looks good here may fall short in another."
        }
      ),
      plot_study_selection(study),
      height = 5,
      when = recommends_lines(study)
    )
  )
}

plot_study_selection <- function(study) {
  selection <- study$selection
  attr(selection, "tables") <- lapply(attr(selection, "tables"), with_labels, study, trait_titles)
  asked <- union(steered_traits(study), names(study$settings$gains))
  autoplot(selection, trait_titles(study, union(intersect(asked, study$traits), study$traits)))
}

# With covariates, the overall genetic correlations stand beside those that the scan leaves.
plot_study_correlations <- function(study) {
  table <- study$tables$correlations
  overall <- study$tables$overall_correlations
  if (length(study_adjustments(study)) > 0) {
    table <- table[table$type == "genetic", ]
    table$type <- "genetic, after adjusting"
    table <- rbind(overall[overall$type != "residual", ], table)
  }
  autoplot(with_labels(table, study))
}

plot_study_distributions <- function(study) {
  traits <- study$settings$traits
  draw <- if (is.null(study$trials)) draw_line_distributions else draw_trial_distributions
  draw(values_source(study), stats::setNames(trait_titles(study, traits), traits))
}

data_figures <- function(study) {
  list(
    correlations = study_figure(
      "How the traits go together",
      "The genetic correlation tells you how one trait will change when you select on another.",
      plot_study_correlations(study),
      width = 9,
      height = 4,
      when = length(study$traits) > 2 &&
        !is.null(study$tables$correlations) &&
        !has_no_correlations(study)
    ),
    distributions = study_figure(
      paste("The", if (is.null(study$trials)) "lines" else "plots", "as they were measured"),
      "Look for impossible values, and for two humps, which can mean that two units were mixed up.",
      plot_study_distributions(study),
      width = 8,
      height = height_for(length(values_source(study)$fits), 1.1),
      when = !is.null(values_source(study))
    ),
    structure = study_figure(
      "How the lines are related",
      "Lines that lie close together have similar markers. Clusters are families or gene pools.",
      autoplot(study$pca),
      width = 6,
      when = NCOL(study$pca$scores) > 1
    )
  )
}
