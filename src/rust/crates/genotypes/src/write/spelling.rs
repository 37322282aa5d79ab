//! A sample's fields in a VCF line.

use crate::stats::CALL_TOLERANCE;
use crate::{Calls, Encoding, Genotypes};

/// The text of each stored value, made when it is first met.
pub(super) struct Spelling {
    cells: Vec<std::sync::OnceLock<Vec<u8>>>,
    scale: f64,
    ploidy: usize,
    dosages: bool,
}

impl Spelling {
    pub fn new(genotypes: &Genotypes, dosages: bool) -> Self {
        let scale = match genotypes.encoding() {
            Encoding::TwoBit => 1,
            Encoding::Fixed { scale } => scale,
        };
        let ploidy = usize::from(genotypes.ploidy());
        // The first cell is that of a missing call.
        let cells =
            vec![
                Default::default();
                usize::from(genotypes.encoding().capacity()).max(ploidy) * usize::from(scale) + 2
            ];
        Self { cells, scale: scale.into(), ploidy, dosages }
    }

    pub fn write(&self, calls: Calls, indices: &mut [f32], text: &mut Vec<u8>) {
        calls.decode_with(indices, 0.0, |dosage| dosage * self.scale + 1.5);
        for index in indices.iter().map(|&index| index as usize) {
            text.extend_from_slice(
                self.cells[index].get_or_init(|| self.spell(index.checked_sub(1))),
            );
        }
    }

    fn spell(&self, units: Option<usize>) -> Vec<u8> {
        let dosage = units.map(|units| units as f64 / self.scale);
        let sure = |dosage: &f64| (dosage - dosage.round()).abs() <= CALL_TOLERANCE.into();
        let allele = |copy: usize| match dosage.filter(|dosage| !self.dosages || sure(dosage)) {
            Some(dosage) if copy + dosage.round() as usize >= self.ploidy => "1",
            Some(_) => "0",
            None => ".",
        };
        let call = (0..self.ploidy).map(allele).collect::<Vec<_>>().join("/");
        match dosage {
            _ if !self.dosages => format!("\t{call}"),
            Some(dosage) => format!("\t{call}:{dosage}"),
            None => format!("\t{call}:."),
        }
        .into_bytes()
    }
}
