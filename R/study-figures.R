# The figures of a study. Their files are named by role, never by a user's text.

draw_study_figures <- function(study, given) {
  figures <- study_figures(study)
  study$figures <- character()
  for (name in names(figures)) {
    study <- attempt(study, paste("Drawing", figure_file(name)), {
      without_messages(write_study_figure(figures[[name]], file.path(study$dir, figure_file(name))))
      study$figures <- c(study$figures, name)
      study
    })
  }
  study
}

study_figures <- function(study) {
  scanned <- !is.null(study[["threshold"]])
  figures <- c(
    if (scanned) c(scan_figures(study), locus_figures(study), selection_figures(study)),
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
       significant.",
      plot_manhattan(study$scan, threshold = study$threshold, labels = labels),
      width = 9,
      height = 3.5
    ),
    manhattan_by_trait = study_figure(
      "One trait at a time",
      "The same markers, with each trait scanned alone.",
      plot_manhattan(study$scans, "stacked", threshold = study$single_trait_thresholds, labels = 0),
      width = 9,
      height = height_for(length(study$traits), 1.3),
      when = !is.null(study[["scans"]])
    ),
    qq = study_figure(
      "Can the p-values be trusted?",
      "Most markers have no effect and should follow the diagonal. Real loci lift its right end. If
       the points leave it from the start, some peaks may be false.",
      plot_qq(study$scan),
      width = 5,
      height = 5
    )
  )
}

locus_figures <- function(study) {
  loci <- study_loci(study)
  markers <- utils::head(loci$marker, 15)
  if (length(markers) == 0) {
    return(NULL)
  }
  traits <- length(study$traits)
  peaks <- utils::head(loci$marker[loci$evidence != "known"], 15)
  shown <- function(table) table[table$marker %in% markers, ]
  clear <- loci[loci$evidence == "significant" & !is.na(loci$pos), ]
  regions <- lapply(seq_len(min(3, nrow(clear))), function(row) region_figure(clear[row, ], study))
  c(
    list(
      effects = study_figure(
        "What each locus does",
        paste("The effect of one copy of the allele, and how sure it is.", scale_note(study)),
        if (traits > 2) plot_effect_heatmap(study$scan, peaks) else plot_effects(study$scan, peaks),
        height = if (traits == 2) 5 else height_for(length(peaks)),
        when = length(peaks) > 0
      ),
      genotype_classes = study_figure(
        "The lines, by the alleles that they carry",
        paste("Each point is a line, at the strongest loci.", scale_note(study)),
        plot_genotype_classes(study$scan, utils::head(markers, 3), utils::head(study$traits, 4)),
        width = 8,
        height = height_for(min(4, traits), 1.7)
      ),
      variance_explained = study_figure(
        "How much each locus explains",
        "Its share of the differences between lines, and of how two traits go together.",
        autoplot(shown(study$variance_explained)),
        width = 8,
        height = height_for(length(markers)),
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

scale_note <- function(study) {
  if (any(!is.na(study$tables[["trials"]]$lambda))) {
    "A transformed trait is in standard deviations here; the tables have its own units."
  }
}

selection_figures <- function(study) {
  list(
    selection = study_figure(
      "The lines to select",
      "Each point is a line, placed by its predicted values.",
      autoplot(study$selection),
      height = 5,
      when = !is.null(study$selection)
    )
  )
}

data_figures <- function(study) {
  list(
    correlations = study_figure(
      "How the traits go together",
      "The genetic correlation is what selection on one trait does to another.",
      autoplot(study$tables$correlations),
      width = 9,
      height = 4,
      when = length(study$traits) > 2 && !is.null(study$tables$correlations)
    ),
    distributions = study_figure(
      "The plots as they were measured",
      "Look for impossible values, and for humps that suggest two units of measurement.",
      autoplot(study$trials),
      width = 8,
      height = height_for(length(study$trials$fits), 1.1),
      when = !is.null(study$trials)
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
