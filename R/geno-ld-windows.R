#' Linkage disequilibrium within windows
#'
#' Lists the pairs of markers on one chromosome that are close and correlated, as PLINK's `--r2`
#' does. The measure is that of [ld_matrix()]. Unplaced markers are left out, with a message.
#'
#' The limits are 100 billion pairs to compare and 50 million to list.
#'
#' @inheritParams kinship_matrix
#' @param window The greatest distance between two markers, in the map's units.
#' @param min_r2 The least r squared to list.
#' @return A tibble in map order: `chr`, `marker1`, `marker2`, `distance`, `r` and `r2`.
#' @examples
#' set.seed(1)
#' ld_pairs(simulate_study(accessions = 100, markers = 1200)$genotypes, min_r2 = 0.5)
#' @export
ld_pairs <- function(geno, window = 1e6, min_r2 = 0.2, threads = NULL) {
  check_genotypes(geno)
  check_number(window, 0)
  check_number(min_r2, 0, 1)
  layout <- ld_windows(geno, window)
  most <- 5e7
  check_pair_count(layout, if (min_r2 == 0) most else 1e11)
  map <- geno$map[layout$markers, c("marker", "chr", "pos")]
  pairs <- call_rust(
    rs_ld_pairs, geno_view(geno), layout, as.double(map$pos), min_r2 - r2_rounding, most,
    label = "Linkage disequilibrium", threads = threads
  )
  if (is.null(pairs)) {
    abort_pleioscan(
      c(
        "More than {big_number(most)} pairs of markers would be listed.",
        i = "Raise {.arg min_r2} or narrow {.arg window}."
      ),
      "too_large"
    )
  }
  tibble::tibble(
    chr = map$chr[pairs$first], marker1 = map$marker[pairs$first],
    marker2 = map$marker[pairs$second], distance = pairs$distance, r = pairs$r, r2 = pairs$r^2
  )
}

# Lets a perfect pair reach a limit of 1.
r2_rounding <- 1e-12

#' Prune markers by linkage disequilibrium
#'
#' Walks along each chromosome, and drops each marker whose r squared with an earlier kept marker
#' within `window` is above `r2`. No two of the markers that are left are that close and that
#' correlated. Constant markers are dropped too. Unplaced markers cannot be judged, and are kept.
#'
#' @inheritParams ld_pairs
#' @param r2 The greatest r squared to allow.
#' @param keep Names of markers to keep regardless.
#' @return Genotypes with the markers that are left, in their order.
#' @examples
#' set.seed(1)
#' prune_markers(simulate_study(accessions = 100, markers = 1200)$genotypes, r2 = 0.2)
#' @export
prune_markers <- function(geno, r2 = 0.2, window = 1e6, keep = NULL, threads = NULL) {
  check_genotypes(geno)
  check_number(r2, 0, 1)
  check_number(window, 0)
  if (!is.null(keep)) check_known(keep, colnames(geno), "among the markers")
  placed <- placed_markers(geno, "kept")
  layout <- ld_windows(geno, window, placed)
  independent <- call_rust(rs_ld_prune, geno_view(geno), layout, r2 + r2_rounding,
    label = "Pruning", threads = threads
  )
  kept <- rep(TRUE, ncol(geno))
  kept[layout$markers] <- FALSE
  kept[c(layout$markers[independent], match(keep, colnames(geno)))] <- TRUE
  inform_pleioscan(
    "Pruning keeps {big_number(sum(kept))} of {count_of(ncol(geno), 'marker')}.", "pruned"
  )
  geno[, kept]
}

# The placed `markers` in map order, their `chromosomes` with the `sizes` of those, and for each
# marker the rank of the `last` one within `window` after it.
ld_windows <- function(geno, window, layout = placed_markers(geno, call = call),
                       call = caller_env()) {
  pos <- geno$map$pos[layout$markers]
  before <- cumsum(layout$sizes) - layout$sizes
  last <- Map(function(before, size) {
    own <- pos[before + seq_len(size)]
    before + findInterval(own + window, own)
  }, before, layout$sizes)
  c(layout, list(last = unlist(last)))
}

placed_markers <- function(geno, fate = "left out", call = caller_env()) {
  map <- geno$map
  placed <- !is.na(map$chr) & !is.na(map$pos)
  if (!any(placed)) {
    abort_pleioscan(
      c(
        "No marker has a chromosome and a position.",
        i = "Give a {.arg map} to {.fn as_genotypes} or {.fn read_genotypes}."
      ),
      "map",
      call = call
    )
  }
  if (!all(placed)) {
    inform_pleioscan(
      "{count_of(sum(!placed), 'unplaced marker')} will be {fate}:
       {examples(map$marker[!placed])}.",
      "unplaced"
    )
  }
  chromosomes <- chromosome_order(map$chr[placed])
  group <- match(map$chr[placed], chromosomes)
  list(
    markers = which(placed)[order(group, map$pos[placed])], chromosomes = chromosomes,
    sizes = tabulate(group)
  )
}

pair_count <- function(layout) {
  sum(as.numeric(layout$last - seq_along(layout$last)))
}

check_pair_count <- function(layout, most, call = caller_env()) {
  if (pair_count(layout) > most) {
    abort_pleioscan(
      c(
        "The windows hold {counts[1]} pairs of markers, and the limit is {counts[2]}.",
        i = "Narrow {.arg window}, or thin the markers."
      ),
      "too_large",
      counts = formatC(c(pair_count(layout), most), format = "f", digits = 0, big.mark = ","),
      call = call
    )
  }
}
