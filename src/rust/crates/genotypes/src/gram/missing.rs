//! What the missing calls add to the products of whole diploid calls: X D' + D X' + D D'.

use monitor::Monitor;
use rayon::prelude::*;

use crate::popcount::{LOW_BITS, word_at};
use crate::{Block, Calls, Encoding, Result};

/// The samples whose sums stay in registers, and whose calls stay in the cache.
const PANEL: usize = 64;

/// The dosage less one of each call in a byte, and zero where it is missing.
const SIGNS: [[i8; 4]; 256] = {
    let mut table = [[0; 4]; 256];
    let mut cell = 0;
    while cell < 1024 {
        table[cell / 4][cell % 4] = [1, 0, 0, -1][(cell / 4) >> (2 * (cell % 4)) & 3];
        cell += 1;
    }
    table
};

/// A marker with missing calls.
struct Incomplete<'a> {
    bytes: &'a [u8],
    missing: Vec<u32>,
    mean: f64,
}

impl<'a> Incomplete<'a> {
    fn new(calls: Calls<'a>) -> Option<Self> {
        debug_assert_eq!(calls.encoding, Encoding::TwoBit);
        let (called, sum) = calls.called_and_sum();
        (called < calls.samples).then(|| {
            let mut missing = Vec::with_capacity(calls.samples - called + 3);
            for index in 0..calls.samples.div_ceil(32) {
                let word = word_at(calls.bytes, index);
                let mut flags = word & !(word >> 1) & LOW_BITS;
                while flags != 0 {
                    missing.push(32 * index as u32 + flags.trailing_zeros() / 2);
                    flags &= flags - 1;
                }
            }
            // The padding of the last byte may look missing.
            missing.truncate(calls.samples - called);
            Self { bytes: calls.bytes, missing, mean: sum / called as f64 - 1.0 }
        })
    }

    fn signs(&self, panel: usize) -> [i8; PANEL] {
        let mut signs = [0; PANEL];
        for (four, &byte) in
            signs.as_chunks_mut().0.iter_mut().zip(&self.bytes[panel * PANEL / 4..])
        {
            *four = SIGNS[usize::from(byte)];
        }
        signs
    }
}

pub fn add_products(
    block: &Block,
    samples: usize,
    cross: &mut [f64],
    monitor: &Monitor,
) -> Result<()> {
    let indices = (0..block.len()).into_par_iter();
    let markers: Vec<_> =
        indices.filter_map(|index| Incomplete::new(block.marker(index))).collect();
    if markers.is_empty() {
        return Ok(());
    }
    let means: Vec<_> = markers.iter().map(|marker| marker.mean).collect();
    let mut gaps = vec![Vec::new(); samples];
    for (index, marker) in markers.iter().enumerate() {
        marker.missing.iter().for_each(|&sample| gaps[sample as usize].push(index as u32));
    }
    cross.par_chunks_mut(PANEL * samples).enumerate().try_for_each(|(index, panel)| {
        let signs: Vec<_> = markers.iter().map(|marker| marker.signs(index)).collect();
        for (row, gaps) in gaps.iter().enumerate() {
            let sums = weighted_sum(gaps, &means, &signs);
            panel[row..].iter_mut().step_by(samples).zip(sums).for_each(|(cell, sum)| *cell += sum);
        }
        let own = (index * PANEL) as u32..((index + 1) * PANEL) as u32;
        for Incomplete { missing, mean, .. } in &markers {
            let mut rest = &missing[missing.partition_point(|&sample| sample < own.start)..];
            while let Some(sample) = rest.first().filter(|sample| own.contains(sample)) {
                let column = &mut panel[(sample - own.start) as usize * samples..];
                rest.iter().for_each(|&later| column[later as usize] += mean * mean);
                rest = &rest[1..];
            }
        }
        Ok(monitor.check()?)
    })
}

fn weighted_sum(markers: &[u32], means: &[f64], signs: &[[i8; PANEL]]) -> [f64; PANEL] {
    simd::dispatch(
        #[inline(always)]
        || {
            let mut sums = [0.0; PANEL];
            for &marker in markers {
                let mean = means[marker as usize];
                for (sum, &sign) in sums.iter_mut().zip(&signs[marker as usize]) {
                    *sum += mean * f64::from(sign);
                }
            }
            sums
        },
    )
}
