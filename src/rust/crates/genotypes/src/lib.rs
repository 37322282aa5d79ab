//! Genotype storage, file formats and marker statistics. Knows no model and no R.

mod block;
mod encoding;
mod error;
pub mod kinship;
pub mod pack;
mod store;
#[cfg(test)]
mod testing;

pub use block::{Block, Calls};
pub use encoding::{Dosage, Encoding};
pub use error::{Error, Result};
pub use store::{Genotypes, Source};
