//! From a marker's dosages to the columns that a model tests.

use crate::{Calls, Encoding};

/// Each is defined on whole dosages, and runs in a straight line between neighbouring ones.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Coding {
    Additive,
    /// At least one copy of `alt`.
    Dominant,
    /// Nothing but `alt`.
    Recessive,
    /// The dosage, and whether it is heterozygous.
    Genotypic,
}

impl Coding {
    pub fn terms(self) -> usize {
        if self == Self::Genotypic { 2 } else { 1 }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Untestable {
    Monomorphic,
    Rare,
}

pub struct Coder {
    pub coding: Coding,
    pub ploidy: u8,
    /// How many samples must differ from the commonest class.
    pub min_carriers: usize,
    /// Sets of samples within each of which a marker must vary, beside the set of all.
    pub subsets: Vec<Vec<usize>>,
}

impl Coder {
    /// Writes a centred column for each term to `columns`, with zero for a missing call, and gives
    /// their number. The heterozygous term is left out where too few samples would decide it.
    pub fn code(&self, calls: Calls, columns: &mut [f32]) -> Result<usize, Untestable> {
        let (ploidy, (first, second)) =
            (f64::from(self.ploidy), columns.split_at_mut(calls.samples));
        match self.coding {
            Coding::Additive | Coding::Genotypic => calls.decode(first, f32::NAN),
            Coding::Dominant => calls.decode_with(first, f32::NAN, |dosage| dosage.min(1.0)),
            Coding::Recessive => {
                calls.decode_with(first, f32::NAN, |dosage| (dosage - ploidy + 1.0).max(0.0))
            }
        }
        let varies_within =
            |subset: &Vec<usize>| varies(subset.iter().map(|&sample| first[sample]));
        if !varies(first.iter().copied()) || !self.subsets.iter().all(varies_within) {
            return Err(Untestable::Monomorphic);
        }

        let counts = class_counts(calls);
        let counts = &counts[..=usize::from(self.ploidy)];
        let (called, last): (usize, _) = (counts.iter().sum(), counts.len() - 1);
        let enough_on_both_sides = |count: usize| count.min(called - count) >= self.min_carriers;
        let common = match self.coding {
            Coding::Additive | Coding::Genotypic => {
                called - counts.iter().max().unwrap_or(&0) >= self.min_carriers
            }
            Coding::Dominant => enough_on_both_sides(counts[0]),
            Coding::Recessive => enough_on_both_sides(counts[last]),
        };
        if !common {
            return Err(Untestable::Rare);
        }
        centre(first, called);

        if self.coding == Coding::Genotypic
            && enough_on_both_sides(counts[0] + counts[last])
            && beyond_two_commonest(counts) >= self.min_carriers
        {
            calls.decode_with(second, f32::NAN, |dosage| dosage.min(ploidy - dosage).min(1.0));
            centre(second, called);
            return Ok(2);
        }
        Ok(1)
    }
}

fn varies(values: impl Iterator<Item = f32>) -> bool {
    let mut called = values.filter(|value| !value.is_nan());
    called.next().is_some_and(|first| called.any(|value| value != first))
}

/// The number of samples with each rounded dosage.
fn class_counts(calls: Calls) -> [usize; Encoding::MAX_PLOIDY as usize + 1] {
    let mut counts = [0; Encoding::MAX_PLOIDY as usize + 1];
    match calls.encoding {
        Encoding::TwoBit => counts[..3].copy_from_slice(&calls.two_bit_counts()),
        Encoding::Fixed { scale } => {
            // A vector pass for each class is faster than one that scatters.
            let at_least = |least: u16| {
                let within =
                    |units: u16| u32::from((least..Encoding::FIXED_MISSING).contains(&units));
                simd::dispatch(|| calls.units().map(within).sum::<u32>()) as usize
            };
            let mut left = at_least(0);
            for (class, count) in (0..).zip(&mut counts) {
                let above = at_least(scale.saturating_mul(class).saturating_add(scale / 2));
                (*count, left) = (left - above, above);
                if left == 0 {
                    break;
                }
            }
        }
    }
    counts
}

fn beyond_two_commonest(counts: &[usize]) -> usize {
    let mut sorted = counts.to_vec();
    sorted.sort_unstable();
    sorted.iter().rev().skip(2).sum()
}

fn centre(column: &mut [f32], called: usize) {
    const LANES: usize = 16;
    let or_zero = |value: f32| if value.is_nan() { 0.0 } else { value };
    simd::dispatch(
        #[inline(always)]
        || {
            let (chunks, rest) = column.as_chunks::<LANES>();
            let mut sums = [0.0; LANES];
            for chunk in chunks {
                sums.iter_mut().zip(chunk).for_each(|(sum, &value)| *sum += or_zero(value));
            }
            let mean =
                sums.iter().chain(rest).map(|&value| or_zero(value)).sum::<f32>() / called as f32;
            column.iter_mut().for_each(|value| *value = or_zero(*value - mean));
        },
    );
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{Panel, config};

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn classes_are_the_rounded_dosages(panel in Panel::arbitrary()) {
            for (index, calls) in panel.genotypes().block(0..panel.markers)?.iter().enumerate() {
                let count = |class: f64| panel.marker(index).iter().filter(|dosage| dosage.round() == class).count();
                prop_assert_eq!(&class_counts(calls)[..3], [0.0, 1.0, 2.0].map(count));
            }
        }
    }

    #[test]
    fn a_fractional_dosage_lies_between_its_whole_neighbours() {
        let panel = Panel::new(6, vec![0.0, 0.5, 1.0, 1.5, 2.0, f64::NAN]);
        let coded = |coding| {
            let mut columns = [0.0; 12];
            let coder = Coder { coding, ploidy: 2, min_carriers: 1, subsets: Vec::new() };
            let terms =
                coder.code(panel.genotypes().block(0..1).unwrap().marker(0), &mut columns).unwrap();
            columns[6 * (terms - 1)..][..6]
                .iter()
                .map(|value| (10.0 * value).round())
                .collect::<Vec<_>>()
        };
        assert_eq!(coded(Coding::Additive), [-10.0, -5.0, 0.0, 5.0, 10.0, 0.0]);
        assert_eq!(coded(Coding::Dominant), [-7.0, -2.0, 3.0, 3.0, 3.0, 0.0]);
        assert_eq!(coded(Coding::Recessive), [-3.0, -3.0, -3.0, 2.0, 7.0, 0.0]);
        assert_eq!(coded(Coding::Genotypic), [-4.0, 1.0, 6.0, 1.0, -4.0, 0.0]);
    }
}
