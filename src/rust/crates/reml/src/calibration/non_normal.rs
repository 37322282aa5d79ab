//! Step 7 on the rows: the samples' residuals and a marker's entries, for their shuffles.

use association::shuffled::{FALSE_ALARMS, LEAST_OBSERVED, Products, corrected_ratio};
use association::symmetric::{pair, pairs};
use association::{normality_p_value, relative_variances};
use faer::{ColRef, Mat, MatMut, MatRef};

use crate::NullFit;
use crate::decomposition::{Rotation, slice};

/// Matrices have a column for each direction of the frame, in which V is diagonal.
pub struct NonNormalResiduals<'a> {
    null: &'a NullFit<'a>,
    /// V⁻¹, by rows.
    precisions: Mat<f64>,
    /// The diagonal of P, by samples.
    own_precisions: Mat<f64>,
    /// Zero for a sample that is fitted exactly, as it has a covariate to itself, and otherwise one.
    has_residual: Vec<f64>,
    /// P y over the root of that.
    residuals: Mat<f64>,
    /// The relative variance of each sample's residual, with a column for each trait.
    variances: Mat<f64>,
    /// For each set of missing traits, its samples and an orthonormal basis of what it hides.
    gaps: Vec<(&'a [usize], Mat<f64>)>,
}

/// A test's score, along one combination of the traits and one of a marker's columns.
pub struct Score {
    /// In standard deviations.
    value: f64,
    direction: Vec<f64>,
    /// P x over the standard deviation of the score.
    rows: Vec<f64>,
    /// The likelihood ratio that is to be corrected.
    ratio: f64,
}

impl<'a> NonNormalResiduals<'a> {
    /// `None` if the residuals could well be normal.
    pub fn find(null: &'a NullFit<'a>) -> Option<Self> {
        let (frame, design, precisions) = (&null.frame, null.frame.design, null.precisions());
        let own_precisions = design.rotation.diagonals(precisions.as_ref());
        let weighted = faer::zip!(&frame.response, &precisions).map(|faer::unzip!(a, b)| a * b);
        let residuals = faer::zip!(&design.rotation.back(weighted.as_ref()), &own_precisions)
            .map(|faer::unzip!(weighted, own)| weighted / own.sqrt());
        let hidden = |missing: &[usize]| {
            Mat::from_fn(design.traits, missing.len(), |direction, index| {
                frame.basis.forward[(direction, missing[index])]
            })
        };
        let gaps = (design.patterns.iter().filter(|(missing, _)| !missing.is_empty()))
            .map(|(missing, samples)| (samples.as_slice(), hidden(missing).qr().compute_thin_Q()))
            .collect();
        let variances = Mat::ones(residuals.nrows(), design.traits);
        let has_residual = own_precisions.col(0).iter().map(|&own| f64::from(own > 1e-6)).collect();
        let mut this =
            Self { null, precisions, own_precisions, has_residual, residuals, variances, gaps };
        if this.could_be_normal() {
            return None;
        }
        this.follow_means();
        Some(this)
    }

    /// Judges each trait, and what the others leave of it, by its skewness and kurtosis.
    fn could_be_normal(&self) -> bool {
        let basis = &self.null.frame.basis;
        let directions = faer::concat![[basis.back.transpose(), basis.forward]];
        let distinct = if basis.back.nrows() == 1 { 1 } else { directions.ncols() };
        directions.col_iter().take(distinct).all(|direction| {
            let direction = direction / direction.norm_l2();
            let residuals = &self.residuals * &direction;
            let standardised: Vec<f64> =
                (residuals.iter().zip(self.observed_shares(direction.as_ref())))
                    .filter(|(_, share)| *share > 0.0)
                    .map(|(residual, share)| residual / share.sqrt())
                    .collect();
            normality_p_value(&standardised) > FALSE_ALARMS / distinct as f64
        })
    }

