//! The choice of vector instructions at run time, and what the compiler will not vectorise itself.
//!
//! With `PLEIOSCAN_SIMD=off` in the environment, all of pleioscan's own loops take the baseline
//! instructions, so that the tests can reach the code that an older processor would run.

mod loops;

use std::sync::LazyLock;

pub use loops::{exp_of_negative, range, whole_part};
use pulp::Arch;

static SWITCHED_OFF: LazyLock<bool> =
    LazyLock::new(|| std::env::var_os("PLEIOSCAN_SIMD").is_some_and(|value| value == "off"));

#[cfg(target_arch = "x86_64")]
pulp::simd_type! {
    struct Widest {
        popcnt: "popcnt",
        lzcnt: "lzcnt",
        bmi1: "bmi1",
        bmi2: "bmi2",
        avx2: "avx2",
        fma: "fma",
        avx512f: "avx512f",
        avx512bw: "avx512bw",
        avx512dq: "avx512dq",
        avx512vl: "avx512vl",
        avx512vpopcntdq: "avx512vpopcntdq",
    }
}

/// The best of pulp's levels, for code that is written with its vector types.
#[inline]
pub fn arch() -> Arch {
    if *SWITCHED_OFF { Arch::Scalar } else { Arch::new() }
}

/// Runs `work` with the widest instructions that the processor has, among them the vector bit
/// count that pulp's own levels lack. The `FnOnce` bound matters: a closure given straight to pulp
/// is called through a shim, which stays in the baseline instructions unless it is inlined.
#[inline(always)]
pub fn dispatch<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if let Some(wide) = Widest::try_new().filter(|_| !*SWITCHED_OFF) {
        return wide.vectorize(work);
    }
    arch().dispatch(work)
}
