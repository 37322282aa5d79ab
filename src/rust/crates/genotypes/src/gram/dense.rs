//! Products of any dosages, in floating point.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::reborrow::ReborrowMut;
use faer::traits::RealField;
use faer::{Accum, ColRef, Mat, MatMut, MatRef, Par};
use monitor::Monitor;
use rayon::prelude::*;

use crate::{Calls, Dosage, Genotypes, Result};

const BLOCK: usize = 512;
/// Below this sum of squares a marker is constant: dosages differ by at least 1e-4.
pub const NO_VARIATION: f64 = 1e-10;

pub trait Real: Dosage + RealField + Into<f64> {}
impl Real for f32 {}
impl Real for f64 {}

/// What a marker's column holds. A missing call is zero in both.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Columns {
    Centred,
    /// Centred and of length one, or all zero for a constant marker.
    Standardised,
}

impl Columns {
    pub(crate) fn decode<T: Real>(self, calls: Calls, out: &mut [T]) {
        calls.decode_centred(out);
        if self == Self::Standardised {
            let column = ColRef::from_slice(out);
            let squares: f64 = (column.transpose() * column).into();
            let factor = if squares > NO_VARIATION { squares.sqrt().recip() } else { 0.0 };
            let factor = <T as Dosage>::from_f64(factor);
            out.iter_mut().for_each(|value| *value *= factor);
        }
    }

    /// Decodes a range of markers to the first columns of `out`.
    fn fill<T: Real>(self, view: &Genotypes, range: Range<usize>, out: &mut Mat<T>) -> Result<()> {
        const RUN: usize = 64;
        let runs = out.subcols_mut(0, range.len()).par_col_chunks_mut(RUN);
        runs.enumerate().try_for_each(|(index, run)| {
            let first = range.start + index * RUN;
            for (calls, column) in
                view.block(first..first + run.ncols())?.iter().zip(run.col_iter_mut())
            {
                let column = column.try_as_col_major_mut().expect("columns are contiguous");
                self.decode(calls, column.as_slice_mut());
            }
            Ok(())
        })
    }

    /// The whole samples-by-markers matrix, for when there are fewer markers than samples.
    pub fn matrix<T: Real>(self, genotypes: &Genotypes) -> Result<Mat<T>> {
        let mut matrix = Mat::zeros(genotypes.samples(), genotypes.markers());
        self.fill(genotypes, 0..genotypes.markers(), &mut matrix)?;
        Ok(matrix)
    }

    /// Adds Z Z' to the lower triangle of `cross`.
    pub fn add_products<T: Real>(
        self,
        genotypes: &Genotypes,
        mut cross: MatMut<T>,
        monitor: &Monitor,
    ) -> Result<()> {
        let mut columns = Mat::zeros(genotypes.samples(), BLOCK.min(genotypes.markers()));
        for range in genotypes.ranges(BLOCK) {
            self.fill(genotypes, range.clone(), &mut columns)?;
            add_square(cross.rb_mut(), columns.subcols(0, range.len()));
            monitor.advance(range.len())?;
        }
        Ok(())
    }
}

/// Adds Z Z' to the lower triangle, in panels that do not depend on the number of threads.
pub fn add_square<T: Real>(cross: MatMut<T>, z: MatRef<T>) {
    let width = if z.nrows() > 1024 { 192 } else { 96 };
    let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
    let one = <T as Dosage>::from_f64(1.0);
    cross.par_col_chunks_mut(width).with_max_len(1).enumerate().for_each(|(index, panel)| {
        let (first, width) = (index * width, panel.ncols());
        let (corner, below) = panel.get_mut(first.., ..).split_at_row_mut(width);
        let (own, later) = z.get(first.., ..).split_at_row(width);
        let add = Accum::Add;
        triangular::matmul(corner, lower, add, own, full, own.transpose(), full, one, Par::Seq);
        matmul(below, add, later, own.transpose(), one, Par::Seq);
    });
}
