//! Exact products of whole diploid calls, of which few are missing.
//!
//! With X the dosages less one, zero where missing, and D each marker's mean at its missing calls,
//! the products are X X' + (X D' + D X') + D D'. The first term counts bits. The others are
//! sparse, and are in [`missing`].

use monitor::Monitor;
use rayon::prelude::*;

use super::missing;
use crate::popcount::{HETEROZYGOTES, Signs, word_at};
use crate::{Block, Genotypes, Result};

const BLOCK: usize = 8192;
const SAMPLES_PER_WORD: usize = 32;
/// The columns that share one pass over the other samples.
const COLUMNS: usize = 4;

/// Adds the products of the dosages less one to `cross`. The encoding must be two-bit.
pub fn add_products(genotypes: &Genotypes, cross: &mut [f64], monitor: &Monitor) -> Result<()> {
    for range in genotypes.ranges(BLOCK) {
        let block = genotypes.block(range)?;
        add_called(&block, genotypes.samples(), cross, monitor)?;
        missing::add_products(&block, genotypes.samples(), cross, monitor)?;
        monitor.advance(block.len())?;
    }
    Ok(())
}

fn add_called(block: &Block, samples: usize, cross: &mut [f64], monitor: &Monitor) -> Result<()> {
    let width = 2 * block.len().div_ceil(64);
    let planes = planes_by_sample(block, samples, width);
    let signs = |sample: usize| Signs::new(&planes[sample * width..][..width]);
    let panels = cross.par_chunks_mut(COLUMNS * samples).with_max_len(4);
    panels.enumerate().try_for_each(|(index, panel)| {
        let first = index * COLUMNS;
        let own: [_; COLUMNS] = std::array::from_fn(|column| signs(first + column));
        simd::dispatch(
            #[inline(always)]
            || {
                for row in first..samples {
                    let dots = signs(row).dots(own);
                    for (column, dot) in dots.into_iter().enumerate().take(row - first + 1) {
                        panel[column * samples + row] += dot as f64;
                    }
                }
            },
        );
        Ok(monitor.check()?)
    })
}

/// The [`Signs`] of each sample over the block's markers, in `width` words each.
fn planes_by_sample(block: &Block, samples: usize, width: usize) -> Vec<u64> {
    let mut planes = vec![0; samples.next_multiple_of(SAMPLES_PER_WORD) * width];
    planes.par_chunks_mut(SAMPLES_PER_WORD * width).enumerate().for_each(|(group, planes)| {
        let mut markers = block.iter();
        for word in 0..width / 2 {
            let mut square = [HETEROZYGOTES; 64];
            for (row, calls) in square.iter_mut().zip(&mut markers) {
                *row = word_at(calls.bytes, group);
            }
            transpose(&mut square);
            for (planes, &[low, high]) in planes.chunks_exact_mut(width).zip(square.as_chunks().0) {
                [planes[word], planes[width / 2 + word]] = Signs::from_codes(low, high);
            }
        }
    });
    planes
}

/// Transposes 64 by 64 bits, by swapping the off-diagonal quarters of ever smaller squares.
fn transpose(square: &mut [u64; 64]) {
    for half in [32, 16, 8, 4, 2, 1] {
        let low_halves = u64::MAX / ((1 << half) + 1);
        for rows in square.chunks_exact_mut(2 * half) {
            let (upper, lower) = rows.split_at_mut(half);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let swapped = (*upper >> half ^ *lower) & low_halves;
                *upper ^= swapped << half;
                *lower ^= swapped;
            }
        }
    }
}
