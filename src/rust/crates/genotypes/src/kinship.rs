//! VanRaden's genomic relationship matrix.

use faer::linalg::matmul::triangular::{BlockStructure, matmul};
use faer::reborrow::ReborrowMut;
use faer::{Accum, MatMut, MatRef, Par};
use monitor::Monitor;
use rayon::prelude::*;

use crate::{Genotypes, Result};

const BLOCK: usize = 1024;

/// Writes Z Z' to `cross`, with Z the centred dosages of the markers whose minor allele
/// frequency is at least `min_maf`. Returns Σ ploidy p (1 − p) over those markers: the kinship is
/// their ratio. They are kept apart so that a chromosome can be taken out by subtraction.
pub fn cross_product(
    genotypes: &Genotypes,
    min_maf: f64,
    mut cross: MatMut<f64>,
    monitor: &Monitor,
) -> Result<f64> {
    let samples = genotypes.samples();
    let ploidy = f64::from(genotypes.ploidy());
    let mut centred = vec![0.0; samples * BLOCK];
    let mut scale = 0.0;
    cross.fill(0.0);
    monitor.start(genotypes.markers());
    for range in genotypes.ranges(BLOCK) {
        let block = genotypes.block(range)?;
        let centred = &mut centred[..samples * block.len()];
        let variances: Vec<f64> = centred
            .par_chunks_mut(samples)
            .enumerate()
            .map(|(index, column)| {
                let frequency = block.marker(index).decode_centred(column) / ploidy;
                if frequency.min(1.0 - frequency) >= min_maf {
                    ploidy * frequency * (1.0 - frequency)
                } else {
                    column.fill(0.0);
                    0.0
                }
            })
            .collect();
        scale += variances.iter().sum::<f64>();
        let z = MatRef::from_column_major_slice(centred, samples, block.len());
        let (lower, full) = (BlockStructure::TriangularLower, BlockStructure::Rectangular);
        matmul(cross.rb_mut(), lower, Accum::Add, z, full, z.transpose(), full, 1.0, Par::rayon(0));
        monitor.advance(block.len())?;
    }
    for column in 1..samples {
        for row in 0..column {
            cross[(row, column)] = cross[(column, row)];
        }
    }
    Ok(scale)
}
