//! Dosages as 16-bit levels, so that distances take whole-number vector arithmetic.
//!
//! The ploidy is near the top of the range. A call has an even level. A missing one has the odd
//! level next to its marker's mean.

use crate::Calls;

#[derive(Clone, Copy)]
pub struct Levels {
    pub ploidy: u16,
    per_allele: u16,
}

impl Levels {
    pub fn new(ploidy: u8) -> Self {
        let ploidy = u16::from(ploidy);
        Self { ploidy, per_allele: (u16::MAX / ploidy) & !1 }
    }

    pub fn decode(self, calls: Calls, out: &mut [u16]) {
        let half = f64::from(self.per_allele / 2);
        let level = |dosage: f64| 2.0 * (dosage * half).round_ties_even();
        calls.decode_with(out, level(calls.mean()) as u16 | 1, level);
    }

    pub fn of_call(self, call: u16) -> u16 {
        call * self.per_allele
    }

    /// The nearest whole dosage, unless the call is missing.
    pub fn call(self, level: u16) -> Option<usize> {
        let step = u32::from(self.per_allele);
        (level & 1 == 0).then_some(((u32::from(level) + step / 2) / step) as usize)
    }
}
