# A track is one series of tests along the genome. It has a `table` with marker, chr, pos and
# p.value, and the `scan` behind it, if there is one. The test of one trait within a joint scan also
# names that `trait`.

# The named tracks of whatever the plots of scans accept. `by_trait` adds those of a joint scan's
# traits.
scan_tracks <- function(scan, traits = NULL, by_trait = FALSE, call = caller_env()) {
  if (inherits(scan, "pleioscan_scan")) {
    known <- colnames(scan$model$y)
    traits <- chosen_traits(traits, known, call)
    joint <- list(table = tidy(scan), scan = scan)
    if (length(known) == 1) {
      return(stats::setNames(list(joint), known))
    }
    return(c(list("Joint test" = joint), if (by_trait) trait_tracks(joint, traits)))
  }
  if (is.data.frame(scan)) {
    tracks <- table_tracks(scan, call)
    return(tracks[chosen_traits(traits, names(tracks), call)])
  }
  check_scan_list(scan, call)
  lapply(unclass(scan)[chosen_traits(traits, names(scan), call)], function(one) {
    list(table = tidy(one), scan = one)
  })
}

check_scan_list <- function(scan, call) {
  valid <- is.list(scan) &&
    length(scan) > 0 &&
    rlang::is_dictionaryish(scan) &&
    all(vapply(scan, inherits, TRUE, "pleioscan_scan"))
  if (!valid) {
    abort_argument(
      scan,
      "a scan from gwas() or gwas_each(), or a named list of scans",
      "scan",
      call
    )
  }
}

chosen_traits <- function(traits, known, call = caller_env()) {
  if (is.null(traits)) {
    return(known)
  }
  check_known(traits, known, "among the traits", "traits", call)
  if (length(traits) == 0) {
    abort_argument(traits, "at least one trait", "traits", call)
  }
  unique(traits)
}

# The effects that have a direction: with the genotypic coding, the additive ones.
signed_effects <- function(scan, markers = NULL) {
  effects <- tidy(scan, "effects", markers = markers)
  if (any(effects$term == "dominance")) effects[effects$term != "dominance", ] else effects
}

trait_tracks <- function(joint, traits) {
  effects <- signed_effects(joint$scan)
  lapply(rlang::set_names(traits), function(trait) {
    joint$table$p.value <- effects$p.value[effects$trait == trait]
    c(joint, trait = trait)
  })
}

table_tracks <- function(table, call) {
  columns <- c("marker", "chr", "pos", "p.value")
  check_columns(columns, table, "The plot", call)
  p <- table$p.value
  if (!is.numeric(p) || !is.numeric(table$pos) || any(p < 0 | p > 1, na.rm = TRUE)) {
    abort_pleioscan(
      "{.field pos} must hold numbers, and {.field p.value} numbers from 0 to 1.",
      "argument",
      call = call
    )
  }
  trait <- table[["trait"]]
  table <- tibble::as_tibble(table[columns])
  table$marker <- as.character(table$marker)
  table$chr <- as.character(table$chr)
  tables <- if (length(trait) == 0) list(Markers = table) else split(table, in_order(paste(trait)))
  lapply(tables, function(table) list(table = table))
}

in_order <- function(x) {
  factor(x, unique(x))
}

check_tested <- function(tracks, call = caller_env()) {
  if (all(vapply(tracks, function(track) all(is.na(track$table$p.value)), TRUE))) {
    abort_pleioscan("No marker has a p-value, so there is nothing to plot.", "empty", call = call)
  }
}

# A p-value that has rounded to zero is drawn at the smallest number that R holds.
log_p <- function(p) {
  -log10(pmax(p, .Machine$double.xmin))
}

# The positions of the points worth drawing, lowest first. Past the `budget`, they are its highest
# sixth, and one point in each cell of a `grid` (columns, rows), made coarser until the budget is
# met or its cells are as large as a point. So a point is left out only where another covers it.
visible_points <- function(x, height, grid, budget) {
  shown <- which(!is.na(height))
  if (length(shown) > budget) {
    share <- function(value) (value - min(value)) / max(diff(range(value)), 1e-300)
    across <- share(x[shown])
    up <- share(height[shown])
    top <- order(up, decreasing = TRUE)[seq_len(budget / 6)]
    kept <- seq_along(shown)
    for (fineness in c(4, 2, 1)) {
      cells <- as.integer(grid * fineness)
      cell <- as.integer(across[kept] * cells[1]) *
        (cells[2] + 1L) +
        as.integer(up[kept] * cells[2])
      kept <- kept[!duplicated(cell)]
      if (length(kept) <= budget) break
    }
    shown <- shown[union(kept, top)]
  }
  shown[order(height[shown])]
}
