//! The R bindings: convert, call, convert back. The only code that knows R.

mod ancestry;
mod convert;
mod failure;
mod geno;
mod job;
mod kinship;
mod ld;
mod quality;
mod spectrum;
mod symmetry;

use extendr_api::prelude::*;

extendr_module! {
    mod pleioscan;
    use ancestry;
    use geno;
    use kinship;
    use ld;
    use spectrum;
    use quality;
    use symmetry;
}
