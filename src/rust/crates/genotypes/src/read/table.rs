//! Tables of calls: HapMap, DArT's reports, BIMBAM and tables of dosages or letters.

use super::batch::{Batch, MISSING, ONE};
use super::cells::Cells;
use super::columns::Description;
use super::layout::{Kind, Layout};
use super::letters::Alphabet;
use super::lines::{Flaw, Lines, Row};
use super::numbers::Coding;
use super::{Options, Panel, transposed};
use crate::{Place, Result, Site};

pub(super) fn read(mut lines: Lines, options: &Options) -> Result<Panel> {
    let path = lines.path;
    let layout = Layout::detect(&lines.head()?, options).map_err(|flaw| flaw.in_file(path))?;
    lines.skip(layout.header_rows);
    if layout.kind == Kind::SamplesInRows {
        return transposed::read(lines, &layout, options);
    }
    let all = parse_rows(lines, &layout, options, options.target)?;
    all.finish(layout.names, layout.unit, path, options)
}

/// Packs each remaining row as a marker.
pub(super) fn parse_rows(
    lines: Lines,
    layout: &Layout,
    options: &Options,
    target: Option<&std::path::Path>,
) -> Result<Batch> {
    let coding = match layout.kind {
        Kind::DartOneRow => Coding::scores(options, &[0, 2, 1]),
        Kind::DartTwoRows => Coding::scores(options, &[0, 1]),
        _ => Coding::dosages(options),
    };
    let parser = Parser { layout, coding, alphabet: Alphabet::new() };
    let group = if layout.kind == Kind::DartTwoRows { 2 } else { 1 };
    let mut all = Batch::whole_file(layout.columns, target, lines.path, Place::Line(layout.line))?;
    let parse = |rows: &[Row]| {
        let mut batch = Batch::new(layout.columns);
        for rows in rows.chunks(group) {
            match (layout.kind, rows) {
                // Files that were joined end to end repeat their headers.
                (_, [row]) if row.text == layout.header => {}
                (Kind::DartTwoRows, &[first, second]) => parser.pair(first, second, &mut batch)?,
                (Kind::DartTwoRows, _) => {
                    return Err(rows[0].flaw("the marker's second row is missing"));
                }
                (Kind::Letters, _) => parser.letters(rows[0], &mut batch)?,
                _ => parser.dosages(rows[0], &mut batch)?,
            }
        }
        Ok(batch)
    };
    lines.parse(group, parse, |batch| all.append(batch))?;
    Ok(all)
}

struct Parser<'a> {
    layout: &'a Layout,
    coding: Coding<'a>,
    alphabet: Alphabet,
}

impl Parser<'_> {
    fn flaw(&self, row: Row, (column, problem): (Option<usize>, String)) -> Flaw {
        match column {
            Some(at) if self.layout.names.is_empty() => {
                row.flaw(format!("sample {} has {problem}", at + 1))
            }
            Some(at) => row.flaw(format!("column {:?} has {problem}", self.layout.names.get(at))),
            None => row.flaw(problem),
        }
    }

    /// What a row says of its marker, and the cells of its calls.
    fn describe<'a>(&self, row: Row<'a>) -> Result<(Description<'a>, Cells<'a>), Flaw> {
        let mut cells = self.layout.separator.split(row.text);
        let marker = Description::read(&self.layout.roles, &mut cells)
            .map_err(|problem| row.flaw(problem))?;
        let Layout { separator, roles, width, .. } = self.layout;
        marker.check_uncut(row, *separator, roles, *width)?;
        let name = marker.site().name;
        if ["total", "sum", "mean", "average"].iter().any(|word| name.eq_ignore_ascii_case(word)) {
            return Err(row.flaw(format!("{name:?} is a summary of the other rows. Remove it")));
        }
        Ok((marker, cells))
    }

    /// Fills in the batch's next dosages.
    fn numbers<'a>(&self, row: Row<'a>, batch: &mut Batch) -> Result<Description<'a>, Flaw> {
        let (marker, cells) = self.describe(row)?;
        self.coding.read(cells, &mut batch.dosages).map_err(|failure| self.flaw(row, failure))?;
        Ok(marker)
    }

    fn dosages(&self, row: Row, batch: &mut Batch) -> Result<(), Flaw> {
        let marker = self.numbers(row, batch)?;
        let mut site = marker.site();
        match self.layout.kind {
            // The report gives no bases, so DArT's own labels say which allele is counted.
            Kind::DarTag => (site.reference, site.alternate) = ("Snp", "Ref"),
            Kind::DartOneRow => batch.evidence.note_call(2),
            _ => {}
        }
        Ok(batch.push(site, marker.position, Place::Line(row.line))?)
    }

    fn pair(&self, first: Row, second: Row, batch: &mut Batch) -> Result<(), Flaw> {
        let reference = self.numbers(first, batch)?;
        let has_reference = batch.dosages.clone();
        let marker = self.numbers(second, batch)?;
        let clone = |marker: &Description| marker.site().name.split('|').next().map(str::to_owned);
        if clone(&reference) != clone(&marker) || marker.site().alternate.is_empty() {
            return Err(second.flaw("it is not the second row of the marker above it"));
        }
        for (units, reference) in batch.dosages.iter_mut().zip(has_reference) {
            let called = (reference != MISSING) & (*units != MISSING) & (reference | *units != 0);
            *units =
                if called { ONE.wrapping_add(*units).wrapping_sub(reference) } else { MISSING };
        }
        batch.evidence.note_call(2);
        Ok(batch.push(marker.site(), marker.position, Place::Line(second.line))?)
    }

    fn letters(&self, row: Row, batch: &mut Batch) -> Result<(), Flaw> {
        let (marker, cells) = self.describe(row)?;
        if !row.ended {
            let lengths: Vec<_> =
                cells.clone().filter(|cell| !cell.is_empty()).map(<[u8]>::len).collect();
            if matches!(&lengths[..], [first, others @ .., 1] if *first > 1 && !others.contains(&1))
            {
                return Err(row.flaw("the file stops in the middle of a call"));
            }
        }
        let calls = self.alphabet.read(cells, self.layout.columns, &marker.alleles, &self.coding);
        let calls = calls.map_err(|failure| self.flaw(row, failure))?;
        if let Some(alleles) = calls.ploidy {
            batch.evidence.note_call(alleles.into());
        }
        let others = calls.dosages(&mut batch.dosages);
        let [reference, alternate] = calls.alleles();
        Ok(batch.push(
            Site { reference, alternate, others, ..marker.site() },
            marker.position,
            Place::Line(row.line),
        )?)
    }
}
