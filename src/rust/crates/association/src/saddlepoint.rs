//! How often a shuffle of one vector gives a product with another as large as the observed one.
//!
//! Both are cut into classes, so that a shuffle is a table with fixed margins. The tail of its sum
//! is Skovgaard's (1987) double saddlepoint, in the r* form. What varies within the classes is
//! small, and is taken as normal.

use std::array::from_fn;
use std::f64::consts::TAU;

use faer::ColRef;

use crate::symmetric::{Elimination, pair, triangle};

const CLASSES: usize = 12;
/// The least share of the variance that is taken as normal, so that a saddlepoint always exists.
const LEAST_SMOOTH: f64 = 1e-3;
/// The last step is foreseen, and not taken, once it promises less than half of this.
const CLOSE: f64 = 1e-3;
const MOST_STEPS: usize = 60;

#[derive(Clone, Copy, Default)]
struct Class {
    count: f64,
    /// The mean of its standardised values.
    value: f64,
}

/// Classes of equal width, so that a wild value has one of its own, with the largest last. Also
/// gives the standard deviation of the values.
fn classes(values: &[f64]) -> (Vec<Class>, f64) {
    let (low, high) = simd::dispatch(
        #[inline(always)]
        || simd::range(values),
    );
    let all = simd::dispatch(
        #[inline(always)]
        || tally(values, low, CLASSES as f64 / (high - low)),
    );
    let mean = all.iter().map(|class| class.value).sum::<f64>() / values.len() as f64;
    let squares: f64 = ColRef::from_slice(values).transpose() * ColRef::from_slice(values);
    let deviation = (squares / values.len() as f64 - mean * mean).sqrt();
    let standardised =
        |class: Class| Class { value: (class.value / class.count - mean) / deviation, ..class };
    let mut filled = Vec::with_capacity(CLASSES);
    filled.extend(all.into_iter().filter(|class| class.count > 0.0).map(standardised));
    filled.sort_by(|a, b| a.count.total_cmp(&b.count));
    (filled, deviation)
}

/// The count and the sum of each class. There are `density` classes to a unit, from `low` on.
#[inline(always)]
fn tally(values: &[f64], low: f64, density: f64) -> [Class; CLASSES] {
    // Neighbours fill separate tables, so that an addition need not wait for the one before.
    const TABLES: usize = 4;
    const ROOM: usize = CLASSES.next_power_of_two();
    let (mut tables, mut places) = ([[Class::default(); ROOM]; TABLES], [0; 64]);
    for values in values.chunks(places.len()) {
        for (place, value) in places.iter_mut().zip(values) {
            *place = simd::whole_part(((value - low) * density).min((CLASSES - 1) as f64));
        }
        for (at, (place, value)) in places.iter().zip(values).enumerate() {
            let class = &mut tables[at % TABLES][place % ROOM];
            *class = Class { count: class.count + 1.0, value: class.value + value };
        }
    }
    from_fn(|at| Class {
        count: tables.iter().map(|table| table[at].count).sum(),
        value: tables.iter().map(|table| table[at].value).sum(),
    })
}

/// The sum of the products of two vectors, of which one is shuffled, and a normal rest.
pub struct Shuffles {
    columns: Vec<Class>,
    rows: Vec<Class>,
    size: f64,
    /// The variance of the rest and within the classes, where both vectors are standardised.
    smooth: f64,
    /// What a sum is divided by when they are.
    scale: f64,
}

/// The cumulant generating function less its tangent, with its Hessian and then its gradient.
struct Cumulants {
    value: f64,
    derivatives: [f64; triangle(CLASSES) + CLASSES],
}

type ByColumn = [f64; CLASSES];

/// The moments of the columns' counts and of the sum, when each row is spread by the tilts.
#[derive(Default)]
struct TiltedTable {
    /// The logarithm of what the tilted chances had to be divided by.
    log_total: f64,
    sum: f64,
    counts: ByColumn,
    /// The counts' covariances, less the counts themselves on the diagonal.
    between: [ByColumn; CLASSES],
    with_sum: ByColumn,
    /// Each column's part of it.
    sum_variance: ByColumn,
}

impl Shuffles {
    /// The variance of the `rest` is in units of that of the products' sum.
    pub fn new(first: &[f64], second: &[f64], rest: f64) -> Self {
        let ((columns, of_first), (rows, of_second)) = (classes(first), classes(second));
        let (size, scale) = (first.len() as f64, of_first * of_second);
        let variance = |classes: &[Class]| {
            classes.iter().map(|class| class.count * class.value.powi(2)).sum::<f64>() / size
        };
        let smooth = size * (rest + 1.0 - variance(&columns) * variance(&rows)).max(LEAST_SMOOTH);
        Self { columns, rows, size, smooth, scale }
    }

