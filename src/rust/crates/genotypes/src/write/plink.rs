//! Writing PLINK 1's .bed, .bim and .fam files.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use monitor::Monitor;

use super::{Named, or, place};
use crate::read::BED_MAGIC;
use crate::sink::markers_per_block;
use crate::{Block, Encoding, Error, Result};

impl Named<'_> {
    /// Writes diploid genotypes, with each dosage rounded to the nearest call.
    pub fn write_plink(&self, [bed, bim, fam]: [&Path; 3], monitor: &Monitor) -> Result<()> {
        let (names, calls) =
            rayon::join(|| self.write_names(bim, fam), || self.write_bed(bed, monitor));
        names.and(calls)
    }

    fn write_names(&self, bim: &Path, fam: &Path) -> Result<()> {
        self.write_file(fam, |out| {
            self.samples.iter().try_for_each(|name| writeln!(out, "{name}\t{name}\t0\t0\t0\t-9"))
        })?;
        self.write_file(bim, |out| {
            (0..self.sites.len()).map(|marker| self.sites.get(marker)).try_for_each(|site| {
                let (chromosome, position) = place(site);
                let (counted, other) = (or(site.alternate, "0"), or(site.reference, "0"));
                write!(out, "{chromosome}\t{}\t", site.name)?;
                match site.centimorgans {
                    Some(centimorgans) => write!(out, "{centimorgans}")?,
                    None => out.write_all(b"0")?,
                }
                writeln!(out, "\t{position}\t{counted}\t{other}")
            })
        })
    }

    fn write_bed(&self, bed: &Path, monitor: &Monitor) -> Result<()> {
        let size = markers_per_block(self.samples.len());
        self.write_blocks(bed, [&BED_MAGIC, &[]], size, monitor, |_, block| Ok(bed_bytes(block)))
    }

    fn write_file(
        &self,
        path: &Path,
        fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
    ) -> Result<()> {
        let write = || {
            let mut out = BufWriter::with_capacity(1 << 16, File::create(path)?);
            fill(&mut out)?;
            self.finish(out.into_inner()?)
        };
        write().map_err(Error::writing(path))
    }
}

/// Two-bit calls are as a .bed file has them, except that their padding may hold anything.
fn bed_bytes(block: Block<'_>) -> Cow<'_, [u8]> {
    let width = Encoding::TwoBit.bytes_per_marker(block.samples);
    if block.encoding == Encoding::TwoBit {
        let (mut bytes, used) = (block.bytes, u8::MAX >> (2 * (4 * width - block.samples)));
        for last in (width - 1..bytes.len()).step_by(width) {
            if bytes[last] > used {
                bytes.to_mut()[last] &= used;
            }
        }
        return bytes;
    }
    let (mut bytes, mut dosages) = (vec![0; width * block.len()], vec![0.0; block.samples]);
    for (calls, out) in block.iter().zip(bytes.chunks_exact_mut(width)) {
        calls.decode_with(&mut dosages, f64::NAN, f64::round);
        Encoding::TwoBit.encode(&dosages, out);
    }
    bytes.into()
}
