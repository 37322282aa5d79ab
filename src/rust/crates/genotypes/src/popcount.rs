//! Products of whole diploid calls, by counting bits.

use crate::Calls;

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
/// The low bit of each code, which alone makes a missing call.
pub const LOW_BITS: u64 = HETEROZYGOTES >> 1;

/// The low and the high bits of 64 codes, with the codes of `padding` past the last sample. The
/// samples of two words are interleaved, as their order does not matter to a product.
pub fn interleaved_codes(calls: Calls, index: usize, padding: u64) -> [u64; 2] {
    let [even, odd] = [2 * index, 2 * index + 1].map(|index| {
        let samples = calls.samples.saturating_sub(32 * index).min(32) as u32;
        let past_end = u64::MAX.unbounded_shl(2 * samples);
        word_at(calls.bytes, index) & !past_end | padding & past_end
    });
    [even & LOW_BITS | (odd & LOW_BITS) << 1, even >> 1 & LOW_BITS | odd & !LOW_BITS]
}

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

    /// The inner product of two pairs of `nonzero` and `negative` words.
    #[inline(always)]
    pub fn dot_of_words(first: [u64; 2], second: [u64; 2]) -> i64 {
        let both = first[0] & second[0];
        let opposed = both & (first[1] ^ second[1]);
        i64::from(both.count_ones()) - 2 * i64::from(opposed.count_ones())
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
                let other = [other.nonzero[word], other.negative[word]];
                *sum += Self::dot_of_words([*nonzero, *negative], other);
            }
        }
        sums
    }
}
