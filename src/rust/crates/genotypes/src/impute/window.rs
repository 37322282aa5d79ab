//! The search for the markers that best predict another.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use rayon::prelude::*;

use super::levels::Levels;
use super::screen::Screen;
use super::smallest::{EXCLUDED, LANES, Lanes, Scored, smallest};
use crate::gram::dense::Columns;
use crate::{Encoding, Genotypes, Result};

/// Predictors are sought among all markers of a panel up to this size. In a larger one they are
/// sought within the block and this far on either side.
const SMALL_PANEL: usize = 8192;
const FLANK: usize = 1024;
/// A weaker correlation may be nothing but rounding.
const LEAST_CORRELATION: f32 = 1e-4;
/// From this many samples a [`Screen`] is both faster than exact products and close to them. Only
/// its best candidates then get an exact correlation.
const LEAST_SCREENED_SAMPLES: usize = 256;
const CANDIDATES_PER_PREDICTOR: usize = 2;

pub struct Predictor<'a> {
    /// The [`Levels`] of each sample.
    pub levels: &'a [u16],
    pub weight: f32,
}

/// The markers among which predictors are sought.
#[derive(Default)]
pub struct Window {
    markers: Range<usize>,
    samples: usize,
    standardised: Vec<f32>,
    levels: Vec<u16>,
    screen: Option<Screen>,
}

impl Window {
    pub fn move_around(&mut self, genotypes: &Genotypes, targets: &Range<usize>) -> Result<()> {
        let flank = if genotypes.markers() <= SMALL_PANEL { SMALL_PANEL } else { FLANK };
        let markers =
            targets.start.saturating_sub(flank)..genotypes.markers().min(targets.end + flank);
        if markers == self.markers {
            return Ok(());
        }
        let (block, samples) = (genotypes.block(markers.clone())?, genotypes.samples());
        (self.markers, self.samples) = (markers, samples);
        self.standardised.resize(samples * block.len(), 0.0);
        self.levels.resize(samples * block.len(), 0);
        let screened = block.encoding == Encoding::TwoBit && samples >= LEAST_SCREENED_SAMPLES;
        self.screen = screened.then(|| Screen::new(&block));
        let scale = Levels::new(genotypes.ploidy());
        let columns =
            self.standardised.par_chunks_mut(samples).zip(self.levels.par_chunks_mut(samples));
        columns.enumerate().for_each(|(index, (standardised, levels))| {
            Columns::Standardised.decode(block.marker(index), standardised);
            scale.decode(block.marker(index), levels);
        });
        Ok(())
    }

    /// For each of `targets`, the `count` other markers in strongest LD with it.
    pub fn predictors(&self, targets: Range<usize>, count: usize) -> Vec<Vec<Predictor<'_>>> {
        let (first, markers) = (targets.start - self.markers.start, self.markers.len());
        let all = MatRef::from_column_major_slice(&self.standardised, self.samples, markers);
        let predictor = |(marker, r): (usize, f32)| Predictor {
            levels: &self.levels[marker * self.samples..][..self.samples],
            weight: r.powi(4),
        };
        let mut ranking = Ranking::default();
        let Some(screen) = &self.screen else {
            let mut correlations = Mat::zeros(markers, targets.len());
            let own = all.subcols(first, targets.len());
            matmul(&mut correlations, Accum::Replace, all.transpose(), own, 1.0, Par::Seq);
            let of_target = |index: usize| {
                let correlations = correlations.col_as_slice_mut(index);
                correlations[first + index] = 0.0;
                ranking.strongest(correlations, count).map(predictor).collect()
            };
            return (0..targets.len()).map(of_target).collect();
        };
        let mut rough = vec![0.0; markers];
        let of_target = |target: usize| {
            screen.correlations(target, &mut rough);
            rough[target] = 0.0;
            let candidates = ranking.strongest(&rough, CANDIDATES_PER_PREDICTOR * count);
            let candidates: Vec<_> = candidates.map(|(marker, _)| marker).collect();
            let exact = |&marker: &usize| all.col(marker).transpose() * all.col(target);
            let exact: Vec<f32> = candidates.iter().map(exact).collect();
            ranking.strongest(&exact, count).map(|(at, r)| predictor((candidates[at], r))).collect()
        };
        (first..first + targets.len()).map(of_target).collect()
    }
}

/// Buffers that serve one choice after another.
#[derive(Default)]
struct Ranking {
    scores: Vec<Lanes>,
    chosen: Vec<Scored>,
}

impl Ranking {
    /// The `count` correlations that are farthest from zero, each after its index.
    fn strongest(
        &mut self,
        correlations: &[f32],
        count: usize,
    ) -> impl Iterator<Item = (usize, f32)> {
        self.scores.clear();
        self.scores.resize(correlations.len().div_ceil(LANES), Lanes([EXCLUDED; LANES]));
        score_weakness(correlations, &mut self.scores);
        let chosen = smallest(&self.scores, count, &mut self.chosen);
        chosen.iter().map(|it| (it.index(), correlations[it.index()]))
    }
}

/// Scores fall from just under [`EXCLUDED`] to zero as |r| rises to one.
fn score_weakness(correlations: &[f32], scores: &mut [Lanes]) {
    simd::dispatch(
        #[inline(always)]
        || {
            for (Lanes(scores), correlations) in scores.iter_mut().zip(correlations.chunks(LANES)) {
                for (score, r) in scores.iter_mut().zip(correlations) {
                    let weakness = (1.0 - r.abs()).max(0.0) * f32::from(EXCLUDED - 1);
                    // Adding 2^23 leaves a whole number in the low bits of the float.
                    let whole = (weakness + 8_388_608.0).to_bits() as u16;
                    *score = if r.abs() > LEAST_CORRELATION { whole } else { EXCLUDED };
                }
            }
        },
    );
}
