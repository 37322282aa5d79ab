//! Linkage disequilibrium, as the correlation of dosages.

mod profile;
mod runs;
mod windows;

use monitor::Monitor;
use rayon::prelude::*;

use self::profile::Profile;
pub use self::runs::{BlockRule, Run};
pub use self::windows::{Bin, Pair, Windows};
use crate::{Genotypes, Result};

/// The markers that share one pass over the others.
const TILE: usize = 32;

fn profiles(genotypes: &Genotypes, range: std::ops::Range<usize>) -> Result<Vec<Profile>> {
    Ok(genotypes.block(range)?.iter().map(Profile::new).collect())
}

/// Writes `measure(r)` for each of the markers `rows` with each of `columns`, by column. The two
/// are views of one store with the same samples. Only `rows` is held in memory.
pub fn correlations(
    rows: &Genotypes,
    columns: &Genotypes,
    measure: impl Fn(f64) -> f64 + Sync,
    out: &mut [f64],
    monitor: &Monitor,
) -> Result<()> {
    let rows = profiles(rows, 0..rows.markers())?;
    monitor.start(columns.markers());
    out.par_chunks_mut((TILE * rows.len()).max(1)).enumerate().try_for_each(|(index, out)| {
        let tile = profiles(columns, index * TILE..index * TILE + out.len() / rows.len())?;
        simd::dispatch(
            #[inline(always)]
            || {
                for (first, run) in (0..).step_by(TILE).zip(rows.chunks(TILE)) {
                    for (column, out) in tile.iter().zip(out.chunks_exact_mut(rows.len())) {
                        for (row, cell) in run.iter().zip(&mut out[first..]) {
                            *cell = measure(row.correlation(column));
                        }
                    }
                }
            },
        );
        Ok(monitor.advance(tile.len())?)
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{Panel, config, pearson};

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn correlations_use_the_samples_called_at_both_markers(panel in Panel::arbitrary()) {
            let (genotypes, markers) = (panel.genotypes(), panel.markers);
            let mut found = vec![0.0; markers * markers];
            correlations(&genotypes, &genotypes, |r| r, &mut found, &Monitor::default())?;
            for (index, found) in found.into_iter().enumerate() {
                let expected = pearson(panel.marker(index % markers), panel.marker(index / markers));
                prop_assert!((found - expected).abs() < 1e-7 || found.is_nan() && expected.is_nan());
            }
        }
    }
}
