# Runs the engine over a scan's markers. Whatever needs a fit per marker comes through here.

# Fits the markers at the positions `markers` (all by default), and gives their `records` in that
# order, the `fields` and the null `fits`. `model` may replace the scan's own: it must have the
# same samples. `...` overrides the settings of the engine.
scan_markers <- function(
  scan,
  markers = NULL,
  model = scan$model,
  y = model$y,
  ...,
  threads = NULL,
  call = caller_env()
) {
  settings <- engine_settings(scan, ...)
  fit <- function(input, view, decomposition) {
    result <- call_rust(
      rs_scan,
      input,
      view,
      settings,
      label = "Scanning",
      threads = threads,
      call = call
    )
    height <- length(result$fits) * max(unlist(result$fields))
    dim(result$records) <- c(height, length(result$records) / height)
    result$constant <- rep(decomposition$constant, ncol(result$records))
    result
  }
  parts <- scan_parts(scan, markers)
  results <- lapply(parts, run_part, scan, model, y, fit, threads, call)
  if (length(results) > 1) {
    order <- order(attr(parts, "places"))
    results[[1]]$records <- do.call(cbind, lapply(results, `[[`, "records"))[, order, drop = FALSE]
    results[[1]]$constant <- unlist(lapply(results, `[[`, "constant"))[order]
  }
  results[[1]]
}

engine_settings <- function(
  scan,
  with_covariances = FALSE,
  start_share = NULL,
  held = scan$settings$variances == "null",
  coding = scan$settings$coding
) {
  list(
    coding = coding,
    min_carriers = scan$settings$min_carriers,
    held = held,
    with_covariances = with_covariances,
    start_share = start_share
  )
}

# The sets of marker positions that share a kinship. NULL is all markers. Their `places` in
# `markers` are given where there are several sets.
scan_parts <- function(scan, markers = NULL) {
  if (!scan$settings$loco || identical(markers, integer())) {
    return(list(markers))
  }
  markers <- markers %||% seq_len(ncol(scan$genotypes))
  chr <- addNA(scan$genotypes$map$chr[markers], ifany = TRUE)
  structure(unname(split(markers, chr)), places = order(chr))
}

# Calls `work` with the engine's input, the view of the genotypes and the decomposition.
run_part <- function(markers, scan, model, y, work, threads, call) {
  decomposition <- if (scan$settings$loco && length(markers) > 0) {
    kinship <- kinship_without(scan, scan$genotypes$map$chr[markers[1]], threads, call)
    decompose_model(model, kinship, threads, call)
  } else {
    scan_decomposition(scan, model, threads, call)
  }
  view <- geno_view(scan$genotypes, scan$samples, markers)
  work(engine_input(model, decomposition, y = y), view, decomposition)
}

# The decomposition of the whole kinship for `model`: the scan's own, where that serves.
scan_decomposition <- function(scan, model, threads = NULL, call = caller_env()) {
  if (shares_decomposition(model, scan$model)) {
    return(scan$decomposition)
  }
  decompose_model(model, scan$kinship, threads, call)
}

# A field of a scan or of a result of scan_markers(): a vector over the markers, or with
# `drop = FALSE` a matrix with a column for each.
record_field <- function(result, name, drop = TRUE) {
  values <- result$records[result$fields[[name]], , drop = drop]
  values[is.nan(values)] <- NA
  values
}

statuses <- c("ok", "boundary", "monomorphic", "rare", "collinear", "not_converged")

status_counts <- function(scan) {
  stats::setNames(tabulate(scan$records[scan$fields$status, ], length(statuses)), statuses)
}
