//! The R bindings: convert, call, convert back. The only code that knows R.

mod convert;
mod failure;
mod geno;
mod job;
mod kinship;
mod ld;
mod spectrum;
mod quality;
mod symmetry;

use extendr_api::prelude::*;

extendr_module! {
    mod pleioscan;
    use geno;
    use kinship;
    use ld;
    use spectrum;
    use quality;
    use symmetry;
}
