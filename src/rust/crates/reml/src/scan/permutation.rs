//! The smallest p-value of whole scans of traits drawn from the null model.
//!
//! The rows are independent, so new traits with the same kinship structure and correlations are
//! drawn row by row. One pass over the markers ranks them for all draws by their score test. Only
//! the leaders of each draw are then fitted exactly.

use faer::{Mat, MatRef};
use monitor::Monitor;
use rayon::prelude::*;

use super::batch::{Batch, Rotator};
use super::scanner::Scanner;
use super::{Field, Layout, MarkerSource, Options, block_size, scan_block};
use crate::rows::{Anchor, RowWeights};
use crate::symmetric::pairs;
use crate::{Error, NullFit, Rotation};

/// In the far tail, each further degree of freedom adds about this much to a chi-square.
const SHIFT_PER_DF: f32 = 2.5;

pub struct Draws<'a> {
    /// Standard normal numbers: rows by traits, for each draw.
    pub noise: MatRef<'a, f64>,
    /// How many markers of each draw are fitted exactly.
    pub leaders: usize,
    /// Whether the scan being imitated keeps the null's F and E.
    pub held: bool,
}

/// NaN for a draw whose null model has no optimum.
pub fn smallest_p_values<M: MarkerSource>(
    null: &NullFit,
    source: &M,
    draws: &Draws,
    monitor: &Monitor,
) -> Result<Vec<f64>, M::Error> {
    let design = null.frame.design;
    let (rotator, layout) =
        (Rotator::new(design), Layout::new(design.traits, source.terms(), false));
    let draw = |index: usize| {
        draw_response(null, draws.noise.subcols(index * design.traits, design.traits))
    };
    let responses: Vec<Mat<f64>> =
        (0..draws.noise.ncols() / design.traits).into_par_iter().map(draw).collect();
    let leaders = find_leaders(null, source, &rotator, &responses, draws.leaders, monitor)?;

    monitor.start(responses.len());
    let smallest = |(response, leaders): (&Mat<f64>, &Vec<usize>)| {
        let null = match NullFit::new(design, response.as_ref(), monitor) {
            Err(Error::NoOptimum) => return Ok(f64::NAN),
            null => null?,
        };
        let scanner = Scanner::new(
            &null,
            layout,
            Options { held: draws.held, ..Options::default() },
            monitor,
        )?;
        let mut records = vec![0.0; leaders.len() * layout.width()];
        scan_block(&[scanner], &rotator, source, leaders, &mut records)?;
        monitor.advance(1).map_err(Error::from)?;
        Ok(records
            .chunks(layout.width())
            .map(|record| record[layout.at(Field::PValue)])
            .fold(1.0, f64::min))
    };
    responses.par_iter().zip(&leaders).map(smallest).collect()
}

/// In the canonical basis the traits are independent too.
fn draw_response(null: &NullFit, noise: MatRef<f64>) -> Mat<f64> {
    let (design, covariances) = (null.frame.design, null.in_frame());
    let eigenvalues = &design.nodes.eigenvalues;
    let variance = |row: usize, index: usize| {
        eigenvalues[row] * covariances.genetic[(index, index)]
            + covariances.residual[(index, index)]
    };
    let mut rows = Mat::from_fn(noise.nrows(), noise.ncols(), |row, index| {
        noise[(row, index)] * variance(row, index).max(0.0).sqrt()
    });
    if let Rotation::Residuals { covariates, .. } = design.rotation {
        rows -= covariates * (covariates.transpose() * &rows);
    }
    rows * null.frame.basis.back.transpose()
}

/// P y of each draw at the null's F and E, with a row for each trait and then each draw.
fn scores(null: &NullFit, responses: &[Mat<f64>]) -> Result<Mat<f32>, Error> {
    let (frame, forward) = (&null.frame, &null.frame.basis.forward);
    let weights = RowWeights::new(frame, &null.in_frame()).ok_or(Error::NoOptimum)?;
    let anchor = Anchor::new(frame, &weights).ok_or(Error::NoOptimum)?;
    let score = |response: &Mat<f64>| {
        let (_, residuals) =
            anchor.regress(frame, &weights, (response * forward.transpose()).as_ref());
        weights.times(residuals.as_ref()) * forward
    };
    let (scores, draws): (Vec<Mat<f64>>, _) =
        (responses.par_iter().map(score).collect(), responses.len());
    Ok(Mat::from_fn(draws * frame.design.traits, frame.response.nrows(), |index, row| {
        scores[index % draws][(row, index / draws)] as f32
    }))
}

