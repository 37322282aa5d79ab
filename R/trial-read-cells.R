# From a file to its cells: `text`, a character matrix with a row for each row of the file, and for
# a text file its `separator` and the number of `fields` in each row.

read_text_cells <- function(path, encoding, call) {
  text <- decode_file(path, encoding, call)
  first_lines <- grep("\\S", strsplit(substr(text, 1, 1e5), "\n", fixed = TRUE)[[1]], value = TRUE)
  if (length(first_lines) == 0) abort_pleioscan("{.file {path}} is empty.", "file", call = call)
  separator <- find_separator(utils::head(first_lines, 200))
  if (separator == " ") {
    text <- spaces_to_tabs(text)
    separator <- "\t"
  }
  fields <- count_fields(text, separator)
  # A first line as wide as any, with two columns at least, keeps fread() from guessing.
  top <- paste(seq_len(max(fields, 2)), collapse = separator)
  columns <- rlang::try_fetch(
    data.table::fread(
      text = paste0(top, "\n", text, "\n"), sep = separator, header = TRUE,
      colClasses = "character", na.strings = NULL, fill = TRUE, encoding = "UTF-8",
      data.table = FALSE, showProgress = FALSE, nThread = 1
    ),
    warning = function(problem) NULL, error = function(problem) NULL
  )
  opened <- attr(fields, "open_quote")
  if (is.null(columns) || !is.na(opened)) {
    abort_pleioscan(
      "{.file {path}} has a quotation mark that is not closed{where}.", "file",
      where = if (is.na(opened)) "" else paste(", in line", opened), call = call
    )
  }
  text <- matrix(unlist(columns, use.names = FALSE), nrow(columns))
  doubled <- grep("\"\"", text, fixed = TRUE)
  text[doubled] <- gsub("\"\"", "\"", text[doubled], fixed = TRUE)
  list(text = text, separator = separator, fields = fields[seq_len(nrow(text))])
}

# The whole file as one string, with plain line ends.
decode_file <- function(path, encoding, call) {
  fail <- function(problem) {
    abort_pleioscan(
      c(
        "Cannot read {.file {path}} as {encoding} text.",
        x = "{conditionMessage(problem)}",
        i = "Excel saves CSV as {.code encoding = \"windows-1252\"}, and Unicode text as
             {.code encoding = \"UTF-16\"}."
      ),
      "file",
      call = call
    )
  }
  text <- rlang::try_fetch(iconv(list(read_bytes(path)), encoding, "UTF-8"),
    warning = fail, error = function(problem) fail(simpleError("It is damaged or is not text."))
  )
  if (is.na(text) || !validUTF8(text)) fail(simpleError("It has another encoding."))
  # Excel may begin a file with a byte-order mark, or with a line that names the separator.
  text <- sub("^\ufeff?(\"?sep=.\"?(?=[\r\n]))?", "", text, perl = TRUE)
  gsub("\r", "\n", gsub("\r\n", "\n", text, fixed = TRUE), fixed = TRUE)
}

# gzfile() reads plain files too.
read_bytes <- function(path) {
  connection <- gzfile(path, "rb")
  on.exit(close(connection))
  chunks <- list(raw())
  while (length(chunk <- readBin(connection, "raw", 2^18)) > 0) chunks <- c(chunks, list(chunk))
  bytes <- unlist(chunks)
  # gzfile() passes over a missing end, where gzip keeps the length of what it last packed.
  if (identical(readBin(path, "raw", 2), as.raw(c(0x1f, 0x8b)))) {
    end <- utils::tail(readBin(path, "raw", file.size(path)), 4)
    if (sum(as.integer(end) * 256^(0:3)) > length(bytes)) stop("cut short")
  }
  bytes
}

# The number of fields in each row, where a quoted field may hold separators and line ends.
count_fields <- function(text, separator) {
  start <- paste0("(?:^|(?<=[\n", separator, "])) *\"")
  quoted <- paste0(start, "(?:[^\"]++|\"\")*+\"")
  bare <- gsub(quoted, "x", text, perl = TRUE, useBytes = TRUE)
  rows <- strsplit(bare, "\n", fixed = TRUE, useBytes = TRUE)[[1]]
  shortened <- gsub(separator, "", rows, fixed = TRUE, useBytes = TRUE)
  structure(nchar(rows, "bytes") - nchar(shortened, "bytes") + 1L,
    open_quote = grep(start, rows, perl = TRUE, useBytes = TRUE)[1]
  )
}

spaces_to_tabs <- function(text) {
  text <- gsub("(?m)^ +| +$", "", text, perl = TRUE)
  gsub("\"[^\"\n]*\"(*SKIP)(*FAIL)| +", "\t", text, perl = TRUE)
}

# A separator splits most lines alike. A decimal comma can too, but it does not split the header, so
# the one that begins to do so first is taken.
find_separator <- function(lines) {
  text <- paste(lines, collapse = "\n")
  separators <- c("\t", ";", ",", "|")
  counts <- c(
    lapply(separators, count_fields, text = text), list(count_fields(spaces_to_tabs(text), "\t"))
  )
  alike <- lapply(counts, function(fields) fields == which.max(c(0, tabulate(fields)[-1], 0.5)))
  start <- mapply(function(fields, alike) which(alike & c(fields[-1], 2) > 1)[1], counts, alike)
  often <- vapply(alike, sum, 0)
  start[often <= max(often) / 2] <- NA
  c(separators[which.min(start[seq_along(separators)])], if (max(often) > 1) " ", ",")[[1]]
}

read_sheet_cells <- function(path, sheet, call) {
  reading <- function(code) {
    rlang::try_fetch(code, error = function(problem) {
      abort_pleioscan(
        c("Cannot read {.file {path}} as a workbook.", x = "{conditionMessage(problem)}"), "file",
        call = call
      )
    })
  }
  read <- switch(readxl::format_from_signature(path),
    xls = readxl::read_xls,
    readxl::read_xlsx
  )
  cells <- reading(read(path, sheet,
    range = readxl::cell_limits(c(1, 1), c(NA, NA)), col_names = FALSE, col_types = "list",
    progress = FALSE, .name_repair = "minimal"
  ))
  others <- if (is.null(sheet)) reading(readxl::excel_sheets(path))
  if (length(others) > 1) {
    inform_pleioscan(
      "Reading the sheet {examples(others[1])}. {.arg sheet} can also be {examples(others[-1])}.",
      "sheet"
    )
  }
  list(text = matrix(as.character(unlist(lapply(cells, sheet_text))), nrow(cells)))
}

sheet_text <- function(cells) {
  number <- vapply(cells, is.numeric, TRUE)
  text <- character(length(cells))
  text[number] <- sprintf("%.15g", unlist(cells[number]))
  text[!number] <- vapply(cells[!number], function(cell) {
    if (is.na(cell)) "" else if (is.character(cell)) cell else format(cell)
  }, "")
  text
}
