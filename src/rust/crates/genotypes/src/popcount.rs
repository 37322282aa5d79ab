//! Products of whole diploid calls, by counting bits.

/// Eight bytes of two-bit calls, with heterozygotes past the end of `bytes`.
#[inline(always)]
pub fn word_at(bytes: &[u8], index: usize) -> u64 {
    let rest = bytes.get(8 * index..).unwrap_or_default();
    u64::from_le_bytes(rest.first_chunk().copied().unwrap_or_else(|| {
        let mut last = HETEROZYGOTES.to_le_bytes();
        last[..rest.len()].copy_from_slice(rest);
        last
    }))
}

pub const HETEROZYGOTES: u64 = 0xAAAA_AAAA_AAAA_AAAA;

/// Dosages less one, a bit for each call. A missing call is zero, as a heterozygote is.
#[derive(Clone, Copy)]
pub struct Signs<'a> {
    pub nonzero: &'a [u64],
    pub negative: &'a [u64],
}

impl<'a> Signs<'a> {
    /// The `nonzero` and `negative` bits, from the low and high bits of two-bit codes.
    #[inline(always)]
    pub fn from_codes(low: u64, high: u64) -> [u64; 2] {
        [!(low ^ high), low & high]
    }

    /// Views two planes that lie one after the other.
    #[inline(always)]
    pub fn new(planes: &'a [u64]) -> Self {
        let (nonzero, negative) = planes.split_at(planes.len() / 2);
        Self { nonzero, negative }
    }

    /// The inner product with each of `others`.
    #[inline(always)]
    pub fn dots<const N: usize>(self, mut others: [Self; N]) -> [i64; N] {
        let words = self.nonzero.len();
        let negative = &self.negative[..words];
        for other in &mut others {
            *other = Self { nonzero: &other.nonzero[..words], negative: &other.negative[..words] };
        }
        let mut sums = [0; N];
        for (word, (nonzero, negative)) in self.nonzero.iter().zip(negative).enumerate() {
            for (sum, other) in sums.iter_mut().zip(&others) {
                let both = nonzero & other.nonzero[word];
                let opposed = both & (negative ^ other.negative[word]);
                *sum += i64::from(both.count_ones()) - 2 * i64::from(opposed.count_ones());
            }
        }
        sums
    }
}