    fn follow_means(&mut self) {
        let frame = &self.null.frame;
        let (back, root_weights) = (&frame.basis.back, frame.design.rotation.root_weights());
        let unpredicted = Mat::from_fn(self.residuals.nrows(), back.ncols(), |sample, at| {
            let own = self.own_precisions[(sample, at)].sqrt() * root_weights[sample];
            self.residuals[(sample, at)] / own
        }) * back.transpose();
        let of_traits = &self.residuals * back.transpose();
        for (index, values) in self.null.response.col_iter().enumerate() {
            let observed = || (0..values.nrows()).filter(|&at| !values[at].is_nan());
            let unit = back.row(index).norm_l2();
            let (predictions, residuals): (Vec<f64>, Vec<f64>) = observed()
                .map(|at| (values[at] - unpredicted[(at, index)], of_traits[(at, index)]))
                .map(|(prediction, residual)| (prediction / unit, residual / unit))
                .unzip();
            for (at, variance) in observed().zip(relative_variances(&predictions, &residuals)) {
                self.variances[(at, index)] = variance;
            }
        }
    }

    /// Each sample's relative variance along a unit `direction`: that of the traits that lie there.
    fn variances_along(&self, direction: ColRef<f64>) -> Vec<f64> {
        let traits = self.null.frame.basis.back.row_iter();
        let shares: Vec<f64> =
            traits.map(|own| (own * direction).powi(2) / own.squared_norm_l2()).collect();
        let total: f64 = shares.iter().sum();
        combined(self.variances.as_ref(), shares.iter().map(|share| share / total))
    }

    /// The share of each sample's variance along a unit `direction` that its gaps leave, or zero
    /// for one that is not shuffled.
    fn observed_shares(&self, direction: ColRef<f64>) -> Vec<f64> {
        let mut shares = self.has_residual.clone();
        for (samples, hidden) in &self.gaps {
            let left = 1.0 - (hidden.transpose() * direction).squared_norm_l2();
            let left = if left < LEAST_OBSERVED { 0.0 } else { left };
            samples.iter().for_each(|&sample| shares[sample] *= left);
        }
        shares
    }

    /// The score of a rotated `marker` along these `effects`, which are by term and by trait.
    pub fn score(&self, marker: MatRef<f32>, effects: &[f64], ratio: f64) -> Option<Score> {
        // Plain vectors: a matrix takes longer to allocate than to fill.
        let (frame, rows) = (&self.null.frame, marker.nrows());
        let (traits, forward) = (frame.design.traits, &frame.basis.forward);
        let mut fitted = vec![0.0; rows * traits];
        for (term, effects) in marker.col_iter().zip(effects.chunks_exact(traits)) {
            for (fitted, direction) in fitted.chunks_exact_mut(rows).zip(forward.row_iter()) {
                add_scaled(fitted, direction * ColRef::from_slice(effects), slice(term));
            }
        }
        let mut fitted = MatMut::from_column_major_slice_mut(&mut fitted, rows, traits);
        if frame.design.columns.ncols() > 0 {
            let left = self.null.equations.residuals(frame, &self.null.weights, fitted.as_ref());
            fitted.copy_from(left);
        }
        let mut weighted = Vec::with_capacity(rows * traits);
        for (fitted, precisions) in fitted.as_ref().col_iter().zip(self.precisions.col_iter()) {
            weighted.extend(slice(fitted).iter().zip(slice(precisions)).map(|(a, b)| a * b));
        }
        let weighted = MatRef::from_column_major_slice(&weighted, rows, traits);
        let total = |other: MatRef<f64>| -> f64 {
            weighted.col_iter().zip(other.col_iter()).map(|(a, b)| a.transpose() * b).sum()
        };
        let deviation = total(fitted.as_ref()).sqrt();
        let direction = leading_component(weighted)?;
        let rows = combined(weighted, direction.iter().map(|weight| weight / deviation));
        Some(Score { value: total(frame.response.as_ref()) / deviation, direction, rows, ratio })
    }

