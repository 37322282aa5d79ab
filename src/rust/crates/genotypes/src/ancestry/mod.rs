//! The admixture model: a dosage is binomial, with the chance h = Σ q f for each allele copy, where
//! q are the sample's shares of the populations and f their frequencies at the marker.
//!
//! A round takes a bounded Newton step in each marker's frequencies and then in each sample's
//! shares, in one pass over the genotypes. Rounds are extrapolated with Nesterov's momentum.

mod newton;
mod pass;
mod tile;

use faer::{Mat, MatRef, unzip, zip};
use monitor::Monitor;

use self::newton::{frequency_bounds, least_share};
pub use self::pass::{Assessment, Data, Holdout};
use crate::Result;

const MOST_ROUNDS: usize = 2000;
/// The rounds over which the gain in likelihood is judged.
const PATIENCE: usize = 3;

#[derive(Clone)]
pub struct Model {
    /// Samples by populations; each row sums to one.
    pub shares: Mat<f32>,
    /// Markers by populations.
    pub frequencies: Mat<f32>,
}

impl Model {
    /// Starts every population at the frequencies of the whole panel.
    pub fn from_shares(shares: Mat<f32>, data: &Data, monitor: &Monitor) -> Result<Self> {
        let ploidy = f64::from(data.genotypes.ploidy());
        let mut overall = vec![0.0; data.genotypes.markers()];
        data.genotypes.fill_by_marker(&mut overall, 1, monitor, |calls, out| {
            let (called, sum) = calls.called_and_sum();
            out[0] = ((sum + 0.5) / (ploidy * called as f64 + 1.0)) as f32;
        })?;
        let frequencies = Mat::from_fn(overall.len(), shares.ncols(), |marker, _| overall[marker]);
        Ok(Self { shares, frequencies })
    }

    /// Improves the model until the log-likelihood gains less than `tolerance` for each cell.
    /// Gives the number of rounds, or `None` if it was still rising after the last.
    pub fn fit(&mut self, data: &Data, tolerance: f64, monitor: &Monitor) -> Result<Option<usize>> {
        let enough = tolerance * (self.shares.nrows() * self.frequencies.nrows()) as f64;
        let mut previous = self.clone();
        let mut history = Vec::new();
        let mut rising = 0.0;
        for round in 1..=MOST_ROUNDS {
            let likelihood = data.improve(self, monitor)?;
            let fell = history.last().is_some_and(|&last| likelihood < last);
            history.push(likelihood);
            if let Some(recent) = history.last_chunk::<{ PATIENCE + 1 }>()
                && recent.iter().all(|earlier| (likelihood - earlier).abs() < enough)
            {
                return Ok(Some(round));
            }
            rising = if fell { 0.0 } else { rising + 1.0 };
            self.extrapolate(&mut previous, rising / (rising + 3.0));
        }
        Ok(None)
    }

    /// Moves on by `momentum` times the step from `previous`, which becomes the point left.
    fn extrapolate(&mut self, previous: &mut Self, momentum: f32) {
        let ahead =
            |now: f32, before: &mut f32| now + momentum * (now - std::mem::replace(before, now));
        zip!(&mut self.frequencies, &mut previous.frequencies).for_each(|unzip!(now, before)| {
            let (low, high) = frequency_bounds(*now);
            *now = ahead(*now, before).max(low).min(high);
        });
        zip!(&mut self.shares, &mut previous.shares)
            .for_each(|unzip!(now, before)| *now = ahead(*now, before).max(least_share(*now)));
        for shares in self.shares.row_iter_mut() {
            let total: f64 = shares.as_ref().iter().map(|&share| f64::from(share)).sum();
            shares.iter_mut().for_each(|share| *share = (f64::from(*share) / total) as f32);
        }
    }
}

/// The position of a cell of a symmetric matrix whose lower triangle is stored by rows.
fn packed(a: usize, b: usize) -> usize {
    triangle(a.max(b)) + a.min(b)
}

fn triangle(size: usize) -> usize {
    size * (size + 1) / 2
}

/// Writes the product of each pair of columns, in [`packed`] order.
fn pair_products(columns: MatRef<f32>, out: &mut Mat<f32>) {
    for a in 0..columns.ncols() {
        for b in 0..=a {
            zip!(out.col_mut(packed(a, b)), columns.col(a), columns.col(b))
                .for_each(|unzip!(out, a, b)| *out = a * b);
        }
    }
}
