//! Newton steps within bounds. Hessians are those of the negative log-likelihood, and packed.

use faer::{Mat, MatMut, RowMut, RowRef};

use super::packed;

/// The markers that are stepped together.
pub const MARKERS: usize = 32;
/// ADMIXTURE's bound. It also keeps 1 − h within reach of single precision.
const LEAST_FREQUENCY: f32 = 1e-5;
const LEAST_SHARE: f32 = 1e-6;
/// Newton's step overshoots towards a logarithm's pole, and then only doubles its way back. So no
/// step closes more than this much of the distance to zero or one.
const MOST_SHRINKAGE: f32 = 0.1;
const SWEEPS: usize = 10;

#[inline(always)]
pub fn frequency_bounds(frequency: f32) -> (f32, f32) {
    let gap = |distance: f32| (MOST_SHRINKAGE * distance).max(LEAST_FREQUENCY);
    (gap(frequency), 1.0 - gap(1.0 - frequency))
}

pub fn least_share(share: f32) -> f32 {
    (MOST_SHRINKAGE * share).max(LEAST_SHARE)
}

/// Coordinate descent on the quadratic model of each of [`MARKERS`] markers, which are in rows.
pub fn step_frequencies(frequencies: &mut Mat<f32>, gradient: &Mat<f32>, hessian: &Mat<f32>) {
    type Lanes = [f32; MARKERS];
    fn lanes(matrix: &Mat<f32>, column: usize) -> &Lanes {
        matrix.col_as_slice(column).try_into().expect("a full tile")
    }
    let populations = frequencies.ncols();
    let start: Vec<Lanes> = (0..populations).map(|k| *lanes(frequencies, k)).collect();
    let mut slopes: Vec<Lanes> = (0..populations).map(|k| *lanes(gradient, k)).collect();
    simd::dispatch(
        #[inline(always)]
        || {
            for k in (0..SWEEPS).flat_map(|_| 0..populations) {
                let mut values = *lanes(frequencies, k);
                let (curvature, mut steps) = (lanes(hessian, packed(k, k)), slopes[k]);
                for lane in 0..MARKERS {
                    let (low, high) = frequency_bounds(start[k][lane]);
                    let moved = values[lane] + steps[lane] / (curvature[lane] + 1e-6);
                    let moved = moved.max(low).min(high);
                    (steps[lane], values[lane]) = (moved - values[lane], moved);
                }
                frequencies.col_as_slice_mut(k).copy_from_slice(&values);
                for (other, slope) in slopes.iter_mut().enumerate() {
                    let coupling = *lanes(hessian, packed(k, other));
                    for lane in 0..MARKERS {
                        slope[lane] -= coupling[lane] * steps[lane];
                    }
                }
            }
        },
    );
}

/// The frequencies less those of the last population. As a sample's shares sum to one, these
/// carry all the information, with a column fewer and less cancellation.
pub fn contrasts(frequencies: &Mat<f32>, mut out: MatMut<f32>) {
    let last = frequencies.col(out.ncols());
    for k in 0..out.ncols() {
        faer::zip!(out.as_mut().col_mut(k), frequencies.col(k), last)
            .for_each(|faer::unzip!(out, own, last)| *out = own - last);
    }
}

/// Minimises one sample's quadratic model, by moving ancestry from the population that least
/// wants it to the one that most does. The derivatives are with respect to the [`contrasts`].
pub fn step_shares(shares: RowMut<f32>, gradient: RowRef<f32>, hessian: RowRef<f32>) {
    let populations = shares.ncols();
    let last = populations - 1;
    let curvature =
        |a: usize, b: usize| if a.max(b) < last { f64::from(hessian[packed(a, b)]) } else { 0.0 };
    let mut slopes: Vec<f64> = gradient.iter().map(|&slope| slope.into()).chain([0.0]).collect();
    let floors: Vec<f64> = shares.as_ref().iter().map(|&share| least_share(share).into()).collect();
    let mut room: Vec<f64> = shares
        .as_ref()
        .iter()
        .zip(&floors)
        .map(|(&share, floor)| f64::from(share) - floor)
        .collect();
    let mut first_gap = None;
    for _ in 0..20 * populations {
        let by_slope = |a: &usize, b: &usize| slopes[*a].total_cmp(&slopes[*b]);
        let taker = (0..populations).max_by(by_slope).unwrap_or(last);
        let giver = (0..populations).filter(|&k| room[k] > 0.0).min_by(by_slope).unwrap_or(taker);
        let gap = slopes[taker] - slopes[giver];
        if gap <= 1e-3 * *first_gap.get_or_insert(gap) {
            break;
        }
        let along =
            curvature(taker, taker) - 2.0 * curvature(taker, giver) + curvature(giver, giver);
        let moved = (gap / along.max(1e-9)).min(room[giver]);
        room[taker] += moved;
        room[giver] -= moved;
        for (k, slope) in slopes.iter_mut().enumerate() {
            *slope -= moved * (curvature(k, taker) - curvature(k, giver));
        }
    }
    for ((share, floor), room) in shares.iter_mut().zip(floors).zip(room) {
        *share = (floor + room) as f32;
    }
}
