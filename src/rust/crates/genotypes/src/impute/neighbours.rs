//! Filling a marker's gaps from the samples that are nearest at the markers that predict it.
//!
//! The distance between two samples is the sum over predictors of their weight times the difference
//! of their dosages. Its terms are tabled, so that a sample's distances to all others are a sum of
//! rows.

use super::levels::Levels;
use super::smallest::{EXCLUDED, LANES, Lanes, Scored, smallest};
use super::window::Predictor;

/// The gaps that share one pass over the tables.
const GAPS: usize = 32;
/// The weights add up to this, so that no distance reaches [`EXCLUDED`].
const TOTAL_WEIGHT: f32 = (EXCLUDED - 2) as f32;

/// The settings, and buffers that serve marker after marker.
pub struct Neighbours {
    scale: Levels,
    count: usize,
    whole: bool,
    /// A table for every [`LANES`] samples, small enough for the cache. Its first row excludes the
    /// samples that lack the target themselves. Then it has a row for each predictor and call.
    tables: Vec<Lanes>,
    /// For each of a few gaps, the rows that it adds up and its distance to each sample.
    rows: [Vec<usize>; GAPS],
    distances: Vec<Lanes>,
    nearest: Vec<Scored>,
}

impl Neighbours {
    /// A gap gets the weighted mean of the `count` nearest samples, or their weighted vote if
    /// `whole` is set.
    pub fn new(ploidy: u8, count: usize, whole: bool) -> Self {
        let (tables, rows, distances, nearest) = Default::default();
        Self { scale: Levels::new(ploidy), count, whole, tables, rows, distances, nearest }
    }

    /// Replaces each NaN of `target`. A sample without a call at any predictor gets `fallback`.
    pub fn fill(&mut self, target: &mut [f64], predictors: &[Predictor], fallback: f64) {
        let gaps: Vec<_> = (0..target.len()).filter(|&sample| target[sample].is_nan()).collect();
        let chunks = target.len().div_ceil(LANES);
        self.tabulate(target, predictors);
        // Three alleles at a predictor of average weight, so that no neighbour has all the say.
        let offset = 3.0 * TOTAL_WEIGHT / f32::from(self.scale.ploidy) / predictors.len() as f32;
        for gaps in gaps.chunks(GAPS) {
            self.choose_rows(gaps, predictors);
            self.add_rows(gaps.len(), chunks);
            for (index, &sample) in gaps.iter().enumerate() {
                if self.rows[index].is_empty() {
                    target[sample] = fallback;
                    continue;
                }
                let distances = &self.distances[index * chunks..][..chunks];
                let weighted =
                    smallest(distances, self.count, &mut self.nearest).iter().map(|it| {
                        (target[it.index()], f64::from(f32::from(it.score()) + offset).powi(-4))
                    });
                target[sample] = if self.whole { vote(weighted) } else { mean(weighted) };
            }
        }
    }

    fn tabulate(&mut self, target: &[f64], predictors: &[Predictor]) {
        let (scale, calls) = (self.scale, usize::from(self.scale.ploidy) + 1);
        let height = 1 + calls * predictors.len();
        self.tables.resize(target.len().div_ceil(LANES) * height, Lanes([0; LANES]));
        let total: f32 = predictors.iter().map(|predictor| predictor.weight).sum();
        let tables = self.tables.chunks_exact_mut(height).zip(target.chunks(LANES));
        simd::dispatch(
            #[inline(always)]
            || {
                for (chunk, (table, target)) in tables.enumerate() {
                    table[0].0 = [EXCLUDED; LANES];
                    for (start, dosage) in table[0].0.iter_mut().zip(target) {
                        *start = if dosage.is_nan() { EXCLUDED } else { 0 };
                    }
                    for (predictor, rows) in predictors.iter().zip(table[1..].chunks_mut(calls)) {
                        let weight = (TOTAL_WEIGHT * predictor.weight / total) as u16;
                        let levels = padded(&predictor.levels[chunk * LANES..]);
                        for (Lanes(costs), call) in rows.iter_mut().zip(0..) {
                            let own = scale.of_call(call);
                            for lane in 0..LANES {
                                let difference = u32::from(own.abs_diff(levels[lane]));
                                costs[lane] = ((difference * u32::from(weight)) >> 16) as u16;
                            }
                        }
                    }
                }
            },
        );
    }

    fn choose_rows(&mut self, gaps: &[usize], predictors: &[Predictor]) {
        let (scale, calls) = (self.scale, usize::from(self.scale.ploidy) + 1);
        for (rows, &sample) in self.rows.iter_mut().zip(gaps) {
            rows.clear();
            rows.extend(predictors.iter().enumerate().filter_map(|(index, predictor)| {
                Some(1 + index * calls + scale.call(predictor.levels[sample])?)
            }));
        }
    }

    fn add_rows(&mut self, gaps: usize, chunks: usize) {
        self.distances.resize(GAPS * chunks, Lanes([0; LANES]));
        let tables = self.tables.chunks_exact(self.tables.len() / chunks);
        let (rows, distances) = (&self.rows[..gaps], &mut self.distances[..]);
        simd::dispatch(
            #[inline(always)]
            || {
                for (chunk, table) in tables.enumerate() {
                    for (gap, rows) in rows.iter().enumerate() {
                        let mut sums = table[0].0;
                        for &row in rows {
                            sums.iter_mut().zip(&table[row].0).for_each(|(sum, cost)| *sum += cost);
                        }
                        distances[gap * chunks + chunk].0 = sums;
                    }
                }
            },
        );
    }
}

/// The first [`LANES`] of `levels`, with zeros past their end.
#[inline(always)]
fn padded(levels: &[u16]) -> [u16; LANES] {
    if let Some(full) = levels.first_chunk() {
        return *full;
    }
    let mut last = [0; LANES];
    last[..levels.len()].copy_from_slice(levels);
    last
}

fn mean(weighted: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (sum, total) = weighted
        .fold((0.0, 0.0), |(sum, total), (dosage, weight)| (sum + weight * dosage, total + weight));
    sum / total
}

fn vote(weighted: impl Iterator<Item = (f64, f64)>) -> f64 {
    let (mut votes, mut largest) = ([0.0; crate::Encoding::MAX_PLOIDY as usize + 1], 0);
    for (dosage, weight) in weighted {
        let call = (dosage + 0.5) as usize;
        votes[call] += weight;
        largest = largest.max(call);
    }
    (0..=largest).max_by(|&a, &b| votes[a].total_cmp(&votes[b])).unwrap_or(0) as f64
}
