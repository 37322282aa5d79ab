//! Writing VCF and PLINK files. The caller gives paths that it renames once all is written.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::ops::Range;
use std::path::Path;

use monitor::Monitor;
use noodles_bgzf::io::writer::{Builder, CompressionLevel};
use rayon::prelude::*;

use crate::read::{BED_MAGIC, BGZF_END};
use crate::sink::markers_per_block;
use crate::spelling::Spelling;
use crate::{Block, Encoding, Error, Genotypes, Result, Site, Sites, Texts};

/// The symbolic allele for one that is not known. Beside it, N is an unknown reference.
pub(crate) const UNKNOWN_ALTERNATE: &str = "<ALT>";

/// Higher levels take several times as long on calls, which are few symbols in random order.
const LEVEL: CompressionLevel = CompressionLevel::new(4).unwrap();

/// Genotypes with their names.
pub struct Named<'a> {
    pub genotypes: &'a Genotypes<'a>,
    pub samples: &'a Texts,
    pub sites: &'a Sites,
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

impl Named<'_> {
    /// Writes the nearest calls as GT. If `dosages` is set they go into DS, and GT is left missing
    /// where they are far from a call.
    pub fn write_vcf(
        &self,
        path: &Path,
        dosages: bool,
        compress: bool,
        monitor: &Monitor,
    ) -> Result<()> {
        let seal = |text: Vec<u8>| -> io::Result<Vec<u8>> {
            if !compress {
                return Ok(text);
            }
            let mut writer =
                Builder::default().set_compression_level(LEVEL).build_from_writer(Vec::new());
            writer.write_all(&text)?;
            writer.flush()?;
            Ok(writer.into_inner())
        };
        let header = self.vcf_header(dosages).and_then(seal).map_err(Error::writing(path))?;
        let spelling = Spelling::new(self.genotypes, dosages);
        let end = if compress { &BGZF_END[..] } else { &[] };
        self.write_blocks(path, [&header, end], monitor, |range, block| {
            let (mut text, mut units) = (Vec::new(), vec![0.0; self.samples.len()]);
            for (calls, marker) in block.iter().zip(range) {
                write_vcf_site(&mut text, self.sites.get(marker), dosages)?;
                spelling.write(calls, &mut units, &mut text);
                text.push(b'\n');
            }
            seal(text)
        })
    }

    fn vcf_header(&self, dosages: bool) -> io::Result<Vec<u8>> {
        let mut text = b"##fileformat=VCFv4.2\n##source=pleioscan\n".to_vec();
        let mut chromosomes: Vec<_> =
            self.sites.chromosomes.iter().map(|name| or(name, "0")).collect();
        chromosomes.dedup();
        for name in chromosomes {
            writeln!(text, "##contig=<ID={name}>")?;
        }
        writeln!(text, "##INFO=<ID=DR2,Number=A,Type=Float,Description=\"Imputation quality\">")?;
        writeln!(text, "##FORMAT=<ID=GT,Number=1,Type=String,Description=\"Genotype\">")?;
        if dosages {
            writeln!(text, "##FORMAT=<ID=DS,Number=A,Type=Float,Description=\"Dosage of ALT\">")?;
        }
        write!(text, "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT")?;
        self.samples.iter().try_for_each(|name| write!(text, "\t{name}"))?;
        writeln!(text)?;
        Ok(text)
    }

    /// Writes diploid genotypes, with each dosage rounded to the nearest call.
    pub fn write_plink(&self, [bed, bim, fam]: [&Path; 3], monitor: &Monitor) -> Result<()> {
        write_file(fam, |out| {
            self.samples.iter().try_for_each(|name| writeln!(out, "{name}\t{name}\t0\t0\t0\t-9"))
        })?;
        write_file(bim, |out| {
            (0..self.sites.len()).map(|marker| self.sites.get(marker)).try_for_each(|site| {
                let (chromosome, position) =
                    (or(site.chromosome, "0"), site.position.unwrap_or(0.0) as i64);
                let (counted, other) = (or(site.alternate, "0"), or(site.reference, "0"));
                writeln!(out, "{chromosome}\t{}\t0\t{position}\t{counted}\t{other}", site.name)
            })
        })?;
        let samples = self.samples.len();
        let width = Encoding::TwoBit.bytes_per_marker(samples);
        self.write_blocks(bed, [&BED_MAGIC, &[]], monitor, |_, block| {
            let (mut bytes, mut dosages) = (vec![0; width * block.len()], vec![0.0; samples]);
            for (calls, out) in block.iter().zip(bytes.chunks_exact_mut(width)) {
                if calls.encoding == Encoding::TwoBit {
                    out.copy_from_slice(calls.bytes);
                    out[width - 1] &= u8::MAX >> (2 * (4 * width - samples));
                } else {
                    calls.decode_with(&mut dosages, f64::NAN, f64::round);
                    Encoding::TwoBit.encode(&dosages, out);
                }
            }
            Ok(bytes)
        })
    }

    /// Writes what `render` makes of each block, in parallel, between two `ends`.
    fn write_blocks(
        &self,
        path: &Path,
        ends: [&[u8]; 2],
        monitor: &Monitor,
        render: impl Fn(Range<usize>, &Block) -> io::Result<Vec<u8>> + Sync,
    ) -> Result<()> {
        let failed = Error::writing(path);
        let mut file = File::create(path).map_err(&failed)?;
        file.write_all(ends[0]).map_err(&failed)?;
        let ranges: Vec<_> =
            self.genotypes.ranges(markers_per_block(8 * self.samples.len())).collect();
        monitor.start(ranges.len());
        let mut ready: Vec<Vec<u8>> = Vec::new();
        for round in ranges.chunks(4 * rayon::current_num_threads()).chain([&[][..]]) {
            let render = |range: &Range<usize>| {
                render(range.clone(), &self.genotypes.block(range.clone())?).map_err(&failed)
            };
            let (written, rendered) = rayon::join(
                || ready.iter().try_for_each(|bytes| file.write_all(bytes)),
                || round.par_iter().map(render).collect::<Result<_>>(),
            );
            written.map_err(&failed)?;
            ready = rendered?;
            monitor.advance(round.len())?;
        }
        file.write_all(ends[1]).and_then(|()| file.sync_all()).map_err(failed)
    }
}

fn or<'a>(text: &'a str, unknown: &'a str) -> &'a str {
    if text.is_empty() { unknown } else { text }
}

fn write_file(
    path: &Path,
    fill: impl FnOnce(&mut BufWriter<File>) -> io::Result<()>,
) -> Result<()> {
    let write = || {
        let mut out = BufWriter::new(File::create(path)?);
        fill(&mut out)?;
        out.into_inner()?.sync_all()
    };
    write().map_err(Error::writing(path))
}

fn write_vcf_site(text: &mut Vec<u8>, site: Site, dosages: bool) -> io::Result<()> {
    let (chromosome, position) = (or(site.chromosome, "0"), site.position.unwrap_or(0.0) as i64);
    let (reference, alternate) = (or(site.reference, "N"), or(site.alternate, UNKNOWN_ALTERNATE));
    write!(text, "{chromosome}\t{position}\t{}\t{reference}\t{alternate}\t.\tPASS\t", site.name)?;
    match site.dr2 {
        Some(dr2) => write!(text, "DR2={dr2}")?,
        None => write!(text, ".")?,
    }
    write!(text, "\t{}", if dosages { "GT:DS" } else { "GT" })
}
