# Tables of facts about genes. Each reader gives `names`, a list of the ways in which its rows name
# their genes, best first, and any of the columns symbol, description, go, arabidopsis, pfam and
# namespace.

read_facts <- function(source, encoding, call) {
  if (is.data.frame(source)) {
    lines <- do.call(paste, c(unname(lapply(source, as_ids)), sep = "\t"))
    return(c(go_table_facts(lines, "`info`", call), label = "`info`"))
  }
  lines <- read_lines(source, encoding, call)
  top <- utils::head(lines[!startsWith(lines, "!")], 50)
  facts <- if (any(grepl("locusName|^(PAC:)?[0-9]+(\t[^\t]+){3}(\t[^\t]*){7}", top, TRUE))) {
    phytozome_facts(source, encoding, call)
  } else if (any(grepl("^([^\t]*\t){4}GO:[0-9]{7}(\t[^\t]*){3}\t[PFC]\t", top))) {
    gaf_facts(lines, source, call)
  } else {
    go_table_facts(lines, basename(source), call)
  }
  c(facts, label = basename(source))
}

read_lines <- function(path, encoding, call) {
  strsplit(decode_file(existing_file(path, call), encoding, call), "\n", fixed = TRUE)[[1]]
}

# The columns of the releases that have no header.
phytozome_columns <- c(
  "pacid", "locusname", "transcriptname", "peptidename", "pfam", "panther", "kog", "ec", "ko", "go",
  "best-hit-arabi-name", "arabi-symbol", "arabi-defline"
)

phytozome_facts <- function(path, encoding, call) {
  cells <- trimws(read_text_cells(path, encoding, call)$text)
  header <- sort(row(cells)[tolower(cells) == "locusname"])[1]
  columns <- if (is.na(header)) phytozome_columns else tolower(cells[header, ])
  cells <- cells[seq_len(nrow(cells)) > max(0, header, na.rm = TRUE), , drop = FALSE]
  column <- function(pattern) {
    index <- grep(pattern, columns)[1]
    if (isTRUE(index <= ncol(cells))) cells[, index]
  }
  facts <- list(
    names = list(column("^locusname$"), column("^transcriptname$")),
    symbol = column("arabi-symbol$"), description = column("arabi-defline$"), go = column("^go$"),
    arabidopsis = column("arabi-name$"), pfam = column("^pfam$")
  )
  Filter(Negate(is.null), facts)
}

# GAF 2: the object's ID is in column 2, its symbol in 3, its name in 10 and its synonyms in 11.
gaf_facts <- function(lines, path, call) {
  records <- which(!startsWith(lines, "!") & grepl("\\S", lines, perl = TRUE))
  fields <- strsplit(lines[records], "\t", fixed = TRUE)
  short <- records[lengths(fields) < 13]
  if (length(short) > 0) {
    abort_pleioscan("Line {short[1]} of {.file {path}} has too few fields for a GAF.", "file",
      call = call
    )
  }
  before <- cumsum(lengths(fields)) - lengths(fields)
  cells <- unlist(fields)
  field <- function(index) cells[before + index]
  synonyms <- strsplit(field(11), "|", fixed = TRUE)
  synonym <- function(index) vapply(synonyms, `[`, "", index)
  namespaces <- c(P = "biological_process", F = "molecular_function", C = "cellular_component")
  list(
    names = c(lapply(c(2, 3, 10), field), lapply(1:3, synonym)),
    symbol = field(3), description = field(10), namespace = unname(namespaces[field(9)]),
    go = replace(field(5), grepl("(^|\\|)NOT($|\\|)", field(4)), NA)
  )
}

# A line's gene is its first field that is not a term, so titles, headers, the separator and the
# order of the two columns do not matter.
go_table_facts <- function(lines, label, call) {
  term <- "(?i)(GO:)+[0-9]{7}"
  lines <- grep(term, lines, value = TRUE, perl = TRUE)
  if (length(lines) == 0) {
    abort_pleioscan(
      c(
        "{label} has no GO term, such as GO:0016117.",
        i = "{.arg info} takes Phytozome's annotation_info, a GAF, or a table of genes and terms."
      ),
      "file",
      call = call
    )
  }
  rest <- sub("^[\\s,;|\"]+", "", gsub(term, "", lines, perl = TRUE), perl = TRUE)
  list(names = list(sub("[\\s,;|\"].*", "", rest, perl = TRUE)), go = lines)
}

# Adds the `row` of the gene that each fact is about.
match_facts <- function(facts, models, call) {
  genes <- models$genes
  transcripts <- models$transcripts
  known <- tolower(c(
    models$gene, genes$id, genes$name, transcripts$id, without_prefix(transcripts$id),
    transcripts$name
  ))
  rows <- c(rep(seq_along(genes$id), 3), rep(transcripts$row, 3))
  # A symbol that two genes share names neither, unless it is also a gene's ID.
  first <- match(known, known)
  shared <- first[which(rows != rows[first])]
  rows[shared[shared > 2 * length(genes$id)]] <- NA
  named <- facts$names[[1]]
  facts$row <- rep(NA_integer_, length(named))
  for (names in Filter(Negate(is.null), facts$names)) {
    open <- which(is.na(facts$row))
    facts$row[open] <- rows[match(tolower(names[open]), known, incomparables = c(NA, ""))]
  }
  report_unknown_genes(unique(named[is.na(facts$row) & nzchar(named)]), facts, models, call)
  facts
}

report_unknown_genes <- function(unknown, facts, models, call) {
  if (all(is.na(facts$row))) {
    abort_pleioscan(
      c(
        "No gene in {facts$label} is in the GFF3 file.",
        i = "The first has {examples(unknown, 3)}; the second has {examples(models$gene, 3)}.",
        i = "Are they of the same genome and release?"
      ),
      "no_common_genes",
      call = call
    )
  }
  if (length(unknown) > 0) {
    inform_pleioscan(
      "{count_of(length(unknown), 'gene')} in {facts$label} but not in the GFF3 file will be left
       out: {examples(unknown)}.",
      "unmatched",
      genes = unknown
    )
  }
}