    /// The squared normal deviate that has the tail of this positive `sum`.
    pub fn square_deviate(&self, sum: f64) -> Option<f64> {
        let sum = Some(sum / self.scale).filter(|sum| sum.is_finite())?;
        // The approximation is one of the tail, and is not needed near the centre.
        let square = sum * sum / (self.size + self.smooth);
        if square < 1.0 { Some(square) } else { Some(self.deviate(sum)?.powi(2)) }
    }

    /// `tilts` has one for the count of each column but the last, and then the one for the sum.
    fn cumulants(&self, tilts: &ByColumn, sum: f64) -> Cumulants {
        let (last, size) = (self.columns.len() - 1, self.columns.len());
        let tilt = tilts[last];
        let table = simd::dispatch(
            #[inline(always)]
            || self.tilted_table(&tilts[..last], tilt),
        );
        let mut derivatives = [0.0; triangle(CLASSES) + CLASSES];
        let (hessian, gradient) = derivatives.split_at_mut(triangle(size));
        let mut value = table.log_total + tilt * (self.smooth * tilt / 2.0 - sum);
        hessian[pair(last, last)] = self.smooth + table.sum_variance.iter().sum::<f64>();
        gradient[last] = self.smooth * tilt - sum + table.sum;
        for (index, column) in self.columns[..last].iter().enumerate() {
            value -= tilts[index] * column.count;
            gradient[index] = table.counts[index] - column.count;
            hessian[pair(last, index)] = table.with_sum[index];
            hessian[triangle(index)..][..=index].copy_from_slice(&table.between[index][..=index]);
            hessian[pair(index, index)] += table.counts[index];
        }
        Cumulants { value, derivatives }
    }

    /// Every loop runs over all the classes that there can be, so that it fills vector lanes.
    #[inline(always)]
    fn tilted_table(&self, count_tilts: &[f64], tilt: f64) -> TiltedTable {
        let (mut counts, mut values, mut tilts) =
            ([0.0; CLASSES], [0.0; CLASSES], [f64::MIN; CLASSES]);
        for (index, column) in self.columns.iter().enumerate() {
            (counts[index], values[index]) = (column.count, column.value);
            tilts[index] = count_tilts.get(index).copied().unwrap_or(0.0);
        }
        let mut all = [[0.0; CLASSES]; CLASSES];
        let (by_row, mut table) = (&mut all[..self.rows.len()], TiltedTable::default());
        for (logs, row) in by_row.iter_mut().zip(&self.rows) {
            *logs = from_fn(|at| tilt * row.value * values[at] + tilts[at]);
            let largest =
                logs.iter().fold(f64::MIN, |most, &log| if log > most { log } else { most });
            logs.iter_mut().for_each(|log| *log -= largest);
            table.log_total += row.count * largest;
        }
        by_row.as_flattened_mut().iter_mut().for_each(|cell| *cell = simd::exp_of_negative(*cell));

        for (odds, row) in by_row.iter().zip(&self.rows) {
            let weights: ByColumn = from_fn(|at| counts[at] * odds[at]);
            let total: f64 = weights.iter().sum();
            let shares: ByColumn = from_fn(|at| weights[at] * total.recip());
            let mean: f64 = shares.iter().zip(values).map(|(share, value)| share * value).sum();
            table.log_total += row.count * (total / self.size).ln();
            table.sum += row.count * row.value * mean;
            for at in 0..CLASSES {
                let (expected, gap) = (row.count * shares[at], row.value * (values[at] - mean));
                table.counts[at] += expected;
                table.with_sum[at] += expected * gap;
                table.sum_variance[at] += expected * gap * gap;
            }
            for (between, share) in table.between[..count_tilts.len()].iter_mut().zip(shares) {
                *between = from_fn(|at| between[at] - row.count * share * shares[at]);
            }
        }
        table
    }

