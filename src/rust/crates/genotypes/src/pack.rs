//! From a plain matrix of dosages to packed bytes.

use rayon::prelude::*;

use crate::Encoding;

/// A cell of a plain matrix.
pub trait Cell: Copy + Sync {
    /// The dosage, or NaN for a missing call.
    fn dosage(self) -> f64;
}

impl Cell for f64 {
    fn dosage(self) -> f64 {
        self
    }
}

/// The smallest integer stands for a missing call.
impl Cell for i32 {
    fn dosage(self) -> f64 {
        if self == i32::MIN { f64::NAN } else { self.into() }
    }
}

/// The position of the first dosage below zero or above the ploidy.
#[derive(Debug, PartialEq, Eq)]
pub struct OutOfRange(pub usize);

/// The smallest encoding that holds all `cells`.
pub fn choose_encoding<T: Cell>(cells: &[T], ploidy: u8) -> Result<Encoding, OutOfRange> {
    let outside = |dosage: f64| (dosage < 0.0) | (dosage > f64::from(ploidy));
    let beyond_two_bits =
        |dosage: f64| !dosage.is_nan() & (dosage != 0.0) & (dosage != 1.0) & (dosage != 2.0);
    let either = |a: (bool, bool), b: (bool, bool)| (a.0 | b.0, a.1 | b.1);
    let (invalid, fixed) = cells
        .par_chunks(1 << 16)
        .map(|chunk| {
            let flags =
                chunk.iter().map(|cell| (outside(cell.dosage()), beyond_two_bits(cell.dosage())));
            flags.fold((false, false), either)
        })
        .reduce(|| (false, false), either);
    match invalid.then(|| cells.iter().position(|cell| outside(cell.dosage()))).flatten() {
        Some(position) => Err(OutOfRange(position)),
        None if fixed => Ok(Encoding::fixed_for(ploidy)),
        None => Ok(Encoding::TwoBit),
    }
}

/// Packs a column-major samples-by-markers matrix into `bytes`.
pub fn pack<T: Cell>(cells: &[T], samples: usize, encoding: Encoding, bytes: &mut [u8]) {
    let width = encoding.bytes_per_marker(samples);
    bytes.par_chunks_mut(width).zip(cells.par_chunks(samples)).for_each_init(
        || vec![0.0; samples],
        |dosages, (bytes, cells)| {
            dosages.iter_mut().zip(cells).for_each(|(dosage, cell)| *dosage = cell.dosage());
            encoding.encode(dosages, bytes);
        },
    );
}
