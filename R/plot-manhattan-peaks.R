# For each track, the markers to label, named by their text.
peak_labels <- function(tracks, labels, lines, chr, call = caller_env()) {
  if (is.data.frame(labels)) {
    check_columns("marker", labels, "labels", call)
    labels <- unique(as.character(labels$marker))
  }
  if (is.character(labels)) {
    found <- lapply(tracks, function(track) track$table$marker[track$table$marker %in% labels])
    check_known(labels, unlist(found), "among the markers", call = call)
    names(labels) <- ifelse(nzchar(rlang::names2(labels)), names(labels), labels)
    return(rep(list(labels), length(tracks)))
  }
  check_number(labels %||% 0, 0, whole = TRUE, arg = "labels", call = call)
  Map(
    function(track, cutoff) {
      peaks <- if (isTRUE(labels > 0)) track_peaks(track, cutoff, chr, labels)
      rlang::set_names(as.character(utils::head(peaks, labels %||% 0)))
    },
    tracks,
    lines$p.value[match(names(tracks), lines$track)]
  )
}

# The best marker past `cutoff` in each peak, strongest first. A trait within a joint scan takes the
# peaks of that scan. A weaker marker never changes a stronger peak, so the search goes no deeper
# than it must to find the number `wanted`.
track_peaks <- function(track, cutoff, chr, wanted) {
  table <- track$table[which(track$table$p.value <= cutoff), ]
  table <- table[is.null(chr) | table$chr %in% chr, ]
  table <- table[order(table$p.value), ]
  if (is.null(track$scan) || nrow(table) == 0) {
    return(table$marker[!duplicated(table$chr)])
  }
  for (depth in wanted * c(4, 40, 400)) {
    strong <- utils::head(table$marker, depth)
    p <- max(tidy(track$scan, markers = strong)$p.value)
    members <- tidy(clump_peaks(track$scan, p, p_members = 0), "members")
    best <- strong[!duplicated(members$marker[match(strong, members$member)])]
    if (length(best) >= wanted || depth >= nrow(table)) {
      break
    }
  }
  best
}
