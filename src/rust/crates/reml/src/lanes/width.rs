//! The widths of vector that lanes come in.

use pulp::Arch;

use super::Lanes;

/// One of pulp's levels. Its vectors are aligned only as single numbers are, and one that lies
/// across two cache lines is several times slower to store and load again.
pub trait Simd: pulp::Simd {
    type Aligned: Copy;
}

impl Simd for pulp::Scalar {
    type Aligned = f64;
}

#[cfg(target_arch = "x86_64")]
impl Simd for pulp::x86::V3 {
    type Aligned = std::arch::x86_64::__m256d;
}

#[cfg(target_arch = "x86_64")]
impl Simd for pulp::x86::V4 {
    type Aligned = std::arch::x86_64::__m512d;
}

#[cfg(target_arch = "aarch64")]
impl Simd for pulp::aarch64::Neon {
    type Aligned = std::arch::aarch64::float64x2_t;
}

/// Work in lanes of any width.
pub trait AnyWidth: Sized {
    type Output;

    fn run<S: Simd>(self, zero: Lanes<S>) -> Self::Output;

    fn run_on(self, arch: Arch) -> Self::Output {
        match arch {
            #[cfg(target_arch = "x86_64")]
            Arch::V3(simd) => self.run(Lanes::zero(simd)),
            #[cfg(target_arch = "x86_64")]
            Arch::V4(simd) => self.run(Lanes::zero(simd)),
            #[cfg(target_arch = "aarch64")]
            Arch::Neon(simd) => self.run(Lanes::zero(simd)),
            _ => self.run(Lanes::zero(pulp::Scalar)),
        }
    }
}
