#' Decay of linkage disequilibrium with distance
#'
#' Averages the r squared of [ld_matrix()] by distance, fits a curve for each chromosome and for all
#' together, and finds the distance \eqn{d} at which the curve falls to `level`.
#'
#' The `"logistic"` curve is \eqn{b + (a - b) / (1 + (d/h)^s)}. It starts at \eqn{a} and levels off
#' at \eqn{b}, the background that relatedness and sample size give; Sved's curve is its case
#' \eqn{a = s = 1}, \eqn{b = 0}. The `"hill_weir"` curve is Hill and Weir's expectation under drift
#' and recombination, which many papers use. It has one parameter and always starts near 0.45, so
#' it can fit a breeding population badly.
#'
#' Rare alleles have low r squared at any distance, so filter the markers by frequency first. Past
#' a billion pairs, evenly spaced markers stand in as the first of each pair.
#'
#' @inheritParams ld_pairs
#' @param level The r squared whose distance is wanted.
#' @param model The curve to fit.
#' @param bins The number of equal intervals of distance in the table. The fit uses finer ones.
#' @return A `pleioscan_ld_decay`, with the overall `distance`. Its tables have a `chr` of `"all"`
#'   for the chromosomes together.
#'
#'   `tidy(x)` has a row for each chromosome and interval: `chr`, the mean `distance`, `pairs`, the
#'   mean `r2` and the `fitted` value. `tidy(x, "distances")` has a row for each chromosome: `chr`,
#'   `pairs`, `level`, `distance`, and a `note` that says why a distance is `NA`.
#'   `tidy(x, "curves")` has `chr`, `distance` and `fitted`, for drawing.
#' @references Hill and Weir (1988), Theoretical Population Biology 33, 54-78.
#' @seealso [autoplot.pleioscan_ld_decay()].
#' @examples
#' set.seed(1)
#' decay <- ld_decay(simulate_study(accessions = 100, markers = 1200, chromosomes = 2)$genotypes)
#' decay
#' tidy(decay)
#' @export
ld_decay <- function(geno, window = 1e6, level = 0.2, model = c("logistic", "hill_weir"),
                     bins = 50, threads = NULL) {
  check_genotypes(geno)
  check_number(window, 0)
  check_number(level, 0, 1)
  model <- match_choice(model, c("logistic", "hill_weir"))
  check_number(bins, 1, 1000, whole = TRUE)
  sums <- decay_sums(geno, thin_windows(ld_windows(geno, window), 1e9), bins, threads)
  groups <- split(sums, factor(sums$chr, unique(sums$chr)))
  groups <- c(list(all = pool_sums(sums, sums$interval)), groups)
  fit_curve <- decay_fitter(model, groups[[1]], nrow(geno))
  parts <- Map(function(chr, sums) {
    describe_decay(chr, sums, fit_curve(sums), level)
  }, names(groups), groups)
  tables <- lapply(c(bins = "bins", distances = "distances", curves = "curves"), function(name) {
    stack_columns(lapply(parts, `[[`, name))
  })
  structure(
    c(tables, list(distance = tables$distances$distance[1], level = level, model = model)),
    class = "pleioscan_ld_decay"
  )
}

# Empties the windows of all but evenly spaced markers, to leave about `most` pairs.
thin_windows <- function(layout, most) {
  rank <- seq_along(layout$last)
  passed_over <- (rank - 1) %% max(1, ceiling(pair_count(layout) / most)) != 0
  layout$last[passed_over] <- rank[passed_over]
  layout
}

# Sums of pairs, distance and r2, by chromosome and fine `interval`. Those divide the table's equal
# `bin`s, and are narrowest at short distances, where r2 changes fastest.
decay_sums <- function(geno, layout, bins, threads, call = caller_env()) {
  pos <- geno$map$pos[layout$markers]
  reach <- max(pos[layout$last] - pos)
  edges <- reach * seq_len(bins) / bins
  limits <- sort(unique(c(edges, reach * 2^-seq(0, 20, by = 1 / 8))))
  sums <- call_rust(rs_ld_bins, geno_view(geno), layout, pos, limits,
    label = "Linkage disequilibrium", threads = threads, call = call
  )
  if (length(sums$pairs) == 0) {
    abort_pleioscan(
      "No two markers that vary lie within {.arg window} of each other on one chromosome.",
      "no_pairs",
      call = call
    )
  }
  sums$chr <- layout$chromosomes[sums$chromosome]
  sums$bin <- findInterval(limits[sums$interval], edges, left.open = TRUE)
  pool_sums(list2DF(sums), sums$chromosome * length(limits) + sums$interval)
}

# Adds up the rows that share a `key`, in the order of the keys.
pool_sums <- function(sums, key) {
  totals <- rowsum(cbind(sums$pairs, sums$distance, sums$r2), key)
  pooled <- sums[match(sort(unique(key)), key), ]
  pooled[c("pairs", "distance", "r2")] <- unname(totals)
  pooled
}

describe_decay <- function(chr, sums, curve, level) {
  span <- range(sums$distance / sums$pairs)
  fitted <- curve(sums$distance / sums$pairs)
  bins <- unname(rowsum(cbind(sums$pairs, sums$distance, sums$r2, sums$pairs * fitted), sums$bin))
  drawn <- span[1] + diff(span) * seq(0, 1, length.out = 100)^3
  list(
    bins = list(
      chr = rep(chr, nrow(bins)), distance = bins[, 2] / bins[, 1], pairs = bins[, 1],
      r2 = bins[, 3] / bins[, 1], fitted = bins[, 4] / bins[, 1]
    ),
    distances = c(
      list(chr = chr, pairs = sum(sums$pairs), level = level), crossing(curve, level, span)
    ),
    curves = list(chr = rep(chr, length(drawn)), distance = drawn, fitted = curve(drawn))
  )
}

# Where a falling curve meets `level`. It is not extrapolated beyond the distances in `span`.
crossing <- function(curve, level, span) {
  above <- curve(span) > level
  note <- if (anyNA(above)) {
    "too few pairs for a curve"
  } else if (!above[1]) {
    "below the level from the closest pairs on"
  } else if (above[2]) {
    "above the level throughout the window"
  }
  distance <- if (is.null(note)) {
    stats::uniroot(function(x) curve(x) - level, span, tol = 1e-10 * span[2])$root
  }
  list(distance = distance %||% NA_real_, note = note %||% NA_character_)
}

# One tibble from lists that have the same columns.
stack_columns <- function(parts) {
  columns <- lapply(rlang::set_names(names(parts[[1]])), function(name) {
    unlist(lapply(parts, `[[`, name), use.names = FALSE)
  })
  tibble::as_tibble(columns)
}

#' @rdname ld_decay
#' @param x The result of `ld_decay()`.
#' @param table Which table to give.
#' @param ... Unused.
#' @export
tidy.pleioscan_ld_decay <- function(x, table = c("bins", "distances", "curves"), ...) {
  check_no_dots(...)
  x[[match_choice(table, c("bins", "distances", "curves"))]]
}

#' @export
print.pleioscan_ld_decay <- function(x, ...) {
  writeLines(paste0(
    "<pleioscan_ld_decay> Distance at which r2 falls to ", x$level, ", by the ", x$model, " curve"
  ))
  noted <- any(!is.na(x$distances$note))
  print(x$distances[c("chr", "pairs", "distance", if (noted) "note")])
  invisible(x)
}
