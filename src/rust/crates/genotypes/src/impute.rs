//! Filling missing calls, by the marker's mean or by LD k-nearest neighbours (Money et al. 2015).

use std::ops::Range;

use faer::linalg::matmul::matmul;
use faer::{Accum, Mat, MatRef, Par};
use monitor::Monitor;
use rayon::prelude::*;

use crate::neighbours::{Neighbours, Predictor};
use crate::sink::markers_per_block;
use crate::{Block, Calls, Encoding, Genotypes, Result, Sink};

/// The markers that are filled together, and those of them whose correlations one thread finds.
const BLOCK: usize = 2048;
const TILE: usize = 128;
/// Predictors are sought among all markers of a panel up to this size. In a larger one they are
/// sought within the block and this far on either side.
const SMALL_PANEL: usize = 8192;
const FLANK: usize = 1024;

#[derive(Debug, Clone, Copy)]
pub enum Method {
    Mean,
    Nearest { neighbours: usize, predictors: usize },
}

/// Streams the genotypes into `sink` with their gaps filled, by whole calls if `whole` is set.
/// A marker without any call stays as it is.
pub fn impute(
    genotypes: &Genotypes,
    method: Method,
    whole: bool,
    sink: &mut Sink,
    monitor: &Monitor,
) -> Result<()> {
    let (samples, markers, ploidy) = (genotypes.samples(), genotypes.markers(), genotypes.ploidy());
    let keeps_two_bits = whole && genotypes.encoding() == Encoding::TwoBit;
    let encoding = if keeps_two_bits { Encoding::TwoBit } else { Encoding::fixed_for(ploidy) };
    let width = encoding.bytes_per_marker(samples);
    let size = if matches!(method, Method::Mean) {
        markers_per_block(samples).max(4 * TILE)
    } else {
        BLOCK
    };
    monitor.start(markers);
    for range in genotypes.ranges(size) {
        let block = genotypes.block(range.clone())?;
        let has_gaps = |calls: Calls| (1..samples).contains(&calls.called_and_sum().0);
        let window = match method {
            Method::Nearest { .. } if block.iter().any(has_gaps) => {
                Some(Window::around(genotypes, &range)?)
            }
            _ => None,
        };
        let mut bytes = vec![0; width * block.len()];
        bytes.par_chunks_mut(width.max(1) * TILE).enumerate().try_for_each(|(tile, bytes)| {
            let first = tile * TILE;
            let targets = range.start + first..range.start + first + bytes.len() / width;
            let correlations =
                window.as_ref().map(|window| (window, window.correlations(targets.clone())));
            let mut dosages = vec![0.0; samples];
            for (index, out) in bytes.chunks_exact_mut(width).enumerate() {
                let calls = block.marker(first + index);
                let mean = if whole { calls.mean().round() } else { calls.mean() };
                match (method, &correlations) {
                    (Method::Nearest { neighbours, predictors }, Some((window, correlations)))
                        if has_gaps(calls) =>
                    {
                        calls.decode(&mut dosages, f64::NAN);
                        let predictors = window.predictors(
                            targets.start + index,
                            correlations.col_as_slice(index),
                            predictors,
                        );
                        Neighbours::new(&dosages, &predictors, ploidy).fill(
                            &mut dosages,
                            neighbours,
                            whole,
                            mean,
                        );
                    }
                    _ => calls.decode(&mut dosages, mean),
                }
                encoding.encode(&dosages, out);
                monitor.advance(1)?;
            }
            Ok::<_, monitor::Cancelled>(())
        })?;
        sink.append(&Block { bytes: bytes.into(), encoding, samples, markers: block.len() })?;
    }
    Ok(())
}

/// The markers among which predictors are sought.
struct Window<'a> {
    block: Block<'a>,
    start: usize,
    /// Centred columns of length one, with zero for a missing call.
    standardised: Vec<f32>,
}

impl<'a> Window<'a> {
    fn around(genotypes: &Genotypes<'a>, targets: &Range<usize>) -> Result<Self> {
        let flank = if genotypes.markers() <= SMALL_PANEL { SMALL_PANEL } else { FLANK };
        let start = targets.start.saturating_sub(flank);
        let block = genotypes.block(start..genotypes.markers().min(targets.end + flank))?;
        let mut standardised = vec![0f32; block.samples * block.len()];
        standardised.par_chunks_mut(block.samples).enumerate().for_each(|(index, column)| {
            block.marker(index).decode_centred(column);
            let length = column.iter().map(|value| value * value).sum::<f32>().sqrt();
            column.iter_mut().for_each(|value| *value /= length.max(1e-3));
        });
        Ok(Self { block, start, standardised })
    }

    /// A column for each of `targets`.
    fn correlations(&self, targets: Range<usize>) -> Mat<f32> {
        let all = MatRef::from_column_major_slice(
            &self.standardised,
            self.block.samples,
            self.block.len(),
        );
        let mut correlations = Mat::zeros(all.ncols(), targets.len());
        let targets = all.subcols(targets.start - self.start, targets.len());
        matmul(&mut correlations, Accum::Replace, all.transpose(), targets, 1.0, Par::Seq);
        correlations
    }

    /// The `count` other markers in strongest LD with `target`.
    fn predictors(&self, target: usize, correlations: &[f32], count: usize) -> Vec<Predictor<'_>> {
        let others = correlations
            .iter()
            .zip(0..)
            .filter(|&(&r, index)| r.abs() > 1e-4 && self.start + index != target);
        let mut strongest: Vec<_> =
            others.map(|(r, index)| (std::cmp::Reverse(r.abs().to_bits()), index)).collect();
        if strongest.len() > count {
            strongest.select_nth_unstable(count);
            strongest.truncate(count);
        }
        let predictor = |(_, index): (_, usize)| Predictor {
            calls: self.block.marker(index),
            weight: correlations[index].powi(4),
        };
        strongest.into_iter().map(predictor).collect()
    }
}
