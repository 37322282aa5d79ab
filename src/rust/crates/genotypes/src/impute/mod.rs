//! Filling missing calls, by the marker's mean or by LD k-nearest neighbours (Money et al. 2015).

mod levels;
mod neighbours;
mod screen;
mod smallest;
mod window;

use monitor::Monitor;
use rayon::prelude::*;

use self::neighbours::Neighbours;
use self::window::Window;
use crate::sink::markers_per_block;
use crate::{Block, Calls, Encoding, Genotypes, Result, Sink};

/// The markers that are filled together, and those of them whose correlations one thread finds.
const BLOCK: usize = 2048;
const TILE: usize = 128;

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
    let has_gaps = |calls: Calls| (1..samples).contains(&calls.called_and_sum().0);
    let mut window = Window::default();
    monitor.start(markers);
    for range in genotypes.ranges(size) {
        let block = genotypes.block(range.clone())?;
        let method = if block.iter().any(has_gaps) { method } else { Method::Mean };
        if let Method::Nearest { .. } = method {
            window.move_around(genotypes, &range)?;
        }
        let mut bytes = vec![0; width * block.len()];
        bytes.par_chunks_mut(width.max(1) * TILE).enumerate().try_for_each(|(tile, bytes)| {
            let first = tile * TILE;
            let targets = range.start + first..range.start + first + bytes.len() / width;
            let mut nearest = match method {
                Method::Mean => None,
                Method::Nearest { neighbours, predictors } => Some((
                    Neighbours::new(ploidy, neighbours, whole),
                    window.predictors(targets, predictors),
                )),
            };
            let mut dosages = vec![0.0; samples];
            for (index, out) in bytes.chunks_exact_mut(width).enumerate() {
                let calls = block.marker(first + index);
                let mean = if whole { calls.mean().round() } else { calls.mean() };
                match &mut nearest {
                    Some((neighbours, predictors)) if has_gaps(calls) => {
                        calls.decode(&mut dosages, f64::NAN);
                        neighbours.fill(&mut dosages, &predictors[index], mean);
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
