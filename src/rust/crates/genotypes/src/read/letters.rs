//! Calls written as letters: `AG`, `A/G`, `AAAG`, or one IUPAC letter for two alleles.

use super::batch::{MISSING, ONE, Units};
use super::cells::{Cells, shown};
use super::numbers::Coding;
use crate::OtherAlleles;

/// In alphabetical order. B is the second allele of arrays; D, I, + and - are indels.
const ALLELES: [&str; 9] = ["A", "B", "C", "D", "G", "I", "T", "+", "-"];
const DELETION: usize = 8;
/// A tally has five bits for each allele, and then for these, so that adding letters counts them.
const COPIES: usize = 9;
const UNKNOWN: usize = 10;
const INVALID: usize = 11;

type Tally = u64;

const fn one(slot: usize) -> Tally {
    1 << (5 * slot)
}

fn count(tally: Tally, slot: usize) -> u32 {
    (tally >> (5 * slot) & 31) as u32
}

fn slot_of(allele: &[u8]) -> Option<usize> {
    ALLELES.iter().position(|known| known.as_bytes().eq_ignore_ascii_case(allele))
}

/// The tally of each byte within a longer call, and as a call by itself.
pub(super) struct Alphabet {
    within: [Tally; 256],
    alone: [Tally; 256],
}

/// The calls of one marker.
pub(super) struct Letters {
    tallies: Vec<Tally>,
    /// The reference allele, then the alternate one.
    slots: Vec<usize>,
    pub ploidy: Option<u8>,
}

impl Alphabet {
    pub fn new() -> Self {
        let within: [Tally; 256] = std::array::from_fn(|byte| match byte as u8 {
            b'/' | b'|' | b':' | b'_' | b' ' => 0,
            b'N' | b'n' | b'?' | b'.' | b'0' => one(UNKNOWN),
            byte => slot_of(&[byte]).map_or(one(INVALID), |slot| one(slot) + one(COPIES)),
        });
        let alone = std::array::from_fn(|byte| {
            let pair = match (byte as u8).to_ascii_uppercase() {
                b'R' => *b"AG",
                b'Y' => *b"CT",
                b'S' => *b"CG",
                b'W' => *b"AT",
                b'K' => *b"GT",
                b'M' => *b"AC",
                b'H' => *b"AB",
                b'0' => *b"+-",
                byte => [byte; 2],
            };
            pair.iter().map(|&byte| within[usize::from(byte)]).sum()
        });
        Self { within, alone }
    }

    /// Reads the calls of `samples`. `listed` are the alleles that the row names, reference first.
    pub fn read(
        &self,
        mut cells: Cells,
        samples: usize,
        listed: &[&[u8]],
        coding: &Coding,
    ) -> Result<Letters, (Option<usize>, String)> {
        let listed: Vec<_> = listed.iter().filter_map(|allele| slot_of(allele)).collect();
        // A dash, and TASSEL's 0 for its heterozygote, are alleles only where the row says so.
        let dash = if listed.contains(&DELETION) { 0 } else { 31 * one(DELETION) };
        let (mut tallies, mut seen, mut ploidy) = (vec![0; samples], 0, 0);
        let mut taken = 0;
        for (slot, cell) in tallies.iter_mut().zip(&mut cells) {
            let tally = match *cell {
                [letter] => self.alone[usize::from(letter)],
                [a, b] => self.within[usize::from(a)] + self.within[usize::from(b)],
                _ if cell.len() > 31 => one(INVALID),
                _ => cell.iter().map(|&byte| self.within[usize::from(byte)]).sum(),
            };
            let copies = count(tally, COPIES);
            if copies == ploidy && (tally < one(UNKNOWN)) & (tally & dash == 0) {
                *slot = tally;
            } else if count(tally, INVALID) > 0
                || (tally >= one(UNKNOWN) && copies >= ploidy.max(2) && ploidy > 0)
            {
                if !coding.is_missing(cell) {
                    let advice = "If it is a missing call, give it as `na`";
                    return Err((
                        Some(taken),
                        format!("{}, which is not a call. {advice}", shown(cell)),
                    ));
                }
            } else if count(tally, UNKNOWN) == 0 && tally & dash == 0 && copies > 0 {
                if ploidy > 0 {
                    return Err((
                        Some(taken),
                        format!("{} among calls of {ploidy} alleles", shown(cell)),
                    ));
                }
                (*slot, ploidy) = (tally, copies);
            }
            seen |= *slot;
            taken += 1;
        }
        cells.check_count(taken, samples).map_err(|problem| (None, problem))?;
        let ploidy = (ploidy > 0).then_some(ploidy as u8);
        let mut slots = order_alleles(listed, seen);
        keep_commonest(&mut slots, &tallies);
        Ok(Letters { tallies, slots, ploidy })
    }
}

/// Listed alleles keep their places. Others follow alphabetically, first taking the place of a
/// listed one that no call holds.
fn order_alleles(mut slots: Vec<usize>, seen: Tally) -> Vec<usize> {
    let absent = |slot: &usize| count(seen, *slot) == 0;
    slots.dedup();
    for slot in (0..ALLELES.len()).filter(|slot| !absent(slot)) {
        match slots.iter().rposition(absent) {
            _ if slots.contains(&slot) => {}
            Some(place) if slots.len() > 1 => slots[place] = slot,
            _ => slots.push(slot),
        }
    }
    slots
}

/// Drops the rarest alleles until two are left.
fn keep_commonest(slots: &mut Vec<usize>, tallies: &[Tally]) {
    let copies = |slot: usize| tallies.iter().map(|&tally| count(tally, slot)).sum::<u32>();
    while slots.len() > 2 {
        slots.remove((0..slots.len()).rev().min_by_key(|&at| copies(slots[at])).unwrap_or(0));
    }
}

impl Letters {
    /// The reference and alternate alleles; empty where there is none.
    pub fn alleles(&self) -> [&'static str; 2] {
        [0, 1].map(|index| self.slots.get(index).map_or("", |&slot| ALLELES[slot]))
    }

    pub fn dosages(&self, out: &mut [Units]) -> OtherAlleles {
        let alternate = self.slots.get(1).copied().unwrap_or(INVALID);
        let others =
            self.slots.iter().fold(one(COPIES) - 1, |rest, &slot| rest & !(31 * one(slot)));
        let mut seen = 0;
        for (units, &tally) in out.iter_mut().zip(&self.tallies) {
            let called = (tally != 0) & (tally & others == 0);
            *units = if called { count(tally, alternate) * ONE } else { MISSING };
            seen |= tally;
        }
        if seen & others == 0 { OtherAlleles::None } else { OtherAlleles::Masked }
    }
}
