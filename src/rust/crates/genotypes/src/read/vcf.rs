//! The Variant Call Format, 4.0 to 4.4. Only what a dosage needs is parsed or judged, so files
//! with a loose header, or with odd values in other fields, still load.

use super::batch::{Batch, MISSING, ONE, Units};
use super::cells::{self, Separator, number, shown};
use super::lines::{Flaw, Lines, Row};
use super::numbers::{leading_decimal, to_units};
use super::ploidy::Evidence;
use super::variant::{QUALITY_KEYS, Variant, names};
use super::{Options, Panel};
use crate::{Error, Place, Result, Texts};

const FIXED_COLUMNS: usize = 9;
const TAB: Separator = Separator(b'\t');

/// The separator, if this is the line that names the columns.
pub(super) fn header_separator(text: &[u8]) -> Option<Separator> {
    let starts = text.starts_with(b"#CHROM") || text.starts_with(b"\"#CHROM");
    let names_columns =
        |separator: &Separator| separator.split(text).take(3).eq([&b"#CHROM"[..], b"POS", b"ID"]);
    b"\t;, ".iter().filter(|_| starts).map(|&byte| Separator(byte)).find(names_columns)
}

pub(super) fn read(mut lines: Lines, options: &Options) -> Result<Panel> {
    let path = lines.path;
    let (separator, samples, header, place) = loop {
        let head = lines.head()?;
        let found =
            head.iter().enumerate().find_map(|(at, row)| Some((at, header_separator(row.text)?)));
        let Some((at, separator)) = found else {
            if let Some(row) =
                head.iter().find(|row| !row.text.contains(&b'#') && TAB.trimmed(row.text).len() > 7)
            {
                return Err(row.flaw("no #CHROM line comes before this one").in_file(path));
            }
            let rows = head.len();
            lines.skip(rows);
            continue;
        };
        let (header, place) = (head[at].text.to_vec(), Place::Line(head[at].line));
        let samples = names(separator.trimmed(&header).into_iter().skip(FIXED_COLUMNS));
        lines.skip(at + 1);
        break (
            separator,
            samples.map_err(|problem| Error::invalid(path, place, problem))?,
            header,
            place,
        );
    };
    let mut all = Batch::whole_file(samples.len(), options.target, path, place)?;
    let parse = |rows: &[Row]| {
        let mut batch = Batch::new(samples.len());
        for &row in rows {
            // Files that were joined end to end repeat their headers.
            if header_separator(row.text).is_some() && row.text != header {
                return Err(row.flaw("this header names other samples than the first"));
            } else if row.text[0] == b'#' {
                continue;
            } else if separator == TAB && !row.text.contains(&b'"') {
                record(row, &samples, &mut batch)?;
            } else {
                let text = separator.trimmed(row.text).join(&b'\t');
                record(Row { text: &text, ..row }, &samples, &mut batch)?;
            }
        }
        Ok(batch)
    };
    lines.parse(1, parse, |batch| all.append(batch))?;
    all.finish(samples, path, options)
}

fn record(row: Row, samples: &Texts, batch: &mut Batch) -> Result<(), Flaw> {
    let columns: Vec<_> =
        row.text.trim_ascii_end().splitn(FIXED_COLUMNS + 1, |&byte| byte == b'\t').collect();
    let [chromosome, position, id, reference, alternates, _, _, info, format, calls] = columns[..]
    else {
        return Err(row.flaw(format!("it has only {} columns, and no calls", columns.len())));
    };
    let text = |cell| cells::text(cell).map_err(|problem| row.flaw(problem));
    let (chromosome, id, reference, alternates) =
        (text(chromosome)?, text(id)?, text(reference)?, text(alternates)?);
    let quality = |key: &&[u8]| {
        info.split(|&byte| byte == b';')
            .find_map(|entry| entry.strip_prefix(*key)?.strip_prefix(b"="))
    };
    let variant = Variant {
        chromosome: &chromosome,
        position: cells::position(position).map_err(|problem| row.flaw(problem))?,
        id: &id,
        reference: &reference,
        alternates: alternates.split(',').collect(),
        qualities: match QUALITY_KEYS.iter().find_map(quality) {
            Some(values) if alternates.contains(',') => {
                values.split(|&byte| byte == b',').map(number).collect()
            }
            value => vec![value.and_then(number)],
        },
    };
    if !row.ended && stops_inside_a_call(calls) {
        return Err(row.flaw("the file stops in the middle of a call"));
    }
    let key = |key: &[u8]| format.split(|&byte| byte == b':').position(|field| field == key);
    let (call, dosage, alternates) = (key(b"GT"), key(b"DS"), variant.alternates.len());
    for (allele, site) in variant.markers().map_err(|problem| row.flaw(problem))? {
        let format = Format { call, dosage, allele, alternates };
        format.read(calls, samples, batch).map_err(|problem| row.flaw(problem))?;
        batch.push(site, Place::Line(row.line))?;
    }
    Ok(())
}

/// Whether the last call has fewer parts than any other.
fn stops_inside_a_call(calls: &[u8]) -> bool {
    let parts = |cell: &[u8]| {
        cell.split(|byte| b"/|:".contains(byte)).filter(|part| !part.is_empty()).count()
    };
    let mut counts = calls.rsplit(|&byte| byte == b'\t').map(parts);
    counts.next() < counts.min()
}

