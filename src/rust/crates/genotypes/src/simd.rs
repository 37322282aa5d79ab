//! The choice of vector instructions at run time.

#[cfg(target_arch = "x86_64")]
pulp::simd_type! {
    struct Widest {
        popcnt: "popcnt",
        avx2: "avx2",
        fma: "fma",
        avx512f: "avx512f",
        avx512bw: "avx512bw",
        avx512dq: "avx512dq",
        avx512vl: "avx512vl",
        avx512vpopcntdq: "avx512vpopcntdq",
    }
}

/// Runs `work` with the widest instructions that the processor has, among them the vector bit
/// count that pulp's own levels lack. The `FnOnce` bound matters: a closure given straight to pulp
/// is called through a shim, which stays in the baseline instructions unless it is inlined.
#[inline(always)]
pub fn dispatch<T>(work: impl FnOnce() -> T) -> T {
    #[cfg(target_arch = "x86_64")]
    if let Some(wide) = Widest::try_new() {
        return wide.vectorize(work);
    }
    pulp::Arch::new().dispatch(work)
}