    fn deviate(&self, sum: f64) -> Option<f64> {
        let (size, mut system) = (self.columns.len(), Elimination::default());
        let reach =
            |classes: &[Class]| classes.iter().fold(0.0, |most, class| class.value.abs().max(most));
        // A step that changes the odds of a cell by much more than this overshoots.
        let longest = 5.0 / (reach(&self.rows) * reach(&self.columns));
        // The start is the saddlepoint of normal rows.
        let tilt = (sum / self.size).min(longest);
        let growth = |column: &Class| (tilt * column.value).powi(2) / 2.0;
        let start = |column| growth(&self.columns[size - 1]) - growth(column);
        let mut tilts: ByColumn = from_fn(|at| self.columns.get(at).map_or(0.0, start));
        tilts[size - 1] = tilt;
        let mut at = self.cumulants(&tilts, sum);
        for _ in 0..MOST_STEPS {
            let decrement = system.inverse_form(size, at.derivatives.iter().copied());
            let step = system.solution();
            if decrement.is_nan() || decrement < CLOSE {
                at.value -= decrement / 2.0;
                tilts[size - 1] -= step[size - 1];
                break;
            }
            let mut length = (longest.max(tilts[size - 1]) / step[size - 1].abs()).min(1.0);
            (tilts, at) = loop {
                let trial =
                    from_fn(|at| step.get(at).map_or(0.0, |step| tilts[at] - length * step));
                let there = self.cumulants(&trial, sum);
                if there.value < at.value || length < 1e-9 {
                    break (trial, there);
                }
                length /= 3.0;
            };
        }

        let square = -2.0 * at.value;
        let log_det_at_zero =
            self.columns.iter().map(|column| column.count.ln()).sum::<f64>() - self.size.ln();
        let log_standardised = tilts[size - 1].ln() + (system.log_det() - log_det_at_zero) / 2.0;
        let corrected = square.sqrt() + (log_standardised - square.ln() / 2.0) / square.sqrt();
        // Near the largest possible sum that fails, and Chernoff's bound is the closer.
        let bound = (square - (TAU * square).ln()).max(0.0).sqrt();
        (square > 0.0).then_some(corrected.max(bound))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chi_square_tail;
    use crate::noise::Noise;

    fn standardise(values: &mut [f64]) {
        let (mean, deviation) =
            (values.iter().sum::<f64>() / values.len() as f64, classes(values).1);
        values.iter_mut().for_each(|value| *value = (*value - mean) / deviation);
    }

    /// The share of shuffles that pass their own 0.1% point, by the saddlepoint.
    fn tail_at_one_in_a_thousand(mut marker: Vec<f64>, mut residuals: Vec<f64>) -> f64 {
        standardise(&mut marker);
        standardise(&mut residuals);
        let mut noise = Noise::new(1);
        let mut shuffled_sum = || {
            noise.choose(&mut residuals, marker.len());
            marker.iter().zip(&residuals).map(|(a, b)| a * b).sum::<f64>()
        };
        let mut sums: Vec<f64> = (0..200_000).map(|_| shuffled_sum()).collect();
        sums.sort_by(|a, b| b.total_cmp(a));
        let square = Shuffles::new(&marker, &residuals, 0.0).square_deviate(sums[200]).unwrap();
        chi_square_tail(square, 1) / 2.0
    }

    #[test]
    fn the_tail_is_that_of_real_shuffles() {
        let shapes: [fn(f64) -> f64; 4] =
            [|z| z, f64::exp, |z| z.powi(3), |z| (z - 0.8).max(0.0) + 0.05 * z];
        for (seed, shape) in shapes.into_iter().enumerate() {
            for carriers in [5, 40] {
                let mut noise = Noise::new(seed as u64);
                let marker = (0..120)
                    .map(|line| f64::from(line < carriers) + 0.05 * noise.normal())
                    .collect();
                let residuals = (0..120).map(|_| shape(noise.normal())).collect();
                let found = tail_at_one_in_a_thousand(marker, residuals);
                assert!((0.6e-3..1.8e-3).contains(&found), "{seed} {carriers}: {found}");
            }
        }
    }

    #[test]
    fn carriers_that_are_all_the_extreme_lines_get_about_the_chance_of_that() {
        let mut marker: Vec<f64> = (0..200).map(|line| f64::from(line < 5)).collect();
        let mut noise = Noise::new(1);
        let mut residuals: Vec<f64> = marker.iter().map(|x| 30.0 * x + noise.normal()).collect();
        standardise(&mut marker);
        standardise(&mut residuals);
        let sum = marker.iter().zip(&residuals).map(|(a, b)| a * b).sum();
        let square = Shuffles::new(&marker, &residuals, 0.0).square_deviate(sum).unwrap();
        let chance: f64 =
            (0..5).map(|drawn| f64::from(5 - drawn) / f64::from(200 - drawn)).product();
        let found = chi_square_tail(square, 1) / 2.0;
        assert!((found / chance).ln().abs() < 2.0, "{found} {chance}");
    }
}
