//! Writing VCF and PLINK files. The caller gives paths that it renames once all is written.

mod plink;
mod spelling;
mod vcf;

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use monitor::Monitor;
use rayon::prelude::*;

pub(crate) use self::vcf::UNKNOWN_ALTERNATE;
use crate::{Block, Encoding, Error, Genotypes, Result, Site, Sites, Texts};

/// Genotypes with their names.
pub struct Named<'a> {
    pub genotypes: &'a Genotypes<'a>,
    /// The [`Phase`](crate::Phase) of each call, which only a VCF holds.
    pub phases: Option<&'a Genotypes<'a>>,
    pub samples: &'a Texts,
    pub sites: &'a Sites,
    /// Whether the files will replace others, so that a crash must not leave them half written.
    pub replaces: bool,
}

/// The first sample and marker whose dosage is not a whole number.
pub fn first_fraction(genotypes: &Genotypes, monitor: &Monitor) -> Result<Option<[usize; 2]>> {
    let Encoding::Fixed { scale } = genotypes.encoding() else { return Ok(None) };
    let fractional = |units: u16| units != Encoding::FIXED_MISSING && !units.is_multiple_of(scale);
    let found = genotypes.map_blocks(256, monitor, |range, block| {
        block
            .iter()
            .zip(range)
            .find_map(|(calls, marker)| Some([calls.units().position(fractional)?, marker]))
    })?;
    Ok(found.into_iter().flatten().next())
}

impl<'a> Named<'a> {
    /// Writes what `render` makes of each block, in parallel, between two `ends`.
    fn write_blocks(
        &self,
        path: &Path,
        ends: [&[u8]; 2],
        markers_in_block: usize,
        monitor: &Monitor,
        render: impl Fn(Range<usize>, Block<'a>) -> Result<Cow<'a, [u8]>> + Sync,
    ) -> Result<()> {
        let failed = Error::writing(path);
        let mut file = File::create(path).map_err(&failed)?;
        file.write_all(ends[0]).map_err(&failed)?;
        let ranges: Vec<_> = self.genotypes.ranges(markers_in_block).collect();
        monitor.start(ranges.len());
        let mut ready: Vec<Cow<[u8]>> = Vec::new();
        for round in ranges.chunks(4 * rayon::current_num_threads()).chain([&[][..]]) {
            let render =
                |range: &Range<usize>| render(range.clone(), self.genotypes.block(range.clone())?);
            let (written, rendered) = rayon::join(
                || ready.iter().try_for_each(|bytes| file.write_all(bytes)),
                || round.par_iter().map(render).collect::<Result<_>>(),
            );
            written.map_err(&failed)?;
            ready = rendered?;
            monitor.advance(round.len())?;
        }
        file.write_all(ends[1]).and_then(|()| self.finish(file)).map_err(failed)
    }

    /// A network disk may say that it is full only on closing, which dropping a file ignores.
    fn finish(&self, file: File) -> io::Result<()> {
        #[cfg(target_os = "linux")]
        if !self.replaces {
            // SAFETY: the descriptor is ours, and nothing uses it afterwards.
            let status = unsafe { libc::close(std::os::fd::IntoRawFd::into_raw_fd(file)) };
            return if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) };
        }
        file.sync_all()
    }
}

fn or<'a>(text: &'a str, unknown: &'a str) -> &'a str {
    if text.is_empty() { unknown } else { text }
}

/// The chromosome and position, which are zeros for an unplaced marker.
fn place(site: Site<'_>) -> (&str, i64) {
    (or(site.chromosome, "0"), site.position.unwrap_or(0.0) as i64)
}
