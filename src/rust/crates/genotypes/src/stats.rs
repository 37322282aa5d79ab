//! The statistics of each marker and of each sample.

use monitor::Monitor;

use crate::hardy_weinberg::exact_test;
use crate::{Block, Calls, Encoding, Genotypes, Result};

/// A dosage this near to a whole number is a call of it, as in PLINK 2.
pub(crate) const CALL_TOLERANCE: f32 = 0.100_05;

/// The statistics of one marker. Those that its calls leave undefined are NaN.
#[derive(Debug, Clone, Copy)]
pub struct MarkerStats {
    pub frequency: f64,
    pub missing: f64,
    pub heterozygosity: f64,
    pub hardy_weinberg: f64,
}

/// Counts of one sample's dosages.
#[derive(Debug, Clone, Copy, Default)]
pub struct SampleCounts {
    pub present: usize,
    /// Those near enough to a whole number to be calls.
    pub whole: usize,
    pub heterozygous: usize,
}

/// Whether a dosage is a call of no `alt` allele, of some, or of nothing else. NaN is none.
#[inline(always)]
fn classify(dosage: f32, ploidy: f32) -> [bool; 3] {
    let nearest = dosage.round_ties_even();
    let whole = (dosage - nearest).abs() <= CALL_TOLERANCE;
    [nearest == 0.0, (nearest > 0.0) & (nearest < ploidy), nearest == ploidy].map(|is| is & whole)
}

fn class_counts(calls: Calls, ploidy: u8, dosages: &mut [f32]) -> [usize; 3] {
    calls.decode(dosages, f32::NAN);
    let counts = simd::dispatch(
        #[inline(always)]
        || {
            dosages.iter().fold([0u32; 3], |[none, some, all], &dosage| {
                let class = classify(dosage, ploidy.into()).map(u32::from);
                [none + class[0], some + class[1], all + class[2]]
            })
        },
    );
    counts.map(|count| count as usize)
}

/// The statistics of each marker. The test is made only if `test` is set, and only for diploids.
pub fn marker_stats(
    genotypes: &Genotypes,
    test: bool,
    monitor: &Monitor,
) -> Result<Vec<MarkerStats>> {
    let (samples, ploidy) = (genotypes.samples(), genotypes.ploidy());
    let blocks = genotypes.map_blocks(512, monitor, |_, block| {
        let mut dosages = vec![0.0; samples];
        let stats = |calls: Calls| {
            let (classes, (present, sum)) = if calls.encoding == Encoding::TwoBit && ploidy == 2 {
                let [none, some, all] = calls.two_bit_counts();
                ([none, some, all], (none + some + all, (some + 2 * all) as f64))
            } else {
                (class_counts(calls, ploidy, &mut dosages), calls.called_and_sum())
            };
            MarkerStats {
                frequency: sum / (present as f64 * f64::from(ploidy)),
                missing: (samples - present) as f64 / samples as f64,
                heterozygosity: classes[1] as f64 / classes.iter().sum::<usize>() as f64,
                hardy_weinberg: if test && ploidy == 2 { exact_test(classes) } else { f64::NAN },
            }
        };
        block.iter().map(stats).collect::<Vec<_>>()
    })?;
    Ok(blocks.concat())
}

pub fn sample_counts(genotypes: &Genotypes, monitor: &Monitor) -> Result<Vec<SampleCounts>> {
    let (samples, ploidy) = (genotypes.samples(), f32::from(genotypes.ploidy()));
    let blocks = genotypes.map_blocks(2048, monitor, |_, block| match block.encoding {
        Encoding::TwoBit => tally_codes(block, ploidy),
        Encoding::Fixed { .. } => tally_dosages(block, ploidy),
    })?;
    let mut totals = vec![SampleCounts::default(); samples];
    for counts in blocks {
        for (total, count) in totals.iter_mut().zip(counts) {
            total.present += usize::from(count as u16);
            total.whole += usize::from((count >> 16) as u16);
            total.heterozygous += usize::from((count >> 32) as u16);
        }
    }
    Ok(totals)
}

/// The three [`SampleCounts`] of one dosage, in 16 bits each, so that one addition makes them all.
#[inline(always)]
fn tally(dosage: f32, ploidy: f32) -> u64 {
    let [none, some, all] = classify(dosage, ploidy);
    u64::from(!dosage.is_nan()) | u64::from(none | some | all) << 16 | u64::from(some) << 32
}

fn tally_dosages(block: &Block, ploidy: f32) -> Vec<u64> {
    let (mut dosages, mut tallies) = (vec![0.0; block.samples], vec![0; block.samples]);
    for calls in block.iter() {
        calls.decode(&mut dosages, f32::NAN);
        simd::dispatch(
            #[inline(always)]
            || {
                for (sum, &dosage) in tallies.iter_mut().zip(&dosages) {
                    *sum += tally(dosage, ploidy);
                }
            },
        );
    }
    tallies
}

/// Looks up the tallies of the four calls in each byte.
fn tally_codes(block: &Block, ploidy: f32) -> Vec<u64> {
    let table: [[u64; 4]; 256] = std::array::from_fn(|byte| {
        let mut dosages = [0.0; 4];
        Calls { bytes: &[byte as u8], encoding: Encoding::TwoBit, samples: 4 }
            .decode(&mut dosages, f32::NAN);
        dosages.map(|dosage| tally(dosage, ploidy))
    });
    let mut tallies = vec![[0; 4]; block.samples.div_ceil(4)];
    simd::dispatch(
        #[inline(always)]
        || {
            for calls in block.iter() {
                for (sums, &byte) in tallies.iter_mut().zip(calls.bytes) {
                    let more = table[usize::from(byte)];
                    *sums = [0, 1, 2, 3].map(|slot| sums[slot] + more[slot]);
                }
            }
        },
    );
    tallies.as_flattened()[..block.samples].to_vec()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{Panel, config};

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn a_sample_has_the_counts_of_its_dosages(panel in Panel::arbitrary()) {
            let counts = sample_counts(&panel.genotypes(), &Monitor::default())?;
            for (sample, found) in counts.iter().enumerate() {
                let dosages = || (0..panel.markers).map(|marker| panel.marker(marker)[sample]);
                let near = |call: f64| dosages().filter(|dosage| (dosage - call).abs() < 0.100_01).count();
                prop_assert_eq!(found.present, dosages().filter(|dosage| !dosage.is_nan()).count());
                prop_assert_eq!(found.whole, near(0.0) + near(1.0) + near(2.0));
                prop_assert_eq!(found.heterozygous, near(1.0));
            }
        }
    }
}