    /// The corrected likelihood ratio of each score, which is never the larger.
    pub fn correct(&self, scores: &[Score], rotation: Rotation<f32>) -> Vec<f64> {
        let mut rows = Mat::zeros(rotation.rows(), scores.len());
        for (at, score) in scores.iter().enumerate() {
            let cells = rows.col_as_slice_mut(at).iter_mut();
            cells.zip(&score.rows).for_each(|(cell, &value)| *cell = value as f32);
        }
        let markers = rotation.back(rows.as_ref());
        let corrected = |(at, score)| self.corrected(score, markers.col_as_slice(at));
        scores.iter().enumerate().map(corrected).collect()
    }

    /// `marker` is the score's P x, by samples.
    fn corrected(&self, score: &Score, marker: &[f32]) -> f64 {
        let direction = ColRef::from_slice(&score.direction);
        let mut residual = combined(self.residuals.as_ref(), direction.iter().copied());
        let mut scaled =
            combined(self.own_precisions.as_ref(), direction.iter().map(|weight| weight * weight));
        let (shares, variance) = (self.observed_shares(direction), self.variances_along(direction));
        simd::dispatch(
            #[inline(always)]
            || {
                let samples = scaled.iter_mut().zip(&mut residual).zip(marker).zip(&shares);
                for (((scaled, residual), &marker), share) in samples {
                    *scaled = f64::from(marker) * (share / *scaled).sqrt();
                    *residual /= share.sqrt();
                }
            },
        );
        let mut products = Products { marker: scaled, residual, variance };
        if shares.contains(&0.0) {
            for values in [&mut products.marker, &mut products.residual, &mut products.variance] {
                let mut shares = shares.iter();
                values.retain(|_| shares.next().is_some_and(|&share| share > 0.0));
            }
        }
        let rows = self.null.frame.design.degrees_of_freedom();
        corrected_ratio(score.ratio, score.value, products, rows)
    }
}

/// The unit combination of the `columns` with the largest sum of squares, by power iteration. They
/// weigh the samples almost alike, so it holds nearly all of them and is found in a few steps.
fn leading_component(columns: MatRef<f64>) -> Option<Vec<f64>> {
    const MOST_STEPS: usize = 100;
    let size = columns.ncols();
    let products: Vec<f64> =
        pairs(size).map(|(a, b)| columns.col(a).transpose() * columns.col(b)).collect();
    let longest =
        (0..size).max_by(|&a, &b| products[pair(a, a)].total_cmp(&products[pair(b, b)]))?;
    let mut direction: Vec<f64> = (0..size).map(|at| f64::from(at == longest)).collect();
    let mut next = direction.clone();
    for _ in 0..MOST_STEPS {
        for (a, cell) in next.iter_mut().enumerate() {
            *cell = direction.iter().enumerate().map(|(b, own)| products[pair(a, b)] * own).sum();
        }
        let length = next.iter().map(|cell| cell * cell).sum::<f64>().sqrt();
        let mut change = 0.0;
        for (own, cell) in direction.iter_mut().zip(&next) {
            change += (cell / length - *own).abs();
            *own = cell / length;
        }
        if change < 1e-7 {
            break;
        }
    }
    direction[0].is_finite().then_some(direction)
}

/// The sum of a few `columns` times their `weights`, which a matrix product is slow to set up for.
fn combined(columns: MatRef<f64>, weights: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sums = vec![0.0; columns.nrows()];
    for (column, weight) in columns.col_iter().zip(weights) {
        add_scaled(&mut sums, weight, slice(column));
    }
    sums
}

fn add_scaled<T: Copy + Into<f64>>(sums: &mut [f64], weight: f64, values: &[T]) {
    simd::dispatch(
        #[inline(always)]
        || sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum += weight * value.into()),
    );
}
