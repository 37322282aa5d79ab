//! Writing a VCF, plain or in BGZF blocks.

use std::io::{self, Write};
use std::path::Path;

use monitor::Monitor;
use noodles_bgzf::io::writer::{Builder, CompressionLevel};

use super::spelling::Spelling;
use super::{Named, or, place};
use crate::read::BGZF_END;
use crate::{Error, Result, Site};

/// The symbolic allele for one that is not known. Beside it, N is an unknown reference.
pub(crate) const UNKNOWN_ALTERNATE: &str = "<ALT>";

/// Higher levels take several times as long on calls, which are few symbols in random order.
const LEVEL: CompressionLevel = CompressionLevel::new(4).unwrap();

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
            let (mut text, mut indices) = (Vec::new(), vec![0.0; self.samples.len()]);
            for (calls, marker) in block.iter().zip(range) {
                write_vcf_site(&mut text, self.sites.get(marker), dosages)?;
                spelling.write(calls, &mut indices, &mut text);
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
}

fn write_vcf_site(text: &mut Vec<u8>, site: Site, dosages: bool) -> io::Result<()> {
    let (chromosome, position) = place(site);
    let (reference, alternate) = (or(site.reference, "N"), or(site.alternate, UNKNOWN_ALTERNATE));
    write!(text, "{chromosome}\t{position}\t{}\t{reference}\t{alternate}\t.\tPASS\t", site.name)?;
    match site.dr2 {
        Some(dr2) => write!(text, "DR2={dr2}")?,
        None => write!(text, ".")?,
    }
    write!(text, "\t{}", if dosages { "GT:DS" } else { "GT" })
}
