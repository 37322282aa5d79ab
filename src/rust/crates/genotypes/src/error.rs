//! What can go wrong with stored genotypes.

use std::path::PathBuf;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("The genotypes object is damaged: {0}.")]
    Damaged(&'static str),
    #[error("Cannot read '{}': {source}.", path.display())]
    Io { path: PathBuf, source: std::io::Error },
    #[error(transparent)]
    Cancelled(#[from] monitor::Cancelled),
}
