//! What kind of table a file is, from its first rows.

use super::Options;
use super::cells::{Separator, names, number, shown};
use super::columns::{Role, describing_roles, key, leading_columns, roles, unit};
use super::lines::{Flaw, Row};
use super::numbers::Coding;
use super::orientation::samples_in_rows;
use super::position::Unit;
use crate::Texts;

/// How the calls are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Dosages,
    Letters,
    /// DArTseq scores: 0 and 1 are the homozygotes, and 2 is the heterozygote.
    DartOneRow,
    /// The presence of the reference allele in one row, and of the other in the next.
    DartTwoRows,
    /// Doses of the allele that DArT calls Ref.
    DarTag,
    SamplesInRows,
}

pub(super) struct Layout {
    pub separator: Separator,
    pub kind: Kind,
    /// The columns before the calls.
    pub roles: Vec<Role>,
    pub unit: Unit,
    /// The cells of a row, with any empty ones that the header ends in.
    pub width: usize,
    /// The names of the columns of calls, if there is a header.
    pub names: Texts,
    pub columns: usize,
    /// The header's text, and the number of rows down to it.
    pub header: Vec<u8>,
    pub header_rows: usize,
    pub line: usize,
}

type SplitRow<'a> = Vec<&'a [u8]>;

const HAPMAP_START: [&str; 5] = ["rs", "alleles", "chrom", "pos", "strand"];
const HAPMAP_COLUMNS: usize = 11;

impl Layout {
    pub fn detect(head: &[Row], options: &Options) -> Result<Self, Flaw> {
        let (separator, width) = Separator::detect(head);
        // DArT puts rows about the plates above its header, with stars over the markers' columns.
        let starred = head.iter().rposition(|row| separator.split(row.text).next() == Some(b"*"));
        let at = starred.map_or_else(|| separator.first_full_row(head, width), |last| last + 1);
        let row = head[at.min(head.len() - 1)];
        let mut header = separator.trimmed(row.text);
        let body: Vec<_> =
            head.iter().skip(at + 1).take(12).map(|row| separator.trimmed(row.text)).collect();
        let mut layout = Self {
            separator,
            kind: Kind::Dosages,
            roles: vec![Role::Marker, Role::Alternate, Role::Reference],
            unit: Unit::Unknown,
            width: separator.split(row.text).count(),
            names: Texts::default(),
            columns: header.len().saturating_sub(3),
            header: Vec::new(),
            header_rows: at,
            line: row.line,
        };
        let coding = Coding::dosages(options);
        if is_bimbam(&header, &coding) && body.first().is_none_or(|cells| is_bimbam(cells, &coding))
        {
            return Ok(layout);
        }
        if width < 2 || body.is_empty() {
            return Err(row.flaw("it is neither a VCF nor a table with a header and rows of calls"));
        }
        if lacks_corner(&header, &body) {
            header.insert(0, b"");
            layout.width += 1;
        }
        let stars = |last: usize| {
            separator.split(head[last].text).enumerate().filter(|(_, cell)| cell == b"*").last()
        };
        let is_hapmap =
            header.iter().take(HAPMAP_START.len()).map(|name| key(name)).eq(HAPMAP_START);
        let leading = match starred.and_then(stars) {
            Some((last, _)) => last + 1,
            None if is_hapmap => HAPMAP_COLUMNS,
            None => leading_columns(&header),
        };
        let Some((described, columns)) =
            header.split_at_checked(leading).filter(|(_, columns)| !columns.is_empty())
        else {
            return Err(row.flaw("the header names no samples"));
        };
        if are_calls(columns) {
            return Err(row.flaw("calls stand where the header should be. Give each column a name"));
        }
        if let Some(stray) = stray_map_column(columns) {
            return Err(row.flaw(format!(
                "the column {} must come right after the markers' names",
                shown(stray)
            )));
        }
        layout.names = names(columns.iter().copied()).map_err(|problem| row.flaw(problem))?;
        (layout.columns, layout.header, layout.header_rows) =
            (columns.len(), row.text.to_vec(), at + 1);
        layout.roles = describing_roles(described);
        layout.unit = if is_hapmap { Unit::BasePairs } else { unit(described, &layout.roles) };
        layout.kind = match layout.dart_kind(described, &body[0], starred.is_some()) {
            Some(kind) => kind,
            None => layout
                .table_kind(described, &body, &coding, options)
                .map_err(|problem| row.flaw(problem))?,
        };
        Ok(layout)
    }

