//! Eigenvalues of the dosages: principal components, and the effective number of tests.
//! Both work on the smaller side of the samples-by-markers matrix.

use std::ops::Range;

use faer::{Col, ColRef, Mat, MatMut, MatRef, Side};
use monitor::Monitor;
use rayon::prelude::*;

pub use crate::gram::dense::Columns;
use crate::gram::dense::{Real, add_square};
use crate::gram::fold_and_centre;
pub use crate::lanczos::Eigenpairs;
use crate::lanczos::leading;
use crate::{Genotypes, Result, kinship};

/// The `count` leading eigenpairs of Z Z', and its trace.
pub fn principal_components(
    genotypes: &Genotypes,
    count: usize,
    columns: Columns,
    monitor: &Monitor,
) -> Result<(Eigenpairs, f64)> {
    let samples = genotypes.samples();
    if 2 * genotypes.markers() < samples {
        let z = columns.matrix(genotypes)?;
        let apply = |vector: ColRef<f64>| &z * column_dots(z.as_ref(), vector);
        return Ok((leading(samples, count, apply, monitor)?, z.squared_norm_l2()));
    }
    let mut cross = vec![0.0; samples * samples];
    if columns == Columns::Centred {
        kinship::cross_product(genotypes, 0.0, &mut cross, monitor)?;
    } else {
        monitor.start(genotypes.markers());
        let square = MatMut::from_column_major_slice_mut(&mut cross, samples, samples);
        columns.add_products(genotypes, square, monitor)?;
        fold_and_centre(&mut cross, samples);
    }
    let cross = MatRef::from_column_major_slice(&cross, samples, samples);
    let pairs = leading(samples, count, |vector| column_dots(cross, vector), monitor)?;
    Ok((pairs, cross.diagonal().column_vector().sum()))
}

fn column_dots(matrix: MatRef<f64>, vector: ColRef<f64>) -> Col<f64> {
    let columns = matrix.par_col_iter().with_min_len(1 + (1 << 17) / matrix.nrows());
    let dots: Vec<f64> = columns.map(|column| column.transpose() * vector).collect();
    ColRef::from_slice(&dots).to_owned()
}

/// Gao's simpleM for each group of markers: how many eigenvalues of their correlation matrix
/// make up `share` of its trace.
pub fn effective_tests(
    genotypes: &Genotypes,
    groups: &[Range<usize>],
    share: f64,
    monitor: &Monitor,
) -> Result<Vec<usize>> {
    monitor.start(genotypes.markers());
    let count = |group: &Range<usize>| {
        let group = genotypes.clone().select_markers(group.clone().collect())?;
        let square = if group.markers() < group.samples() {
            let mut square = Mat::zeros(group.markers(), group.markers());
            add_square(square.as_mut(), Columns::Standardised.matrix(&group)?.transpose());
            monitor.advance(group.markers())?;
            square
        } else if share <= 0.999 {
            // Rounding to single precision moves a share by about 1e-7.
            sample_products::<f32>(&group, monitor)?
        } else {
            sample_products::<f64>(&group, monitor)?
        };
        let values = square.self_adjoint_eigenvalues(Side::Lower).expect("the matrix is finite");
        Ok(count_to_share(&values, share))
    };
    groups.par_iter().with_max_len(1).map(count).collect()
}

fn sample_products<T: Real>(genotypes: &Genotypes, monitor: &Monitor) -> Result<Mat<f64>> {
    let samples = genotypes.samples();
    let mut cross = Mat::<T>::zeros(samples, samples);
    Columns::Standardised.add_products(genotypes, cross.as_mut(), monitor)?;
    Ok(Mat::from_fn(samples, samples, |row, column| cross[(row, column)].into()))
}

fn count_to_share(ascending: &[f64], share: f64) -> usize {
    let mut lacking = (share - 1e-11) * ascending.iter().sum::<f64>();
    let needed = |value: &&f64| {
        let needed = lacking > 0.0;
        lacking -= **value;
        needed
    };
    ascending.iter().rev().take_while(needed).count()
}
