//! Passes over the genotypes, in stripes of markers that do not depend on the number of threads.

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatMut, MatRef, Par};
use monitor::Monitor;
use rayon::prelude::*;

use super::newton::{MARKERS, contrasts, step_frequencies, step_shares};
use super::tile::{ABSENT, Tile};
use super::{Model, pair_products, triangle};
use crate::{Genotypes, Result};

const STRIPES: usize = 16;

/// The calls that a fit does not see: that of a sample is held out if `pattern` is true at the
/// sample's index plus the marker's offset.
pub struct Holdout {
    pub pattern: Vec<bool>,
    pub offsets: Vec<usize>,
}

pub struct Data<'a> {
    pub genotypes: Genotypes<'a>,
    pub holdout: Option<Holdout>,
}

/// How well a model predicts the held-out calls, or all calls if none is held out.
pub struct Assessment {
    pub log_likelihood: f64,
    pub deviance: f64,
    /// The number of those calls, for each sample.
    pub calls: Vec<f64>,
}

/// Sums over markers: the log-likelihood, and its derivatives in each sample's shares.
struct Sums {
    log_likelihood: f64,
    gradient: Mat<f32>,
    hessian: Mat<f32>,
}

impl Data<'_> {
    /// One round. Gives the log-likelihood between its two steps.
    pub(super) fn improve(&self, model: &mut Model, monitor: &Monitor) -> Result<f64> {
        let Model { shares, frequencies } = model;
        let mut products = Mat::zeros(shares.nrows(), triangle(shares.ncols()));
        pair_products(shares.as_ref(), &mut products);
        let stripes = frequencies.par_row_chunks_mut(self.stripe()).enumerate();
        let sums = stripes.map(|(index, stripe)| {
            self.improve_stripe(index * self.stripe(), stripe, shares, &products, monitor)
        });
        let sums = sums.collect::<Result<Vec<_>>>()?.into_iter().reduce(|mut total, part| {
            total.log_likelihood += part.log_likelihood;
            total.gradient += part.gradient;
            total.hessian += part.hessian;
            total
        });
        Ok(sums.map_or(0.0, |Sums { log_likelihood, gradient, hessian }| {
            shares.par_row_iter_mut().enumerate().with_min_len(32).for_each(|(sample, shares)| {
                step_shares(shares, gradient.row(sample), hessian.row(sample));
            });
            log_likelihood
        }))
    }

    fn improve_stripe(
        &self,
        first: usize,
        mut stripe: MatMut<f32>,
        shares: &Mat<f32>,
        share_products: &Mat<f32>,
        monitor: &Monitor,
    ) -> Result<Sums> {
        let (samples, populations) = shares.shape();
        let derivatives = |rows, size| (Mat::zeros(rows, size), Mat::zeros(rows, triangle(size)));
        let (gradient, hessian) = derivatives(samples, populations - 1);
        let mut sums = Sums { log_likelihood: 0.0, gradient, hessian };
        let (mut gradient, mut hessian) = derivatives(MARKERS, populations);
        let (mut differences, mut products) = derivatives(MARKERS, populations - 1);
        let mut frequencies = Mat::full(MARKERS, populations, 0.5);
        let mut tile = Tile::new(samples, self.genotypes.ploidy());
        for (start, count) in tiles(stripe.nrows()) {
            let mut stored = stripe.as_mut().subrows_mut(start, count);
            self.load(first + start, false, &mut tile)?;
            frequencies.subrows_mut(0, count).copy_from(&stored);

            tile.predict(shares, &frequencies);
            let [slopes, curvatures] = tile.differentiate();
            multiply(&mut gradient, Accum::Replace, slopes.transpose(), shares);
            multiply(&mut hessian, Accum::Replace, curvatures.transpose(), share_products);
            step_frequencies(&mut frequencies, &gradient, &hessian);
            stored.copy_from(frequencies.subrows(0, count));

            tile.predict(shares, &frequencies);
            sums.log_likelihood += tile.log_likelihood();
            let [slopes, curvatures] = tile.differentiate();
            contrasts(&frequencies, differences.as_mut());
            pair_products(differences.as_ref(), &mut products);
            multiply(&mut sums.gradient, Accum::Add, slopes, &differences);
            multiply(&mut sums.hessian, Accum::Add, curvatures, &products);
            monitor.check()?;
        }
        Ok(sums)
    }

    pub fn assess(&self, model: &Model, monitor: &Monitor) -> Result<Assessment> {
        let (samples, populations) = model.shares.shape();
        let empty = || Assessment { log_likelihood: 0.0, deviance: 0.0, calls: vec![0.0; samples] };
        let stripes = model.frequencies.par_row_chunks(self.stripe()).enumerate();
        let parts = stripes.map(|(index, stripe)| {
            let (mut part, mut tile) = (empty(), Tile::new(samples, self.genotypes.ploidy()));
            let mut frequencies = Mat::full(MARKERS, populations, 0.5);
            for (start, count) in tiles(stripe.nrows()) {
                self.load(index * self.stripe() + start, true, &mut tile)?;
                frequencies.subrows_mut(0, count).copy_from(stripe.subrows(start, count));
                tile.predict(&model.shares, &frequencies);
                let fitted = tile.log_likelihood();
                tile.saturate();
                part.log_likelihood += fitted;
                part.deviance += 2.0 * (tile.log_likelihood() - fitted);
                for column in tile.dosages.chunks_exact(samples) {
                    for (calls, &dosage) in part.calls.iter_mut().zip(column) {
                        *calls += f64::from(dosage >= 0.0);
                    }
                }
                monitor.check()?;
            }
            Ok(part)
        });
        Ok(parts.collect::<Result<Vec<_>>>()?.into_iter().fold(empty(), |mut total, part| {
            total.log_likelihood += part.log_likelihood;
            total.deviance += part.deviance;
            total.calls.iter_mut().zip(part.calls).for_each(|(total, part)| *total += part);
            total
        }))
    }

    fn stripe(&self) -> usize {
        self.genotypes.markers().div_ceil(STRIPES).next_multiple_of(4 * MARKERS).max(1)
    }

    /// Decodes the markers from `first` on: their held-out calls, or the others.
    fn load(&self, first: usize, held_out: bool, tile: &mut Tile) -> Result<()> {
        let samples = self.genotypes.samples();
        let block = self.genotypes.block(first..self.genotypes.markers().min(first + MARKERS))?;
        let (used, padding) = tile.dosages.split_at_mut(block.len() * samples);
        padding.fill(ABSENT);
        for (calls, column) in block.iter().zip(used.chunks_exact_mut(samples)) {
            calls.decode(column, ABSENT);
        }
        if let Some(Holdout { pattern, offsets }) = &self.holdout {
            let columns = used.chunks_exact_mut(samples).zip(&offsets[first..]);
            simd::dispatch(
                #[inline(always)]
                move || {
                    for (column, &offset) in columns {
                        for (dosage, &held) in column.iter_mut().zip(&pattern[offset..]) {
                            *dosage = if held == held_out { *dosage } else { ABSENT };
                        }
                    }
                },
            );
        }
        Ok(())
    }
}

/// The first marker of each tile, and how many it holds.
fn tiles(markers: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..markers).step_by(MARKERS).map(move |start| (start, MARKERS.min(markers - start)))
}

fn multiply(out: &mut Mat<f32>, accumulate: Accum, cells: MatRef<f32>, factors: &Mat<f32>) {
    matmul(out, accumulate, cells, factors, 1.0, Par::Seq);
}
