//! Tables with a row for each sample. The rows are packed into a scratch file and turned a band
//! of markers at a time, so that the calls are never in memory twice.

use rayon::prelude::*;

use super::batch::Batch;
use super::columns::{Description, Role, roles, unit};
use super::layout::Layout;
use super::lines::Lines;
use super::markers::Markers;
use super::{Options, Panel, table};
use crate::disk::read_runs;
use crate::{Block, Encoding, Error, Place, Result, Sink, Sites};

const BAND_BYTES: usize = 1 << 24;

pub(super) fn read(mut lines: Lines, layout: &Layout, options: &Options) -> Result<Panel> {
    let (path, monitor) = (lines.path, lines.monitor());
    let sites = map_in_rows(&mut lines, layout)?;
    let Batch { markers: rows, sink, evidence, .. } =
        table::parse_rows(lines, layout, options, Some(options.scratch))?;
    let rows = rows.settle(layout.unit, path)?;
    let ploidy = evidence.settle(options.ploidy, path)?;
    let (encoding, samples, markers) = (sink.into_stored().encoding, rows.len(), sites.len());
    let (stored, width) = (encoding.bytes_per_marker(markers), encoding.bytes_per_marker(samples));
    let band = (BAND_BYTES / width).max(1).next_multiple_of(TILE);
    let mut sink = Sink::new(samples, options.target)?;
    monitor.start(markers);
    for first in (0..markers).step_by(band) {
        let markers = band.min(markers - first);
        let (start, length) =
            (encoding.bytes_per_marker(first), encoding.bytes_per_marker(markers));
        let runs: Vec<_> =
            (0..samples).map(|row| row * stored + start).map(|at| at..at + length).collect();
        let rows = read_runs(options.scratch, 0, &runs, None)?;
        let mut bytes = vec![0; width * markers];
        bytes.par_chunks_mut(width * TILE).enumerate().for_each(|(tile, out)| {
            let start = encoding.bytes_per_marker(tile * TILE);
            for (sample, row) in rows.chunks_exact(length).enumerate() {
                scatter(&row[start..], sample, encoding, out.chunks_exact_mut(width));
            }
        });
        sink.append(&Block { bytes: bytes.into(), encoding, samples, markers })?;
        monitor.advance(markers)?;
    }
    Ok(Panel { samples: rows.names, sites, calls: sink.finish(ploidy.sets)?, ploidy })
}

/// The markers that are turned together.
const TILE: usize = 64;

/// Copies a sample's calls, one into each of `markers`.
fn scatter<'a>(
    calls: &[u8],
    sample: usize,
    encoding: Encoding,
    markers: impl Iterator<Item = &'a mut [u8]>,
) {
    match encoding {
        Encoding::TwoBit => markers.enumerate().for_each(|(at, marker)| {
            marker[sample / 4] |= (calls[at / 4] >> (2 * (at % 4)) & 3) << (2 * (sample % 4));
        }),
        Encoding::Fixed { .. } => {
            markers.zip(calls.as_chunks::<2>().0).for_each(|(marker, pair)| {
                marker.as_chunks_mut().0[sample] = *pair;
            })
        }
    }
}

/// The markers of the header, with what rows named `chr`, `pos` and so on under it say of them.
fn map_in_rows(lines: &mut Lines, layout: &Layout) -> Result<Sites> {
    let path = lines.path;
    let (mut found, mut labels, mut rows) = (vec![Role::Marker], vec![&b""[..]], Vec::new());
    for row in lines.head()? {
        let mut cells = layout.separator.split(row.text);
        let label = cells
            .nth(layout.roles.iter().position(|&role| role == Role::Marker).unwrap_or(0))
            .unwrap_or(b"");
        match roles(&[label])[0] {
            Some(role) if !matches!(role, Role::Marker | Role::Other) => found.push(role),
            _ => break,
        }
        labels.push(label);
        rows.push(layout.separator.split(row.text).skip(layout.roles.len()));
    }
    let mut markers = Markers::default();
    for name in layout.names.iter() {
        let mut cells =
            std::iter::once(name.as_bytes()).chain(rows.iter_mut().map_while(Iterator::next));
        let marker = Description::read(&found, &mut cells).map_err(|problem| {
            Error::invalid(
                path,
                Place::Line(layout.line),
                format!("under the marker {name:?}, {problem}"),
            )
        })?;
        markers.push(marker.site(), marker.position, Place::Anywhere);
    }
    let sites = markers.settle(unit(&labels, &found), path)?;
    lines.skip(found.len() - 1);
    Ok(sites)
}
