//! Products with Z, the centred dosages, which is decoded block by block and never held whole.

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::traits::RealField;
use faer::{Accum, Col, ColRef, Mat, MatMut, MatRef, Par};
use genotypes::{Dosage, Genotypes, Result};
use monitor::Monitor;
use rayon::prelude::*;

/// The work is cut by these sizes and not by the threads, so that results do not depend on them.
const MARKERS_IN_BLOCK: usize = 256;
const MARKERS_IN_TASK: usize = 128;
const SAMPLES_IN_TASK: usize = 192;
const SAMPLES_IN_GRAM: usize = 1024;

pub trait Real: Dosage + RealField {}
impl Real for f32 {}
impl Real for f64 {}

/// Samples by markers: each dosage less its marker's mean, times its marker's factor. A missing
/// call is zero. The means may be those of other samples.
#[derive(Clone)]
pub struct Dosages<'a> {
    pub genotypes: Genotypes<'a>,
    pub means: &'a [f64],
    pub factors: &'a [f64],
}

impl Dosages<'_> {
    pub fn samples(&self) -> usize {
        self.genotypes.samples()
    }

    pub fn markers(&self) -> usize {
        self.genotypes.markers()
    }

    /// Z `effects`
    pub fn times<T: Real>(&self, effects: MatRef<T>, monitor: &Monitor) -> Result<Mat<T>> {
        let mut product = Mat::zeros(self.samples(), effects.ncols());
        self.for_each_block(monitor, |markers, block| {
            add_product(product.as_mut(), block, effects.get(markers, ..));
            Ok(())
        })?;
        Ok(product)
    }

    /// Z' `values`
    pub fn transposed_times<T: Real>(
        &self,
        values: MatRef<T>,
        monitor: &Monitor,
    ) -> Result<Mat<T>> {
        let mut product = Mat::zeros(self.markers(), values.ncols());
        let tasks = product.as_mut().par_row_chunks_mut(MARKERS_IN_TASK).enumerate();
        tasks.try_for_each(|(task, rows)| -> Result<()> {
            let mut block = Mat::<T>::zeros(self.samples(), rows.nrows());
            self.decode(task * MARKERS_IN_TASK, block.as_mut())?;
            matmul(rows, Accum::Replace, block.transpose(), values, T::one_impl(), Par::Seq);
            Ok(monitor.advance(block.ncols())?)
        })?;
        Ok(product)
    }

    /// Z Y', for `other` dosages Y of the same markers.
    pub fn cross(&self, other: &Dosages, monitor: &Monitor) -> Result<Mat<f64>> {
        let mut product = Mat::zeros(self.samples(), other.samples());
        let mut others = Mat::zeros(other.samples(), MARKERS_IN_BLOCK);
        self.for_each_block(monitor, |markers, block| {
            other.decode(markers.start, others.subcols_mut(0, markers.len()))?;
            add_product(product.as_mut(), block, others.subcols(0, markers.len()).transpose());
            Ok(())
        })?;
        Ok(product)
    }

    /// The rows of Z for some `samples`.
    pub fn of_samples(&self, samples: Range<usize>) -> Result<Mat<f64>> {
        let genotypes = self.genotypes.clone().select_samples(samples.collect())?;
        let some = Self { genotypes, ..*self };
        let mut rows = Mat::zeros(some.samples(), some.markers());
        let runs = rows.par_col_chunks_mut(MARKERS_IN_TASK).enumerate();
        runs.try_for_each(|(run, columns)| some.decode::<f64>(run * MARKERS_IN_TASK, columns))?;
        Ok(rows)
    }

    /// The lower triangle of Z'WZ, where W has the squares of `root_weights`.
    pub fn gram(&self, root_weights: &[f64], monitor: &Monitor) -> Result<Mat<f64>> {
        let mut gram = Mat::zeros(self.markers(), self.markers());
        let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
        monitor.start(self.samples());
        for (task, roots) in root_weights.chunks(SAMPLES_IN_GRAM).enumerate() {
            let first = task * SAMPLES_IN_GRAM;
            let mut rows = self.of_samples(first..first + roots.len())?;
            rows.par_col_iter_mut().for_each(|column| {
                faer::zip!(column, ColRef::from_slice(roots))
                    .for_each(|faer::unzip!(cell, root)| *cell *= *root);
            });
            let (left, tasks) =
                (rows.transpose(), Par::rayon((self.markers() / 1024).clamp(1, 8) * 2));
            triangular::matmul(&mut gram, lower, Accum::Add, left, full, &rows, full, 1.0, tasks);
            monitor.advance(roots.len())?;
        }
        Ok(gram)
    }

    /// The diagonal of Z Z'.
    pub fn squares(&self, monitor: &Monitor) -> Result<Col<f64>> {
        let mut squares = Col::<f64>::zeros(self.samples());
        self.for_each_block::<f64>(monitor, |_, block| {
            for column in block.col_iter() {
                faer::zip!(&mut squares, column).for_each(|faer::unzip!(sum, z)| *sum += z * z);
            }
            Ok(())
        })?;
        Ok(squares)
    }

    fn for_each_block<T: Real>(
        &self,
        monitor: &Monitor,
        mut visit: impl FnMut(Range<usize>, MatRef<T>) -> Result<()>,
    ) -> Result<()> {
        const RUN: usize = 32;
        let mut block = Mat::zeros(self.samples(), MARKERS_IN_BLOCK.min(self.markers()));
        for markers in self.genotypes.ranges(MARKERS_IN_BLOCK) {
            let runs = block.subcols_mut(0, markers.len()).par_col_chunks_mut(RUN).enumerate();
            runs.try_for_each(|(run, columns)| self.decode(markers.start + run * RUN, columns))?;
            visit(markers.clone(), block.subcols(0, markers.len()))?;
            monitor.advance(markers.len())?;
        }
        Ok(())
    }

    /// Writes the markers from `first` on to the `columns`.
    fn decode<T: Real>(&self, first: usize, columns: MatMut<T>) -> Result<()> {
        let block = self.genotypes.block(first..first + columns.ncols())?;
        for (marker, (calls, column)) in (first..).zip(block.iter().zip(columns.col_iter_mut())) {
            let cells = column.try_as_col_major_mut().expect("columns are contiguous");
            let (mean, factor) = (self.means[marker], self.factors[marker]);
            calls.decode_with(cells.as_slice_mut(), T::from(0), |dosage| (dosage - mean) * factor);
        }
        Ok(())
    }
}

fn add_product<T: Real>(sum: MatMut<T>, left: MatRef<T>, right: MatRef<T>) {
    let tasks = sum.par_row_chunks_mut(SAMPLES_IN_TASK).zip(left.par_row_chunks(SAMPLES_IN_TASK));
    tasks.for_each(|(sum, left)| matmul(sum, Accum::Add, left, right, T::one_impl(), Par::Seq));
}
