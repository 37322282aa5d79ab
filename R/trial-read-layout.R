# From a file's cells to a table: its `columns` of text, the `rows` of the file that each column's
# cells come from, the `full_names` of shortened columns, and what the format says about columns
# that are `text` or `traits` and about `na`.

cells_to_table <- function(cells, path, call) {
  text <- trim_cells(cells$text)
  filled <- text != ""
  used <- which(rowSums(filled) > 0)
  if (length(used) == 0) abort_pleioscan("{.file {path}} is empty.", "file", call = call)
  layout <- tassel_layout(text, used) %||% plain_layout(text, used)
  rows <- used[used > layout$header]
  # Files that were pasted together repeat their header.
  suspects <- rows[text[rows, 1] == text[layout$header, 1]]
  rows <- setdiff(rows, suspects[colSums(t(text[suspects, , drop = FALSE]) != layout$names) == 0])
  rows <- without_totals(rows, text)
  if (length(rows) == 0) {
    abort_pleioscan("{.file {path}} has no rows under its header.", "file", call = call)
  }
  names <- layout$names
  if (!is.null(cells$fields)) names <- check_fields(names, cells, layout$header, rows, path, call)

  kept <- which(names != "" | colSums(filled[rows, , drop = FALSE]) > 0)
  names <- ifelse(names == "", paste0("column_", seq_along(names)), names)[kept]
  columns <- stats::setNames(lapply(kept, function(column) text[rows, column]), names)
  table <- c(
    list(columns = columns, rows = rep(list(rows), length(columns))), layout[c("text", "na")]
  )
  shorten_names(widen_records(table))
}

# A spreadsheet's last rows may sum up the others, and would pass for genotypes.
without_totals <- function(rows, text) {
  is_total <- tolower(text[rows, 1]) %in% c("total", "grand total", "sum", "mean", "average")
  totals <- rows[rev(cumprod(rev(is_total))) == 1]
  if (length(totals) > 0) {
    inform_pleioscan("Skipped the summary under the table: {examples(text[totals, 1])}.", "totals")
  }
  setdiff(rows, totals)
}

trim_cells <- function(text) {
  padded <- grep("^[\\h\\v]|[\\h\\v]$", text, perl = TRUE)
  text[padded] <- trimws(text[padded], whitespace = "[\\h\\v]")
  text
}

# The header is the first wide row, unless a wider one without numbers follows: then it is a title.
plain_layout <- function(text, used) {
  first <- utils::head(used, 100)
  widths <- rowSums(text[first, , drop = FALSE] != "")
  index <- which(widths > max(widths) / 2)[[1]]
  lacks_names <- function(index) {
    any(text[first[index], -1] == "" & text[first[index + 1], -1] != "")
  }
  has_number <- function(index) any(grepl("^[-+]?[0-9.,]+$", text[first[index], ]))
  while (index < length(first) && lacks_names(index) && !has_number(index + 1)) {
    index <- index + 1
  }
  list(header = first[[index]], names = text[first[[index]], ], text = NULL, na = NULL)
}

# TASSEL's files begin with tags such as <Trait>, <Covariate> or <Phenotype>.
tassel_layout <- function(text, used) {
  first <- utils::head(used, 20)
  tags <- tolower(text[first, 1])
  if (tags[[1]] == "<phenotype>" && length(first) >= 3) {
    names <- text[first[[3]], ]
    labels <- names[tolower(text[first[[2]], ]) %in% c("taxa", "factor")]
    return(list(header = first[[3]], names = names, text = labels, na = c("-999", "-999.0")))
  }
  if (!"<trait>" %in% tags) {
    return(NULL)
  }
  names <- c("Taxa", text[first[match("<trait>", tags)], -1])
  # <Header name=env> gives each column's level of a factor.
  for (row in first[startsWith(tags, "<header")]) {
    levels <- text[row, -1]
    levels <- c("", levels[!startsWith(levels, "name=")], "")[seq_along(names)]
    names <- ifelse(levels == "", names, paste(names, levels, sep = "_"))
  }
  header <- max(first[grepl("^<(trait>|header)", tags)])
  list(header = header, names = names, text = "Taxa", na = c("-999", "-999.0"))
}

