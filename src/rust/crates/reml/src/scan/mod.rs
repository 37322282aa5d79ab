//! A fit for each marker, block by block.

mod bartlett;
mod batch;
mod fits;
mod fitter;
mod null_draws;
mod partial_sums;
mod scanner;
mod starts;
#[cfg(test)]
mod tests;

use association::{Bartlett, Layout, MarkerSource, Options};
use batch::Rotator;
use fitter::Fitter;
use monitor::Monitor;
pub use null_draws::{Draws, smallest_p_values};
use rayon::prelude::*;
use scanner::Scanner;

use crate::calibration::Probes;
use crate::{Error, NullFit};

const LARGEST_BLOCK: usize = 1024;
/// A fit of fewer operations than this takes about as long as the marker's rotation, or less.
const CHEAP_FIT: f64 = 1e5;

/// Fixed by the size of the problem, so that results do not depend on the threads. Large blocks
/// spread the fixed costs of the rotation, and the threads share small ones more evenly.
fn block_size(samples: usize, fit_cost: f64) -> usize {
    if fit_cost < CHEAP_FIT {
        LARGEST_BLOCK
    } else {
        (samples / 2).next_power_of_two().clamp(128, LARGEST_BLOCK)
    }
}

#[derive(Clone, Copy, Default)]
pub struct Settings<'a> {
    pub options: Options<'a>,
    /// About how many operations the exact fit of one marker takes.
    pub fit_cost: f64,
    /// F and E as a record has them, which stand in for each marker's own. The calibration of exact
    /// fits must be known.
    pub borrowed: Option<&'a [f64]>,
}

/// Scans with each of the `nulls`, which share a design and so the rotation of the markers.
/// `records` gets a record for each marker and then for each null. `calibrations` has the Bartlett
/// factors of the joint test and the traits for each null; those that are empty are measured.
pub fn scan<M: MarkerSource<Error: From<Error>>>(
    nulls: &[NullFit],
    source: &M,
    settings: Settings,
    calibrations: &mut [Vec<Bartlett>],
    records: &mut [f64],
    monitor: &Monitor,
) -> Result<(), M::Error> {
    let design = nulls[0].frame.design;
    let layout = Layout::new(design.traits, source.terms(), settings.options);
    let size = block_size(design.rotation.samples(), settings.fit_cost);
    let stride = layout.width() * nulls.len();
    assert_eq!(records.len(), stride * source.count());
    if source.count() == 0 {
        return Ok(());
    }
    let fitters: Vec<_> = (nulls.par_iter().enumerate())
        .map(|(index, null)| Fitter::new(null, index, settings, monitor))
        .collect::<Result<_, _>>()?;
    let partners: Vec<_> = fitters.iter().filter_map(Fitter::partners).collect();
    let (rotator, probes) = rayon::join(|| Rotator::new(design, &partners), || Probes::new(design));
    let scanners: Vec<_> = (fitters.into_par_iter().zip(calibrations))
        .map(|(fitter, known)| Scanner::new(fitter, &rotator, &probes, known, layout))
        .collect::<Result<_, _>>()?;

    monitor.start(source.count());
    // Rayon would hand out runs of blocks, and leave one thread to finish the last run alone.
    let blocks = records.par_chunks_mut(size * stride).with_max_len(1);
    blocks.enumerate().try_for_each(|(block, records)| {
        let markers: Vec<usize> = (block * size..).take(records.len() / stride).collect();
        let batches = rotator.read(source, &markers, &mut |position, frequency, status| {
            for record in records[position * stride..][..stride].chunks_exact_mut(layout.width()) {
                layout.write_untested(record, frequency, status);
            }
        })?;
        for batch in &batches {
            for (index, scanner) in scanners.iter().enumerate() {
                scanner.scan(batch, &mut records[index * layout.width()..], stride)?;
            }
        }
        Ok(monitor.advance(markers.len()).map_err(Error::from)?)
    })
}
