#' Gene Ontology terms among candidate genes
#'
#' Counts the genes of each term, and tests whether the term is commoner among them than in the
#' genome: the one-sided hypergeometric (Fisher) test, with Benjamini and Hochberg's false discovery
#' rate over all the terms. Only genes that have a term take part, each once.
#'
#' That test takes the genes to be drawn independently, but neighbours often share a function, and
#' one tandem array under one peak is enough to pass it. So for a table from [candidate_genes()] the
#' number of peaks near the term is tested too, against runs of as many neighbouring genes placed at
#' random, and `p.value` is the larger of the two. Peaks whose genes overlap count as one.
#'
#' @param genes A table from [candidate_genes()], or the names of genes.
#' @param annotation Genes with GO terms, from [read_annotation()]. Take a subset of its rows for
#'   another background.
#' @param propagate Whether a gene also counts for the terms above its own, as the ontology means it
#'   to. That needs an annotation that was read with an `obo` file.
#' @return A tibble of class `pleioscan_go` with a row for each term of the annotation, most
#'   significant first: `term`, `name`, `namespace`, the `count` of candidates with it, the `total`
#'   in the genome, the count `expected`, the `enrichment` (their ratio), `p.value`, `fdr`, and the
#'   `genes` between commas. From a table with a `marker` column, also the number of `peaks`, and
#'   the two tests, `p.peaks` and `p.genes`.
#' @seealso [autoplot.pleioscan_go()].
#' @examples
#' annotation <- data.frame(
#'   gene = paste0("g", 1:40), chr = 1, start = 1:40 * 1e4, end = 1:40 * 1e4 + 3000,
#'   go = c("GO:0016117", "GO:0005975", "GO:0006355", "GO:0006355")
#' )
#' go_summary(c("g1", "g5", "g9", "g2"), annotation)
#' @export
go_summary <- function(genes, annotation, propagate = TRUE) {
  check_annotation(annotation)
  check_flag(propagate)
  names <- if (is.data.frame(genes)) genes[["gene"]] else genes
  check_known(as_gene_names(names, "genes"), annotation$gene, "in the annotation", "genes")
  annotation <- annotation[order(annotation$chr, annotation$start), ]
  links <- annotated_links(annotation)
  universe <- as.character(annotation$gene[unique(links$row)])
  chosen <- universe %in% names
  terms <- attr(annotation, "terms")
  if (!all(links$term %in% terms$term)) terms <- describe_terms(links$term, list(), NULL)
  members <- term_members(links, terms, propagate)
  if (!any(chosen)) {
    inform_pleioscan("No candidate gene has a GO term, so there is nothing to count.", "no_genes")
    members <- members[0]
  }
  hits <- lapply(unname(members), function(ranks) universe[ranks[chosen[ranks]]])
  summary <- term_labels(names(members), terms)
  summary$count <- lengths(hits)
  summary$total <- unname(lengths(members))
  summary$expected <- summary$total * mean(chosen)
  summary$enrichment <- summary$count / summary$expected
  p_genes <- stats::phyper(
    summary$count - 1, summary$total, length(universe) - summary$total, sum(chosen),
    lower.tail = FALSE
  )
  by_peaks <- if (is.data.frame(genes) && "marker" %in% names(genes)) {
    tibble::tibble(peak_enrichment(genes, universe, members), p.genes = p_genes)
  }
  summary$p.value <- pmax(p_genes, by_peaks$p.peaks %||% 0)
  summary$fdr <- stats::p.adjust(summary$p.value, "BH")
  summary <- tibble::tibble(summary, by_peaks, genes = vapply(hits, paste, "", collapse = ","))
  summary <- summary[order(summary$p.value, -summary$count, summary$term), ]
  tibble::new_tibble(summary, class = "pleioscan_go")
}

# A gene that has several rows is known by its first.
annotated_links <- function(annotation, call = caller_env()) {
  links <- go_links(match(annotation$gene, annotation$gene), as.character(annotation[["go"]]))
  if (length(links$term) == 0) {
    abort_pleioscan(
      c("{.arg annotation} has no GO terms.", i = "Give {.arg info} to {.fn read_annotation}."),
      "argument",
      call = call
    )
  }
  lapply(links, `[`, order(links$row))
}

# For each term that has genes, their ranks among the genes that have a term.
term_members <- function(links, terms, propagate) {
  implied <- terms[[if (propagate) "implied" else "current"]][match(links$term, terms$term)]
  rank <- rep(cumsum(!duplicated(links$row)), lengths(implied))
  term <- structure(unlist(implied), levels = terms$term, class = "factor")
  members <- split(rank, term)
  lapply(members[lengths(members) > 0], unique)
}

# `members` has the ranks of each term's genes in `universe`, which is in genome order.
peak_enrichment <- function(genes, universe, members) {
  rank <- match(genes$gene, universe)
  locus <- match(genes$marker, genes$marker)[!is.na(rank)]
  rank <- rank[!is.na(rank)]
  spans <- vapply(split(rank, locus), range, numeric(2))
  spans <- spans[, order(spans[1, ]), drop = FALSE]
  ends <- cummax(spans[2, ])
  opens <- spans[1, ] > c(0, ends)[seq_along(ends)]
  starts <- spans[1, opens]
  sizes <- tabulate(findInterval(unique(rank), starts), length(starts))
  reach <- vapply(seq_len(max(sizes, 1)), function(gap) mean(pmin(gap, sizes)), numeric(1))
  near <- seq_along(universe) %in% rank
  tests <- vapply(unname(members), function(ranks) {
    gaps <- diff(c(ranks, ranks[1] + length(universe)))
    # The share of all runs that hold a gene of the term, averaged over the loci's sizes.
    chance <- sum(reach[pmin(gaps, length(reach))]) / length(universe)
    peaks <- length(unique(findInterval(ranks[near[ranks]], starts)))
    c(peaks, stats::pbinom(peaks - 1, length(sizes), min(1, chance), lower.tail = FALSE))
  }, numeric(2))
  tibble::tibble(peaks = as.integer(tests[1, ]), p.peaks = tests[2, ])
}

#' @export
tidy.pleioscan_go <- function(x, ...) {
  check_no_dots(...)
  tibble::as_tibble(x)
}
