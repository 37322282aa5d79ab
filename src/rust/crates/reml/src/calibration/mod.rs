//! Step 6: p-values that allow for F and E being estimated (Kenward and Roger, 1997).
//!
//! Their correction needs the derivatives of the effects' covariance in F and E. Here those are
//! taken at the null fit, with each row's V⁻¹ averaged over the patterns of missing traits. They
//! then depend on a marker only through its G_k[x, x], and linearly.

mod distribution;
mod per_marker;
mod tables;

pub use distribution::{Spread, chi_square_tail};
pub use per_marker::Corrections;
pub use tables::Tables;
