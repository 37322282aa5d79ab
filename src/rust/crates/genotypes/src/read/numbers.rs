//! Dosages written as numbers.

use super::Options;
use super::batch::{MISSING, ONE, Units};
use super::cells::{Cells, is_unknown, number, shown};

/// A plain decimal at the start of `text`, and its length.
#[inline(always)]
pub(super) fn leading_decimal(text: &[u8]) -> Option<(Units, usize)> {
    let digit = |byte: &u8| byte.is_ascii_digit().then(|| Units::from(byte - b'0'));
    let mut units = digit(text.first()?)? * ONE;
    if text.get(1) != Some(&b'.') {
        return Some((units, 1));
    }
    let mut length = 2;
    while let Some(digit) = text.get(length).and_then(digit) {
        units += match length {
            2..6 => digit * [1000, 100, 10, 1][length - 2],
            6 => Units::from(digit >= 5),
            _ => 0,
        };
        length += 1;
    }
    Some((units, length))
}

/// A dosage that is not negative. One that is absurdly large stays so.
pub(super) fn to_units(dosage: f64) -> Units {
    (dosage.min(1e5) * f64::from(ONE) + 0.5) as Units
}

/// How a table spells its dosages.
pub(super) struct Coding<'a> {
    missing: &'a [&'a str],
    shift: f64,
    /// The value of each cell of one byte that is valid.
    single: [Option<Units>; 256],
}

impl<'a> Coding<'a> {
    pub fn dosages(options: &'a Options) -> Self {
        let shift = f64::from(u8::from(options.centred));
        let mut coding = Self { missing: &options.missing, shift, single: [None; 256] };
        for byte in b"0123456789.-?" {
            coding.single[usize::from(*byte)] = coding.parse(&[*byte]).ok();
        }
        coding
    }

    /// DArTseq's scores, which stand for these dosages.
    pub fn scores(options: &'a Options, dosages: &[Units]) -> Self {
        let mut coding = Self { shift: f64::NAN, ..Self::dosages(options) };
        for (score, slot) in coding.single[usize::from(b'0')..][..10].iter_mut().enumerate() {
            *slot = dosages.get(score).map(|dosage| dosage * ONE);
        }
        coding
    }

    pub fn is_missing(&self, cell: &[u8]) -> bool {
        is_unknown(cell) || self.missing.iter().any(|word| word.as_bytes() == cell)
    }

    /// Reads one dosage for each of `out`. A failure gives the position of its cell, if it has one.
    pub fn read(&self, mut cells: Cells, out: &mut [Units]) -> Result<(), (Option<usize>, String)> {
        let plain = self.shift == 0.0 && self.missing.is_empty();
        let mut taken = 0;
        let mut in_runs = plain;
        loop {
            // Runs are given up as soon as one fails at its start, as among fractions.
            if in_runs && cells.at_single_byte() {
                let run = cells.take_digits(&mut out[taken..], ONE);
                (taken, in_runs) = (taken + run, run > 0);
            }
            taken +=
                cells.take_single_bytes(&mut out[taken..], |byte| self.single[usize::from(byte)]);
            let Some(slot) = out.get_mut(taken) else { break };
            let Some(cell) = cells.next() else { break };
            *slot = match leading_decimal(cell) {
                Some((units, length)) if plain && length == cell.len() => units,
                _ => self.parse(cell).map_err(|problem| (Some(taken), problem))?,
            };
            taken += 1;
        }
        cells.check_count(taken, out.len()).map_err(|problem| (None, problem))
    }

    fn parse(&self, cell: &[u8]) -> Result<Units, String> {
        if self.is_missing(cell) {
            return Ok(MISSING);
        }
        let value = number(cell).ok_or_else(|| {
            format!(
                "{}, which is not a dosage. If it is a missing call, give it as `na`",
                shown(cell)
            )
        })?;
        let dosage = value + self.shift;
        if dosage.is_nan() {
            let score = (0..10u8).find(|&score| f64::from(score) == value);
            let units = score.and_then(|score| self.single[usize::from(b'0' + score)]);
            units.ok_or_else(|| format!("{value}, which is not a score of this DArT report"))
        } else if dosage > -5e-5 {
            Ok(to_units(dosage))
        } else if dosage >= -1.0 && self.shift == 0.0 {
            Err(format!(
                "{value}. If the table is coded -1, 0, 1, set `centred = TRUE`; if this is a \
                 missing call, give it as `na`"
            ))
        } else {
            Err(format!("{value}, which is below zero. If it is a missing call, give it as `na`"))
        }
    }
}
