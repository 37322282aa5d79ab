//! Loops over slices of lanes.

use std::ops::Range;

use super::{Lanes, Operand, Simd};

/// `sums += factor * values`
#[inline(always)]
pub fn add_scaled<S: Simd>(
    sums: &mut [Lanes<S>],
    factor: impl Operand<S>,
    values: &[impl Operand<S>],
) {
    for (sum, &value) in sums.iter_mut().zip(values) {
        *sum = sum.plus_product(factor, value);
    }
}

/// [`add_scaled`] for the factor and the row of each of the `indices`.
#[inline(always)]
pub fn add_scaled_rows<'a, S: Simd, T: Operand<S> + 'a>(
    sums: &mut [Lanes<S>],
    indices: Range<usize>,
    factors: &[Lanes<S>],
    row: impl Fn(usize) -> &'a [T],
) {
    // Four rows share each load and store of a sum.
    let ((fours, rest), width) = (factors[indices.clone()].as_chunks::<4>(), sums.len());
    for (first, factors) in indices.clone().step_by(4).zip(fours) {
        let (a, b) = (&row(first)[..width], &row(first + 1)[..width]);
        let (c, d) = (&row(first + 2)[..width], &row(first + 3)[..width]);
        for (at, sum) in sums.iter_mut().enumerate() {
            let half = sum.plus_product(factors[0], a[at]).plus_product(factors[1], b[at]);
            *sum = half.plus_product(factors[2], c[at]).plus_product(factors[3], d[at]);
        }
    }
    for (index, &factor) in (indices.end - rest.len()..).zip(rest) {
        add_scaled(sums, factor, row(index));
    }
}

/// Writes the product of `vector` with each of the `rows`, which lie one after another.
#[inline(always)]
pub fn times_vector<S: Simd>(
    rows: &[f64],
    vector: &[Lanes<S>],
    zero: Lanes<S>,
    products: &mut [Lanes<S>],
) {
    // Sums side by side do not wait for each other.
    const SIDE: usize = 6;
    let (width, (groups, rest)) = (vector.len(), products.as_chunks_mut::<SIDE>());
    let (grouped, single) = rows.split_at(groups.len() * SIDE * width);
    for (products, rows) in groups.iter_mut().zip(grouped.chunks_exact(SIDE * width)) {
        let mut sums = [zero; SIDE];
        for (column, &value) in vector.iter().enumerate() {
            for (row, sum) in sums.iter_mut().enumerate() {
                *sum = sum.plus_product(rows[row * width + column], value);
            }
        }
        *products = sums;
    }
    for (product, row) in rest.iter_mut().zip(single.chunks_exact(width)) {
        *product = zero.plus_dot(row, vector);
    }
}

/// Copies numbers that may be shared into all lanes.
#[inline(always)]
pub fn assign<S: Simd>(targets: &mut [Lanes<S>], values: &[impl Operand<S>]) {
    for (target, &value) in targets.iter_mut().zip(values) {
        target.values = value.spread(target.simd);
    }
}

#[inline(always)]
pub fn read_lane<S: Simd>(source: &[Lanes<S>], lane: usize, values: &mut [f64]) {
    for (value, source) in values.iter_mut().zip(source) {
        *value = source.get(lane);
    }
}

#[inline(always)]
pub fn write_lane<S: Simd>(targets: &mut [Lanes<S>], lane: usize, values: &[f64]) {
    for (target, &value) in targets.iter_mut().zip(values) {
        target.set(lane, value);
    }
}