# Gives the names, moved along if the header has none for the row names that write.table() adds.
check_fields <- function(names, cells, header, rows, path, call) {
  fields <- cells$fields[rows]
  expected <- cells$fields[[header]]
  last_filled <- cells$text[cbind(rows, fields)] != ""
  if (all(fields == expected + 1 & last_filled) && !anyDuplicated(cells$text[rows, 1])) {
    if (cells$separator != ",") {
      return(c("", names)[seq_along(names)])
    }
  }
  beyond <- rowSums(cells$text[rows, -seq_len(expected), drop = FALSE] != "") > 0
  ragged <- which(fields < max(which(names != "")) | beyond)
  if (length(ragged) > 0) {
    abort_pleioscan(
      c(
        "Line {line} of {.file {path}} has {count_of(found, 'field')}, and its header, in line
         {header}, has {expected}.",
        i = "The file may be cut short, or have a note under the table or a separator in a value."
      ),
      "file",
      line = rows[[ragged[[1]]]], found = fields[[ragged[[1]]]], call = call
    )
  }
  names
}

# Field Book writes a row for each observation. This gives a row for each plot.
widen_records <- function(table) {
  columns <- table$columns
  lower <- tolower(names(columns))
  if (!all(c("trait", "value") %in% lower) || length(columns) < 3) {
    return(table)
  }
  about_record <- lower %in% c("trait", "value")
  if (any(c("timestamp", "person") %in% lower)) {
    # Field Book's own location is a position on the globe, which changes as its user walks.
    position <- vapply(columns, function(x) all(grepl("^$|[0-9] *[;,] *-?[0-9]", x)), TRUE)
    about_record <- about_record | (lower == "location" & position) |
      lower %in% c("timestamp", "person", "number", "device_name") | startsWith(lower, "attached_")
  }
  trait <- columns[[match("trait", lower)]]
  value <- columns[[match("value", lower)]]
  report_values_without_trait(table$rows[[1]][trait == "" & value != ""])
  plot <- level_codes(c(columns[!about_record], list(rep(1, length(trait)))))
  observation <- level_codes(list(plot, trait))
  visit <- integer(length(plot))
  visit[order(observation)] <- sequence(tabulate(observation))
  record <- level_codes(list(plot, visit))
  if (any(visit > 1)) {
    inform_pleioscan(
      c(
        "A trait is recorded again on the same plot in {count_of(length(rows), 'row')}:
         {examples(rows)}.",
        i = "Each repeat has a row of its own. {.fn average_records} averages them to the plot."
      ),
      "repeats",
      rows = table$rows[[1]][visit > 1]
    )
  }
  first <- which(!duplicated(record))
  by_trait <- split(seq_along(trait), factor(trait, setdiff(trait, "")))
  sources <- lapply(by_trait, function(rows) rows[match(seq_along(first), record[rows])])
  values <- lapply(sources, function(rows) replace(value[rows], is.na(rows), ""))
  table$rows <- lapply(c(rep(list(first), sum(!about_record)), sources), function(rows) {
    table$rows[[1]][rows]
  })
  table$columns <- c(lapply(columns[!about_record], `[`, first), values)
  table
}

report_values_without_trait <- function(rows) {
  if (length(rows) > 0) {
    warn_pleioscan(
      "Left out {count_of(length(rows), 'row')} with a value but no trait: {examples(rows)}.",
      "no_trait"
    )
  }
}

# "dry matter content|CO_334:0000092" becomes "dry_matter_content", with its id if that is taken.
shorten_names <- function(table) {
  full <- names(table$columns)
  id <- "\\|[A-Za-z][A-Za-z0-9_]*:[0-9]+"
  ontology <- grepl(id, full)
  plain <- function(x) gsub("^_|_$", "", gsub("[^\\p{L}\\p{N}]+", "_", x, perl = TRUE))
  short <- ifelse(ontology, plain(gsub(id, "", full)), full)
  taken <- ontology & short %in% short[duplicated(short)]
  short[taken] <- plain(full[taken])
  if (anyDuplicated(short)) {
    warn_pleioscan(
      "More than one column is named {examples(twice)}. The later ones get a number.", "duplicate",
      twice = unique(short[duplicated(short)])
    )
  }
  names(table$columns) <- make.unique(short, sep = "_")
  table$traits <- names(table$columns)[ontology]
  table$full_names <- stats::setNames(full[ontology], table$traits)
  table
}
