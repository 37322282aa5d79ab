//! PLINK 1's .bed, .bim and .fam files. The calls of a .bed file are already packed as we pack them.

use std::path::Path;

use monitor::Monitor;

use super::plink_lists::{excluding_negative, read_markers, read_samples};
use crate::read::input::Input;
use crate::read::panel::Panel;
use crate::read::ploidy::Ploidy;
use crate::sink::markers_per_block;
use crate::{Block, Encoding, Place, Result, Sink, Stored};

/// Two bytes of the format, and one for an order by marker.
pub(crate) const BED_MAGIC: [u8; 3] = [0x6c, 0x1b, 1];

/// A plain .bed file is left where it is. A compressed one is unpacked to `target`, or to memory.
pub fn read_plink(
    [bed, bim, fam]: [&Path; 3],
    target: Option<&Path>,
    monitor: &Monitor,
) -> Result<Panel> {
    let (sites, samples) =
        rayon::join(|| read_markers(bim, 6, monitor), || read_samples(fam, monitor));
    let (samples, sites) = (samples?, sites?);
    let mut input = Input::open(bed, monitor)?;
    let mut magic = Vec::new();
    input.append(&mut magic, BED_MAGIC.len(), Place::Anywhere)?;
    if magic != BED_MAGIC {
        let problem = "it is not a PLINK .bed file in the usual SNP-major layout. \
                       `plink --make-bed` writes one";
        return Err(input.fail(Place::Anywhere, problem));
    }
    let (encoding, markers) = (Encoding::TwoBit, sites.len());
    let width = encoding.bytes_per_marker(samples.len());
    let misfit = |input: &Input, what: String| {
        let problem = format!(
            "it does not fit the {markers} lines of '{}' and the {} lines of '{}': {what}",
            bim.display(),
            samples.len(),
            fam.display()
        );
        input.fail(Place::Anywhere, problem)
    };
    let (calls, size) = if input.compressed {
        unpack(&mut input, samples.len(), markers, target)?
    } else {
        let file = Some((bed.into(), BED_MAGIC.len() as u64));
        let calls = Stored { bytes: Vec::new(), file, encoding, samples: samples.len(), markers };
        (calls, input.size as usize - BED_MAGIC.len())
    };
    if size != width * markers {
        return Err(misfit(
            &input,
            format!("they need {} bytes of calls, and it has {size}", width * markers),
        ));
    }
    if has_calls_in_padding(&calls)? {
        return Err(misfit(&input, "it has calls of more samples than the .fam file lists".into()));
    }
    let ploidy = Ploidy { sets: 2, inferred: false, mixed: false, largest_dosage: 2.0 };
    Ok(excluding_negative(Panel::new(samples, sites, calls, ploidy)).read_as("PLINK's .bed file"))
}

/// The first `markers` of a compressed file, and the bytes that it has in all.
fn unpack(
    input: &mut Input,
    samples: usize,
    markers: usize,
    target: Option<&Path>,
) -> Result<(Stored, usize)> {
    let (encoding, mut sink) = (Encoding::TwoBit, Sink::new(samples, target)?);
    let (width, mut size) = (encoding.bytes_per_marker(samples), 0);
    loop {
        let mut bytes = Vec::new();
        size += input.append(&mut bytes, width * markers_per_block(samples), Place::Anywhere)?;
        if bytes.is_empty() {
            return Ok((sink.finish(2)?, size));
        } else if size <= width * markers {
            let markers = bytes.len() / width;
            sink.append(&Block { bytes: bytes.into(), encoding, samples, markers })?;
        }
    }
}

/// A .fam file that has lost a line or two may still fit the size. The bits that then pass for
/// padding vary from marker to marker.
fn has_calls_in_padding(calls: &Stored) -> Result<bool> {
    let used = 2 * (calls.samples % 4);
    let genotypes = calls.genotypes(2)?;
    let block = genotypes.block(0..calls.markers.min(markers_per_block(calls.samples)))?;
    let mut padding = block.iter().map(|marker| marker.bytes.last().map(|byte| byte >> used));
    let first = padding.next();
    Ok(used > 0 && padding.any(|bits| Some(bits) != first))
}
