//! The leading eigenvectors of a positive semi-definite operator, by Lanczos' iteration with full
//! reorthogonalisation. faer's own cannot be interrupted, and does not go on past a singular one.

use faer::{Col, ColRef, Mat, MatRef, Side};
use monitor::{Cancelled, Monitor};

/// Of a residual, as a share of the largest eigenvalue.
const TOLERANCE: f64 = 1e-12;

/// Eigenvalues from the largest down, and their vectors in columns.
pub struct Eigenpairs {
    pub values: Vec<f64>,
    pub vectors: Mat<f64>,
}

pub fn leading(
    size: usize,
    count: usize,
    apply: impl Fn(ColRef<f64>) -> Col<f64>,
    monitor: &Monitor,
) -> Result<Eigenpairs, Cancelled> {
    let (mut stored, mut diagonal, mut beside) = (Vec::new(), Vec::new(), Vec::new());
    let mut next = arbitrary(size, 0);
    let mut next_check = 40 + 2 * count;
    loop {
        let vector = &next / next.norm_l2();
        stored.extend(vector.iter());
        let image = apply(vector.as_ref());
        diagonal.push(vector.transpose() * &image);
        let steps = diagonal.len();
        let basis = MatRef::from_column_major_slice(&stored, size, steps);
        next = orthogonal_part(image, basis);
        let length = next.norm_l2();

        if steps == size || steps == next_check {
            let ritz = tridiagonal_pairs(&diagonal, &beside, count);
            let residual = length * ritz.vectors.row(steps - 1).norm_max();
            if steps == size || residual <= TOLERANCE * ritz.values[0] {
                return Ok(Eigenpairs { vectors: basis * ritz.vectors, ..ritz });
            }
            next_check += steps / 4;
        }
        // The basis spans an invariant subspace: go on outside it.
        let exhausted = length <= TOLERANCE * diagonal.iter().copied().fold(0.0, f64::max);
        if exhausted {
            next = orthogonal_part(arbitrary(size, steps), basis);
        }
        beside.push(if exhausted { 0.0 } else { length });
        monitor.check()?;
    }
}

/// A fixed vector that has no pattern in common with any data.
fn arbitrary(size: usize, variant: usize) -> Col<f64> {
    Col::from_fn(size, |row| (1e4 * ((1 + row + variant * size) as f64).sin()).fract())
}

fn orthogonal_part(mut vector: Col<f64>, basis: MatRef<f64>) -> Col<f64> {
    for _ in 0..2 {
        vector -= basis * (basis.transpose() * &vector);
    }
    vector
}

fn tridiagonal_pairs(diagonal: &[f64], beside: &[f64], count: usize) -> Eigenpairs {
    let size = diagonal.len();
    let matrix = Mat::from_fn(size, size, |row, column| match row.abs_diff(column) {
        0 => diagonal[row],
        1 => beside[row.min(column)],
        _ => 0.0,
    });
    let eigen = matrix.self_adjoint_eigen(Side::Lower).expect("the matrix is finite");
    Eigenpairs {
        values: eigen.S().column_vector().iter().rev().take(count).copied().collect(),
        vectors: eigen.U().reverse_cols().subcols(0, count).to_owned(),
    }
}
