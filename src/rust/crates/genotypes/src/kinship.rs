//! VanRaden's genomic relationship matrix.

use faer::MatMut;
use monitor::Monitor;

use crate::gram::dense::Columns;
use crate::gram::{fold_and_centre, whole};
use crate::{Encoding, Genotypes, Result};

/// Past this share of missing calls, a marker costs less in floating point than in bits.
const MOST_MISSING: f64 = 0.1;

/// Writes Z Z' to the square `cross`, with Z the centred dosages of the markers whose minor allele
/// frequency is at least `min_maf`. Returns Σ ploidy p (1 − p) over those markers: the kinship is
/// their ratio. They are kept apart so that a chromosome can be taken out by subtraction.
pub fn cross_product(
    genotypes: &Genotypes,
    min_maf: f64,
    cross: &mut [f64],
    monitor: &Monitor,
) -> Result<f64> {
    let samples = genotypes.samples();
    let ploidy = f64::from(genotypes.ploidy());
    let two_bit = genotypes.encoding() == Encoding::TwoBit;
    let mut totals = vec![(0, 0.0); genotypes.markers()];
    genotypes
        .fill_by_marker(&mut totals, 1, monitor, |calls, out| out[0] = calls.called_and_sum())?;

    let (mut in_bits, mut in_floats, mut scale) = (Vec::new(), Vec::new(), 0.0);
    for (marker, (called, sum)) in totals.into_iter().enumerate() {
        let frequency = sum / (ploidy * called as f64);
        if frequency.min(1.0 - frequency) >= min_maf {
            scale += ploidy * frequency * (1.0 - frequency);
            let few_missing = (samples - called) as f64 <= MOST_MISSING * samples as f64;
            if two_bit && few_missing { &mut in_bits } else { &mut in_floats }.push(marker);
        }
    }

    cross.fill(0.0);
    monitor.start(in_bits.len() + in_floats.len());
    whole::add_products(&genotypes.clone().select_markers(in_bits)?, cross, monitor)?;
    let square = MatMut::from_column_major_slice_mut(cross, samples, samples);
    Columns::Centred.add_products(
        &genotypes.clone().select_markers(in_floats)?,
        square,
        monitor,
    )?;
    fold_and_centre(cross, samples);
    Ok(scale)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{Panel, config};

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn products_are_those_of_the_centred_dosages(panel in Panel::arbitrary()) {
            let samples = panel.samples;
            let mut cross = vec![f64::NAN; samples * samples];
            cross_product(&panel.genotypes(), 0.0, &mut cross, &Monitor::default())?;
            for marker in 0..panel.markers {
                let called = || panel.marker(marker).iter().filter(|dosage| !dosage.is_nan());
                let mean = called().sum::<f64>() / called().count() as f64;
                let centred = |sample: usize| panel.marker(marker)[sample] - mean;
                for (index, cell) in cross.iter_mut().enumerate() {
                    let product = centred(index / samples) * centred(index % samples);
                    *cell -= if product.is_nan() { 0.0 } else { product };
                }
            }
            prop_assert!(cross.iter().all(|rest| rest.abs() < 1e-10));
        }
    }
}
