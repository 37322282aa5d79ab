//! The check that a kinship is symmetric, without the copies that R would make.

use extendr_api::prelude::*;

use crate::convert::matrix;
use crate::failure::{Outcome, reply};
use crate::job::Job;

/// Leaves room for files that were written with few decimals.
const TOLERANCE: f64 = 1e-4;
/// Keeps both a tile and its mirror image in the cache.
const TILE: usize = 64;

// Gives the row and column of a cell that is not finite or differs from its mirror image.
#[extendr]
fn rs_kinship_flaw(kinship: RMatrix<f64>, job: Job) -> List {
    reply(|| {
        let kinship = matrix(&kinship);
        let size = kinship.nrows();
        let allowed = TOLERANCE * (0..size).map(|i| kinship[(i, i)].abs()).fold(0.0, f64::max);
        let matches =
            |&(i, j): &(usize, usize)| (kinship[(i, j)] - kinship[(j, i)]).abs() <= allowed;
        let mut cells = (0..size).step_by(TILE).flat_map(|first| {
            (first..size).flat_map(move |i| (first..=i.min(first + TILE - 1)).map(move |j| (i, j)))
        });
        let flaw = job.run(|_| Outcome::Ok(cells.find(|cell| !matches(cell))))?;
        Ok(flaw.map_or(Robj::from(()), |(i, j)| [i + 1, j + 1].into()))
    })
}

extendr_module! {
    mod symmetry;
    fn rs_kinship_flaw;
}
