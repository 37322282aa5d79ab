//! The cells of a few markers: their dosages, chances, likelihood and its derivatives.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};

use super::newton::MARKERS;

/// A dosage that does not count: missing, held out or padding.
pub const ABSENT: f32 = -1.0;

/// Each field is samples by [`MARKERS`], by column.
pub struct Tile {
    samples: usize,
    ploidy: f32,
    pub dosages: Vec<f32>,
    /// The chances h after [`Tile::predict`], which [`Tile::differentiate`] turns into slopes.
    values: Vec<f32>,
    curvatures: Vec<f32>,
}

impl Tile {
    pub fn new(samples: usize, ploidy: u8) -> Self {
        let cells = || vec![ABSENT; samples * MARKERS];
        Self {
            samples,
            ploidy: ploidy.into(),
            dosages: cells(),
            values: cells(),
            curvatures: cells(),
        }
    }

    pub fn predict(&mut self, shares: &Mat<f32>, frequencies: &Mat<f32>) {
        let chances = MatMut::from_column_major_slice_mut(&mut self.values, self.samples, MARKERS);
        matmul(chances, Accum::Replace, shares, frequencies.transpose(), 1.0, Par::Seq);
    }

    /// Predicts each cell by its own dosage, which no model can better.
    pub fn saturate(&mut self) {
        for (chance, dosage) in self.values.iter_mut().zip(&self.dosages) {
            *chance = (dosage / self.ploidy).clamp(1e-7, 1.0 - 1e-7);
        }
    }

    /// Σ g ln h + (ploidy − g) ln(1 − h). It overwrites the curvatures.
    pub fn log_likelihood(&mut self) -> f64 {
        let ploidy = self.ploidy;
        let (dosages, chances, terms) =
            (&self.dosages[..], &self.values[..], &mut self.curvatures[..]);
        simd::dispatch(
            #[inline(always)]
            move || {
                for ((term, &dosage), &chance) in terms.iter_mut().zip(dosages).zip(chances) {
                    let (alt, reference) = copies(dosage, ploidy);
                    *term = alt * ln(chance) + reference * ln(1.0 - chance);
                }
                let mut sums = [0.0; MARKERS];
                for terms in terms.as_chunks::<MARKERS>().0 {
                    for (sum, &term) in sums.iter_mut().zip(terms) {
                        *sum += f64::from(term);
                    }
                }
                sums.iter().sum()
            },
        )
    }

    /// Each cell's first derivative with respect to h, and the negative of its second.
    pub fn differentiate(&mut self) -> [MatRef<'_, f32>; 2] {
        let ploidy = self.ploidy;
        let cells = self.values.iter_mut().zip(&mut self.curvatures).zip(&self.dosages);
        simd::dispatch(
            #[inline(always)]
            move || {
                for ((value, curvature), &dosage) in cells {
                    let (alt, reference) = copies(dosage, ploidy);
                    let (chance, rest) = (*value, 1.0 - *value);
                    let inverse = 1.0 / (chance * rest);
                    let (per_chance, per_rest) = (inverse * rest, inverse * chance);
                    let (up, down) = (alt * per_chance, reference * per_rest);
                    (*value, *curvature) = (up - down, up * per_chance + down * per_rest);
                }
            },
        );
        [&self.values, &self.curvatures]
            .map(|cells| MatRef::from_column_major_slice(cells, self.samples, MARKERS))
    }
}

#[inline(always)]
fn copies(dosage: f32, ploidy: f32) -> (f32, f32) {
    if dosage >= 0.0 { (dosage, ploidy - dosage) } else { (0.0, 0.0) }
}

/// The logarithm of a positive, normal number, without the branches that stop `f32::ln` from being
/// vectorised. With x = 2^e m and m near one, ln m = 2 artanh((m − 1) / (m + 1)).
#[inline(always)]
fn ln(x: f32) -> f32 {
    let bits = x.to_bits() as i32;
    let exponent = (bits - std::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let mantissa = f32::from_bits((bits - (exponent << 23)) as u32);
    let ratio = (mantissa - 1.0) / (mantissa + 1.0);
    let square = ratio * ratio;
    let series = 2.0 + square * (2.0 / 3.0 + square * (2.0 / 5.0 + square * (2.0 / 7.0)));
    exponent as f32 * std::f32::consts::LN_2 + ratio * series
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_logarithm_has_single_precision() {
        for step in 1..20_000 {
            let x = (-f64::from(step) / 1000.0).exp() as f32;
            assert!((f64::from(super::ln(x)) / f64::from(x).ln() - 1.0).abs() < 4e-7);
        }
    }
}