/// For each draw, the markers with the largest score statistics, in their own order.
fn find_leaders<M: MarkerSource>(
    null: &NullFit,
    source: &M,
    rotator: &Rotator,
    responses: &[Mat<f64>],
    kept: usize,
    monitor: &Monitor,
) -> Result<Vec<Vec<usize>>, M::Error> {
    let design = null.frame.design;
    let (layout, scores) =
        (Layout::new(design.traits, source.terms(), false), scores(null, responses)?);
    let scanners =
        [Scanner::new(null, layout, Options { held: true, ..Options::default() }, monitor)?];
    let markers: Vec<usize> = (0..source.count()).collect();
    let empty = || Leaders::new(responses.len(), kept);

    monitor.start(source.count());
    let screen = |mut leaders: Leaders, markers: &[usize]| {
        let mut records = vec![0.0; markers.len() * layout.width()];
        for batch in scan_block(&scanners, rotator, source, markers, &mut records)? {
            leaders.screen(&batch, &(&scores * &batch.rotated), markers, &records, &layout);
        }
        monitor.advance(markers.len()).map_err(Error::from)?;
        Ok::<_, M::Error>(leaders)
    };
    let blocks = markers.par_chunks(block_size(design.rotation.samples())).with_min_len(8);
    Ok(blocks
        .try_fold(empty, screen)
        .try_reduce(empty, |first, second| Ok(first.merge(second)))?
        .markers())
}

/// The best markers so far of each draw.
struct Leaders {
    kept: usize,
    candidates: Vec<Vec<(f32, usize)>>,
    /// A statistic below this cannot be among the leaders.
    bars: Vec<f32>,
}

impl Leaders {
    fn new(draws: usize, kept: usize) -> Self {
        Self { kept, candidates: vec![Vec::new(); draws], bars: vec![f32::NEG_INFINITY; draws] }
    }

    /// The score statistic is u' Φ u, with u the marker's product with P y.
    fn screen(
        &mut self,
        batch: &Batch,
        products: &Mat<f32>,
        markers: &[usize],
        records: &[f64],
        layout: &Layout,
    ) {
        let draws = self.bars.len();
        let traits = products.nrows() / draws;
        let mut statistics = vec![0.0; draws];
        for (index, &position) in batch.positions.iter().enumerate() {
            let covariance = &records[position * layout.width()..][layout.range(Field::EffectCov)];
            let score = |effect: usize| {
                &products.col_as_slice(index * batch.terms + effect / traits)
                    [effect % traits * draws..]
            };
            statistics.fill(-SHIFT_PER_DF * (batch.terms * traits) as f32);
            for ((a, b), &covariance) in pairs(batch.terms * traits).zip(covariance) {
                let weight = covariance as f32 * if a == b { 1.0 } else { 2.0 };
                statistics
                    .iter_mut()
                    .zip(score(a).iter().zip(score(b)))
                    .for_each(|(sum, (a, b))| *sum += weight * a * b);
            }
            for (draw, &statistic) in statistics.iter().enumerate() {
                if statistic >= self.bars[draw] {
                    self.candidates[draw].push((statistic, markers[position]));
                    self.trim(draw, 2 * self.kept);
                }
            }
        }
    }

    fn trim(&mut self, draw: usize, allowed: usize) {
        let candidates = &mut self.candidates[draw];
        if candidates.len() > allowed {
            candidates.select_nth_unstable_by(self.kept - 1, |a, b| {
                b.0.total_cmp(&a.0).then(a.1.cmp(&b.1))
            });
            candidates.truncate(self.kept);
            self.bars[draw] = candidates[self.kept - 1].0;
        }
    }

    fn merge(mut self, other: Self) -> Self {
        for (draw, candidates) in other.candidates.into_iter().enumerate() {
            self.candidates[draw].extend(candidates);
            self.trim(draw, self.kept);
        }
        self
    }

    fn markers(self) -> Vec<Vec<usize>> {
        let empty = Self::new(self.bars.len(), self.kept);
        let in_order = |candidates: Vec<(f32, usize)>| {
            let mut markers: Vec<usize> =
                candidates.into_iter().map(|(_, marker)| marker).collect();
            markers.sort_unstable();
            markers
        };
        empty.merge(self).candidates.into_iter().map(in_order).collect()
    }
}
