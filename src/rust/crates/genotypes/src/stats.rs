//! Frequencies, missing rates, heterozygosity and the Hardy-Weinberg test.

use monitor::Monitor;

use crate::{Calls, Encoding, Genotypes, Result};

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
    if calls.encoding == Encoding::TwoBit && ploidy == 2 {
        return calls.two_bit_counts();
    }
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
            let (present, sum) = calls.called_and_sum();
            let classes = class_counts(calls, ploidy, &mut dosages);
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
    let blocks = genotypes.map_blocks(2048, monitor, |_, block| {
        // Three counts share a word, so that one addition makes them all.
        let (mut dosages, mut counts) = (vec![0.0; samples], vec![0u64; samples]);
        for calls in block.iter() {
            calls.decode(&mut dosages, f32::NAN);
            simd::dispatch(
                #[inline(always)]
                || {
                    for (count, &dosage) in counts.iter_mut().zip(&dosages) {
                        let [none, some, all] = classify(dosage, ploidy);
                        *count += u64::from(!dosage.is_nan())
                            | u64::from(none | some | all) << 16
                            | u64::from(some) << 32;
                    }
                },
            );
        }
        counts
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

/// The exact test of Wigginton, Cutler and Abecasis (2005): given the allele counts, the
/// probability of a number of heterozygotes that is no likelier than the one seen.
fn exact_test(classes: [usize; 3]) -> f64 {
    if classes == [0; 3] {
        return f64::NAN;
    }
    // Probabilities are relative to that of the counts seen.
    let (mut tail, mut total) = (1.0, 1.0);
    for step in [-1.0, 1.0] {
        let [mut first, mut mixed, mut second] = classes.map(|count| count as f64);
        let mut relative: f64 = 1.0;
        while relative > 1e-18 && relative.is_finite() {
            relative *= if step > 0.0 {
                4.0 * first * second / ((mixed + 1.0) * (mixed + 2.0))
            } else {
                mixed * (mixed - 1.0) / (4.0 * (first + 1.0) * (second + 1.0))
            };
            (first, mixed, second) = (first - step, mixed + 2.0 * step, second - step);
            total += relative;
            tail += if relative <= 1.0 + 1e-10 { relative } else { 0.0 };
        }
    }
    tail / total
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use statrs::function::factorial::ln_factorial;

    use super::*;
    use crate::testing::config;

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn the_exact_test_equals_a_full_enumeration(classes in [0..60u64, 1..60u64, 0..60u64]) {
            let alleles = [2 * classes[0] + classes[1], 2 * classes[2] + classes[1]];
            let weight = |mixed: u64| {
                let homozygous: f64 = alleles.iter().map(|count| ln_factorial((count - mixed) / 2)).sum();
                (mixed as f64 * 2f64.ln() - ln_factorial(mixed) - homozygous).exp()
            };
            let all = || (classes[1] % 2..=alleles[0].min(alleles[1])).step_by(2).map(weight);
            let tail: f64 = all().filter(|&other| other <= weight(classes[1]) * (1.0 + 1e-9)).sum();
            let p = exact_test(classes.map(|count| count as usize));
            prop_assert!((p * all().sum::<f64>() / tail - 1.0).abs() < 1e-9);
        }
    }

    #[test]
    fn a_large_panel_of_inbreds_underflows_to_zero() {
        assert_eq!(exact_test([5000, 0, 5000]), 0.0);
    }
}