    fn dart_kind(&mut self, described: &[&[u8]], first: &[&[u8]], starred: bool) -> Option<Kind> {
        let column = |name: &str| described.iter().position(|cell| key(cell) == name);
        let (Some(id), Some(snp)) = (column("alleleid").or(column("cloneid")), column("snp"))
        else {
            return (column("markerid").is_some() && (starred || column("avgcountref").is_some()))
                .then_some(Kind::DarTag);
        };
        self.roles[snp] = Role::Alleles;
        // The row of a reference allele names no change, and has "--" in its id.
        let reference = first.get(snp).is_none_or(|cell| cell.is_empty())
            || first.get(id).is_some_and(|cell| memchr::memmem::find(cell, b"--").is_some());
        Some(if reference { Kind::DartTwoRows } else { Kind::DartOneRow })
    }

    fn table_kind(
        &self,
        described: &[&[u8]],
        body: &[SplitRow],
        coding: &Coding,
        options: &Options,
    ) -> Result<Kind, &'static str> {
        let calls = body.iter().flat_map(|cells| cells.iter().skip(described.len()).take(200));
        let (numbers, words): (Vec<&&[u8]>, Vec<_>) =
            calls.filter(|cell| !coding.is_missing(cell)).partition(|cell| number(cell).is_some());
        let letters = words.len() > numbers.len()
            || (numbers.is_empty() && self.roles.contains(&Role::Alleles));
        let has_map = self.roles.iter().any(|role| !matches!(role, Role::Marker | Role::Other));
        let in_rows = match self.roles.iter().position(|&role| role == Role::Marker) {
            Some(at) if !has_map => {
                let row_names: Vec<_> =
                    body.iter().filter_map(|cells| cells.get(at).copied()).collect();
                samples_in_rows(described[at], &row_names, &self.names, options).ok_or(
                    "its names do not show whether the samples are in rows or in columns. Give a \
                     `map` that has its markers, or set `samples_in`",
                )?
            }
            _ if options.samples_in_rows == Some(true) => {
                return Err("it has a map in its columns, so its rows are markers");
            }
            _ => false,
        };
        match (in_rows, letters) {
            (true, true) => Err("calls in letters need the markers in rows. Transpose the table"),
            (true, false) => Ok(Kind::SamplesInRows),
            (false, true) => Ok(Kind::Letters),
            (false, false) => Ok(Kind::Dosages),
        }
    }
}

/// BIMBAM has no header: a row is a name, the counted allele, the other allele and the dosages.
fn is_bimbam(cells: &[&[u8]], coding: &Coding) -> bool {
    let is_allele = |cell: &[u8]| {
        matches!(cell, [letter] if letter.is_ascii_alphabetic())
            || (!cell.is_empty() && cell.iter().all(|byte| b"ACGTN-*".contains(byte)))
    };
    let is_dosage = |cell: &&[u8]| coding.is_missing(cell) || number(cell).is_some();
    matches!(cells, [_, counted, other, dosages @ ..]
        if is_allele(counted) && is_allele(other) && !dosages.is_empty() && dosages.iter().take(20).all(is_dosage))
}

/// Whether the header lacks the cell above the row names, as R's `write.table()` leaves it.
fn lacks_corner(header: &[&[u8]], body: &[SplitRow]) -> bool {
    let numbered = |cells: &SplitRow| number(cells[0]).is_some() && number(cells[1]).is_none();
    !header.is_empty()
        && body.iter().all(|cells| cells.len() == header.len() + 1)
        && (roles(&header[..1]) == [None] || body.iter().all(numbered))
}

/// Samples may be numbered, but not with fractions or with few numbers again and again.
fn are_calls(cells: &[&[u8]]) -> bool {
    let first = &cells[..cells.len().min(50)];
    let is_letters =
        |cell: &[u8]| cell.len() <= 8 && cell.iter().all(|byte| b"ACGTN/".contains(byte));
    let is_dosage =
        |cell: &[u8]| number(cell).is_some_and(|value| value <= 8.0) && !cell.starts_with(b"00");
    let repeats = || (1..first.len()).any(|at| first[..at].contains(&first[at]));
    let fraction = || first.iter().any(|cell| cell.starts_with(b"0.") || *cell == b"0");
    first.iter().all(|cell| is_dosage(cell) || is_letters(cell)) && (repeats() || fraction())
}

/// A column of the map among those of the calls, where it would pass for a sample.
fn stray_map_column<'a>(names: &[&'a [u8]]) -> Option<&'a [u8]> {
    let words = ["chr", "chrom", "chromosome", "pos", "position"];
    names
        .iter()
        .copied()
        .find(|name| words.iter().any(|word| name.eq_ignore_ascii_case(word.as_bytes())))
}
