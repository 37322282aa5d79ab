//! Genotype storage, file formats and marker statistics. Knows no model and no R.

pub mod ancestry;
mod block;
mod encoding;
mod error;
mod gram;
pub mod kinship;
mod lanczos;
pub mod ld;
pub mod pack;
mod popcount;
mod simd;
pub mod spectrum;
pub mod stats;
mod store;
#[cfg(test)]
mod testing;

pub use block::{Block, Calls};
pub use encoding::{Dosage, Encoding};
pub use error::{Error, Result};
pub use store::{Genotypes, Source};
