//! Step 8: the smallest p-value of whole scans of traits that no marker moves.
//!
//! Each marker's p-value is calibrated, so the smallest depends only on how alike the markers'
//! tests are. That is their correlation once the kinship and the covariates are taken out. A draw
//! is therefore a plain multivariate regression of noise on the whitened markers.

use std::f32::consts::FRAC_1_SQRT_2;

use association::noise::Noise;
use association::{MarkerSource, Wilks, pillai_tail};
use faer::{Col, ColMut, Mat, MatRef, Scale};
use monitor::Monitor;
use rayon::prelude::*;

use super::LARGEST_BLOCK;
use super::batch::{Batch, Rotator};
use crate::decomposition::{Rotation, single, slice};
use crate::{Design, Error};

/// How alike two tests are hardly depends on the heritability, so one value serves all traits.
const HERITABILITY: f64 = 0.5;
/// A trait of a draw is the sum or the difference of two columns of a pool of noise. Such draws
/// are almost independent in the far tail, and each column's products serve several of them.
const DRAWS_PER_COLUMN: usize = 4;
const LARGEST_POOL: usize = 250;
/// Markers that are compared side by side.
const LANES: usize = 16;

pub struct Draws {
    pub count: usize,
    pub traits: usize,
    pub seed: u64,
}

/// Of the `design`, only the rotation and the columns count, which are taken out of every trait.
pub fn smallest_p_values<M: MarkerSource<Error: From<Error>>>(
    design: &Design,
    source: &M,
    draws: &Draws,
    monitor: &Monitor,
) -> Result<Vec<f64>, M::Error> {
    let (rotator, pool) = rayon::join(|| Rotator::new(design, &[]), || Pool::new(design, draws));
    let markers: Vec<usize> = (0..source.count()).collect();
    // Pillai's trace, for each number of terms and then for each draw.
    let none = || vec![0.0f32; source.terms() * draws.count];
    let screen = |mut largest: Vec<f32>, markers: &[usize]| {
        for batch in rotator.read(source, markers, &mut |_, _, _| ())? {
            let first = (batch.terms - 1) * draws.count;
            pool.screen(batch, &mut largest[first..][..draws.count]);
        }
        monitor.advance(markers.len()).map_err(Error::from)?;
        Ok::<_, M::Error>(largest)
    };
    let larger = |(a, b): (&f32, f32)| a.max(b);

    monitor.start(source.count());
    let largest = (markers.par_chunks(LARGEST_BLOCK).try_fold(none, screen))
        .try_reduce(none, |first, second| Ok(first.iter().zip(second).map(larger).collect()))?;
    let tail = |draw: usize, terms: usize| {
        let trace = largest[(terms - 1) * draws.count + draw];
        pillai_tail(trace.into(), Wilks { rows: pool.rows as f64, traits: draws.traits, terms })
    };
    let smallest = |draw| (1..=source.terms()).map(|terms| tail(draw, terms)).fold(1.0, f64::min);
    Ok((0..draws.count).map(smallest).collect())
}

/// Two columns of the pool, and the weight of each.
#[derive(Clone, Copy)]
struct Trait {
    columns: [usize; 2],
    weights: [f32; 2],
}

struct Pool {
    whitening: Col<f32>,
    /// An orthonormal basis of the whitened columns of the design.
    covariates: Mat<f32>,
    /// Sets of orthonormal columns. A draw keeps to one set, so its traits are orthonormal too.
    noise: Mat<f32>,
    draws: Vec<Vec<Trait>>,
    /// The dimensions that the covariates leave.
    rows: usize,
}