/// Where GT and DS stand in a sample's fields, and which of the alternate alleles is counted.
struct Format {
    call: Option<usize>,
    dosage: Option<usize>,
    allele: usize,
    alternates: usize,
}

impl Format {
    fn read(&self, mut calls: &[u8], samples: &Texts, batch: &mut Batch) -> Result<(), String> {
        let usual = self.call == Some(0) && self.alternates == 1;
        let mut taken = 0;
        loop {
            let out = &mut batch.dosages[taken..];
            let quick = match self.dosage {
                None if usual => take_calls(&mut calls, out, &mut batch.evidence),
                Some(1) if usual => take_dosages(&mut calls, out),
                _ => 0,
            };
            taken += quick;
            let end = memchr::memchr(b'\t', calls);
            let Some(slot) = batch.dosages.get_mut(taken) else { break };
            let cell = &calls[..end.unwrap_or(calls.len())];
            *slot = self.parse(cell, &mut batch.evidence).ok_or_else(|| {
                format!(
                    "sample {:?} has {}, which is not a valid call",
                    samples.get(taken),
                    shown(cell)
                )
            })?;
            let Some(end) = end else { break };
            (calls, taken) = (&calls[end + 1..], taken + 1);
        }
        match taken + 1 + memchr::memchr_iter(b'\t', calls).count() {
            found if found == samples.len() => Ok(()),
            found => Err(format!("it has {found} calls for {} samples", samples.len())),
        }
    }

    /// Any sample's fields. A dosage that is missing, negative or not given for each alternate
    /// allele yields to the call.
    fn parse(&self, cell: &[u8], evidence: &mut Evidence) -> Option<Units> {
        let field = |index: Option<usize>| cell.split(|&byte| byte == b':').nth(index?);
        let call = field(self.call).unwrap_or(b".");
        // Version 4.4 allows a phase before the first allele.
        let call = call.strip_prefix(b"|").or(call.strip_prefix(b"/")).unwrap_or(call);
        let alleles = call.split(|byte| b"/|".contains(byte));
        if let Some(dosages) = field(self.dosage) {
            let mut values = dosages.split(|&byte| byte == b',');
            let value = match self.alternates {
                1 => Some(dosages),
                _ if values.clone().count() == self.alternates => values.nth(self.allele - 1),
                _ => None,
            };
            if let Some(value) = value.filter(|value| !cells::is_unknown(value)) {
                let units = match leading_decimal(value) {
                    Some((units, length)) if length == value.len() => Some(units),
                    _ => Some(number(value)?).filter(|&dosage| dosage >= 0.0).map(to_units),
                };
                if units.is_some() {
                    if call != b"." {
                        evidence.note_call_beside_dosage(alleles.count());
                    }
                    return units;
                }
            }
        }
        let (mut copies, mut count, mut complete) = (0, 0, true);
        for allele in alleles {
            match allele {
                b"." | b"-1" => complete = false,
                _ => {
                    let allele: usize = std::str::from_utf8(allele).ok()?.parse().ok()?;
                    (allele <= self.alternates).then_some(())?;
                    copies += usize::from(allele == self.allele);
                }
            }
            count += 1;
        }
        if complete {
            evidence.note_call(count);
        }
        Some(if complete { copies.min(127) as Units * ONE } else { MISSING })
    }
}

/// The first four bytes of `text`, if they are a diploid call of 0 and 1 and one more.
#[inline(always)]
fn diploid_call(text: &[u8]) -> Option<(Units, u8)> {
    let &[first, phase, second, after] = text.first_chunk()?;
    let valid = (first | 1 == b'1') & (second | 1 == b'1') & ((phase == b'/') | (phase == b'|'));
    valid.then_some((Units::from((first & 1) + (second & 1)) * ONE, after))
}

/// What follows the tab that ends a sample's fields, if `text` starts between two of them.
#[inline(always)]
fn next_sample(text: &[u8]) -> Option<&[u8]> {
    match text {
        [b'\t', rest @ ..] => Some(rest),
        [b':', rest @ ..] => Some(&rest[memchr::memchr(b'\t', rest)? + 1..]),
        _ => None,
    }
}

/// Takes diploid calls while they are plain, and returns their number. Never takes the last.
fn take_calls(calls: &mut &[u8], out: &mut [Units], evidence: &mut Evidence) -> usize {
    let (mut rest, mut taken, mut called) = (*calls, 0, false);
    for slot in out {
        let units = match diploid_call(rest) {
            Some((units, _)) => units,
            None if rest.starts_with(b"./.") => MISSING,
            None => break,
        };
        let Some(next) = next_sample(&rest[3..]) else { break };
        (*slot, rest, taken, called) = (units, next, taken + 1, called | (units != MISSING));
    }
    if called {
        evidence.note_call(2);
    }
    *calls = rest;
    taken
}

/// The same for dosages that follow such calls.
fn take_dosages(calls: &mut &[u8], out: &mut [Units]) -> usize {
    let (mut rest, mut taken) = (*calls, 0);
    for slot in out {
        if !matches!(diploid_call(rest), Some((_, b':'))) && !rest.starts_with(b"./.:") {
            break;
        }
        let Some((units, length)) = leading_decimal(&rest[4..]) else { break };
        let Some(next) = next_sample(&rest[4 + length..]) else { break };
        (*slot, rest, taken) = (units, next, taken + 1);
    }
    *calls = rest;
    taken
}
