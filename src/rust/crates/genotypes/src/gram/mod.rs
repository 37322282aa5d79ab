//! Sums over markers of the products of pairs of samples.
//!
//! Each part adds a pair's product to one of its two cells in a square, column-major matrix.
//! [`fold_and_centre`] then makes the matrix whole.

pub mod dense;
mod missing;
pub mod whole;

use rayon::prelude::*;

/// Keeps both a tile and its mirror image in the cache.
const TILE: usize = 32;

/// Adds each cell to its mirror image, and takes out the row and column means. That turns the
/// products of dosages about any origin into those of dosages about their markers' means.
pub fn fold_and_centre(cross: &mut [f64], size: usize) {
    for first in (0..size).step_by(TILE) {
        for row in first + 1..size {
            for column in first..row.min(first + TILE) {
                let sum = cross[column * size + row] + cross[row * size + column];
                cross[column * size + row] = sum;
                cross[row * size + column] = sum;
            }
        }
    }
    let mean = |values: &[f64]| values.iter().sum::<f64>() / size as f64;
    let means: Vec<f64> = cross.par_chunks(size).map(mean).collect();
    let overall = mean(&means);
    cross.par_chunks_mut(size).zip(&means).for_each(|(column, own)| {
        for (cell, other) in column.iter_mut().zip(&means) {
            *cell += overall - (own + other);
        }
    });
}