impl Pool {
    fn new(design: &Design, draws: &Draws) -> Self {
        let whitening: Col<f64> = (design.nodes.eigenvalues.iter())
            .map(|eigenvalue| (HERITABILITY * eigenvalue + 1.0 - HERITABILITY).sqrt().recip())
            .collect();
        let mut known = whitening.as_diagonal() * &design.columns;
        if let Rotation::Residuals { covariates, .. } = design.rotation {
            known = faer::concat![[covariates, known]];
        }
        let (size, first) = (known.nrows(), known.ncols());
        let (rows, traits) = ((size - first).max(draws.traits), draws.traits);
        let width = rows.min(LARGEST_POOL).min((draws.count / DRAWS_PER_COLUMN).max(2 * traits));
        let paired = width >= 2 * traits;
        let draws_in_set = if paired { DRAWS_PER_COLUMN * width } else { 1 };

        let mut noise = Noise::new(draws.seed);
        let mut pool = Mat::zeros(size, width * draws.count.div_ceil(draws_in_set));
        let (mut covariates, mut chosen) = (Mat::new(), Vec::with_capacity(draws.count));
        for start in (0..pool.ncols()).step_by(width) {
            let all = faer::concat![[known, noise.matrix(size, width)]];
            let basis = single(all.qr().compute_thin_Q().as_ref());
            pool.subcols_mut(start, width).copy_from(basis.get(.., basis.ncols() - width..));
            covariates = basis.subcols(0, first).to_owned();
            let mut columns: Vec<usize> = (start..start + width).collect();
            for _ in 0..draws_in_set.min(draws.count - chosen.len()) {
                noise.choose(&mut columns, width.min(2 * traits));
                let one = |index: usize| match paired {
                    true => Trait {
                        columns: [columns[2 * index], columns[2 * index + 1]],
                        weights: [FRAC_1_SQRT_2, FRAC_1_SQRT_2.copysign(noise.normal() as f32)],
                    },
                    false => Trait { columns: [columns[index]; 2], weights: [1.0, 0.0] },
                };
                chosen.push((0..traits).map(one).collect());
            }
        }
        let whitening = whitening.iter().map(|&value| value as f32).collect();
        Self { whitening, covariates, noise: pool, draws: chosen, rows }
    }

    /// The whitened terms of each marker, orthonormal, with zeros for one that has no test. All
    /// the first terms come first, and each set of terms fills whole lanes.
    fn orthonormal_terms(&self, batch: Batch) -> Mat<f32> {
        let height = batch.positions.len().next_multiple_of(LANES);
        let mut terms = Mat::zeros(batch.rotated().nrows(), height * batch.terms);
        for (index, column) in batch.rotated().col_iter().enumerate() {
            let (marker, term) = (index / batch.terms, index % batch.terms);
            if !batch.collinear[marker] {
                faer::zip!(terms.col_mut(term * height + marker), column, &self.whitening)
                    .for_each(|faer::unzip!(cell, value, weight)| *cell = value * weight);
            }
        }
        let square = |column: faer::ColRef<f32>| column.transpose() * column;
        let before: Vec<f32> = terms.col_iter().map(square).collect();
        if self.covariates.ncols() > 0 {
            terms -= &self.covariates * (self.covariates.transpose() * &terms);
        }
        let normalise = |mut column: ColMut<f32>, before: f32| {
            let left = square(column.as_ref());
            column *= Scale(if left > 1e-4 * before { left.sqrt().recip() } else { 0.0 });
        };
        for (index, &before) in before.iter().enumerate() {
            let (done, rest) = terms.split_at_col_mut(index);
            let mut column = rest.col_mut(0);
            for earlier in (index % height..index).step_by(height) {
                let earlier = done.as_ref().col(earlier);
                column -= Scale(earlier.transpose() * column.as_ref()) * earlier;
            }
            normalise(column, before);
        }
        terms
    }

    /// Raises each draw's largest trace to that of these markers.
    fn screen(&self, batch: Batch, largest: &mut [f32]) {
        let terms = batch.terms;
        let products = self.orthonormal_terms(batch).transpose() * &self.noise;
        let mut traces = vec![0.0f32; products.nrows() / terms];
        simd::dispatch(
            #[inline(always)]
            || {
                for (traits, largest) in self.draws.iter().zip(largest) {
                    sum_squares(products.as_ref(), traits, &mut traces);
                    let mut most = [*largest; LANES];
                    for traces in traces.as_chunks::<LANES>().0 {
                        most = std::array::from_fn(|lane| {
                            if traces[lane] > most[lane] { traces[lane] } else { most[lane] }
                        });
                    }
                    *largest = most.into_iter().fold(0.0, |a, b| if b > a { b } else { a });
                }
            },
        );
    }
}

/// Each marker's sum of squared correlations with the `traits`.
#[inline(always)]
fn sum_squares(products: MatRef<f32>, traits: &[Trait], traces: &mut [f32]) {
    traces.fill(0.0);
    for &Trait { columns, weights } in traits {
        let [first, second] = columns.map(|column| slice(products.col(column)));
        for (first, second) in
            first.chunks_exact(traces.len()).zip(second.chunks_exact(traces.len()))
        {
            for (trace, (a, b)) in traces.iter_mut().zip(first.iter().zip(second)) {
                let correlation = weights[0] * a + weights[1] * b;
                *trace += correlation * correlation;
            }
        }
    }
}
