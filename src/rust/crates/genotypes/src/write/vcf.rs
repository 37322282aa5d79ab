//! Writing a VCF, plain or in BGZF blocks.

use std::io::{self, Write};
use std::path::Path;

use monitor::Monitor;
use noodles_bgzf::io::writer::{Builder, CompressionLevel};

use super::spelling::Spelling;
use super::{Named, or, place};
use crate::read::BGZF_END;
use crate::sink::markers_per_block;
use crate::{Error, Result, Site};

/// The symbolic allele for one that is not known. Beside it, N is an unknown reference.
pub(crate) const UNKNOWN_ALTERNATE: &str = "<ALT>";

/// Higher levels take several times as long on calls, which are few symbols in random order.
const LEVEL: CompressionLevel = CompressionLevel::new(4).unwrap();

impl Named<'_> {
    /// Writes the nearest calls as GT. If `dosages` is set they go into DS, and GT is left missing
    /// where they are far from a call, unless its phase is known.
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
        let failed = Error::writing(path);
        let header = self.vcf_header(dosages).and_then(seal).map_err(&failed)?;
        let spelling = Spelling::new(self.genotypes, dosages, self.phases.is_some());
        let end = if compress { &BGZF_END[..] } else { &[] };
        let size = markers_per_block(8 * self.samples.len());
        self.write_blocks(path, [&header, end], size, monitor, |range, block| {
            let (mut text, mut indices) = (Vec::new(), vec![0.0; self.samples.len()]);
            let phases = self.phases.map(|phases| phases.block(range.clone())).transpose()?;
            for (at, (calls, marker)) in block.iter().zip(range).enumerate() {
                write_vcf_site(&mut text, self.sites.get(marker), dosages).map_err(&failed)?;
                let phases = phases.as_ref().map(|block| block.marker(at));
                spelling.write(calls, phases, &mut indices, &mut text);
                text.push(b'\n');
            }
            seal(text).map(Into::into).map_err(&failed)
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
        if self.sites.centimorgans.iter().any(|place| !place.is_nan()) {
            writeln!(text, "##INFO=<ID=CM,Number=1,Type=Float,Description=\"Centimorgans\">")?;
        }
        writeln!(text, "##FORMAT=<ID=GT,Number=1,Type=String,Description=\"Genotype\">")?;
        if dosages {
            writeln!(text, "##FORMAT=<ID=DS,Number=A,Type=Float,Description=\"Dosage of ALT\">")?;
        }
        write!(text, "#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\tFORMAT")?;
        self.samples.iter().try_for_each(|name| write!(text, "\t{name}"))?;
        writeln!(text)?;
        Ok(text)
    }
}

fn write_vcf_site(text: &mut Vec<u8>, site: Site, dosages: bool) -> io::Result<()> {
    let (chromosome, position) = place(site);
    let (reference, alternate) = (or(site.reference, "N"), or(site.alternate, UNKNOWN_ALTERNATE));
    write!(text, "{chromosome}\t{position}\t{}\t{reference}\t{alternate}\t.\tPASS\t", site.name)?;
    match (site.dr2, site.centimorgans) {
        (Some(dr2), Some(centimorgans)) => write!(text, "DR2={dr2};CM={centimorgans}")?,
        (Some(dr2), None) => write!(text, "DR2={dr2}")?,
        (None, Some(centimorgans)) => write!(text, "CM={centimorgans}")?,
        (None, None) => write!(text, ".")?,
    }
    write!(text, "\t{}", if dosages { "GT:DS" } else { "GT" })
}
