//! Random panels for the property tests.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{Encoding, Genotypes, Source, pack};

pub fn config() -> ProptestConfig {
    ProptestConfig {
        cases: 64,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

/// Diploid dosages, whole or fractional and some missing, both plain and packed.
#[derive(Debug, Clone)]
pub struct Panel {
    pub samples: usize,
    pub markers: usize,
    dosages: Vec<f64>,
    encoding: Encoding,
    bytes: Vec<u8>,
}

impl Panel {
    pub fn new(samples: usize, dosages: Vec<f64>) -> Self {
        let markers = dosages.len() / samples;
        let encoding = pack::choose_encoding(&dosages, 2).expect("dosages are in range");
        let mut bytes = vec![0; encoding.bytes_per_marker(samples) * markers];
        pack::pack(&dosages, samples, encoding, &mut bytes);
        Self { samples, markers, dosages, encoding, bytes }
    }

    pub fn arbitrary() -> impl Strategy<Value = Self> {
        let steps_per_allele = prop_oneof![Just(1u32), Just(10_000)];
        (1..80usize, 1..40usize, steps_per_allele).prop_flat_map(|(samples, markers, steps)| {
            let called = (0..=2 * steps).prop_map(move |step| f64::from(step) / f64::from(steps));
            let dosage = prop_oneof![9 => called, 1 => Just(f64::NAN)];
            prop::collection::vec(dosage, samples * markers)
                .prop_map(move |dosages| Self::new(samples, dosages))
        })
    }

    pub fn marker(&self, index: usize) -> &[f64] {
        &self.dosages[index * self.samples..][..self.samples]
    }

    pub fn genotypes(&self) -> Genotypes<'_> {
        Genotypes::new(Source::Memory(&self.bytes), self.encoding, 2, self.samples, self.markers)
            .expect("sizes agree")
    }
}

/// Pearson's r over the pairs without a NaN.
pub fn pearson(x: &[f64], y: &[f64]) -> f64 {
    let pairs: Vec<_> =
        x.iter().zip(y).map(|(&x, &y)| [x, y]).filter(|[x, y]| !(x + y).is_nan()).collect();
    let mean = |side: usize| pairs.iter().map(|p| p[side]).sum::<f64>() / pairs.len() as f64;
    let means = [mean(0), mean(1)];
    let moment = |a: usize, b: usize| -> f64 {
        pairs.iter().map(|pair| (pair[a] - means[a]) * (pair[b] - means[b])).sum()
    };
    moment(0, 1) / (moment(0, 0) * moment(1, 1)).sqrt()
}
