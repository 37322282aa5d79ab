//! A marker made ready for correlations, which use the samples that are called at both markers.

use faer::ColRef;

use crate::gram::dense::NO_VARIATION;
use crate::popcount::{LOW_BITS, Signs, interleaved_codes};
use crate::{Calls, Encoding};

pub struct Profile {
    values: Values,
    complete: bool,
    called: f64,
    sum: f64,
    /// One over the root of `called` times the centred sum of squares; NaN for a constant marker.
    inverse_spread: f64,
}

enum Values {
    /// The two planes of [`Signs`], and the samples that have a call.
    Bits { signs: Vec<u64>, called: Vec<u64> },
    /// Centred dosages, zero where `missing`.
    Floats { centred: Vec<f64>, squares: f64, missing: Vec<usize>, is_called: Vec<bool> },
}

/// The count, sum and sum of squares of one marker's values over some samples.
struct Moments([f64; 3]);

impl Moments {
    #[inline(always)]
    fn inverse_spread(&self) -> f64 {
        let [count, sum, squares] = self.0;
        let spread = count * squares - sum * sum;
        if spread > count * NO_VARIATION { spread.sqrt().recip() } else { f64::NAN }
    }
}

impl Profile {
    pub fn new(calls: Calls) -> Self {
        let (values, moments) = match calls.encoding {
            Encoding::TwoBit => in_bits(calls),
            Encoding::Fixed { .. } => in_floats(calls),
        };
        let [called, sum, _] = moments.0;
        let complete = called as usize == calls.samples;
        Self { values, complete, called, sum, inverse_spread: moments.inverse_spread() }
    }

    pub fn varies(&self) -> bool {
        !self.inverse_spread.is_nan()
    }

    /// Pearson's r, or NaN where either marker is constant. Call it within `simd::dispatch`.
    #[inline(always)]
    pub fn correlation(&self, other: &Self) -> f64 {
        let product = match (&self.values, &other.values) {
            (Values::Bits { signs: own, .. }, Values::Bits { signs: others, .. }) => {
                Signs::new(own).dots([Signs::new(others)])[0] as f64
            }
            (Values::Floats { centred: own, .. }, Values::Floats { centred: others, .. }) => {
                ColRef::from_slice(own).transpose() * ColRef::from_slice(others)
            }
            _ => unreachable!("a store has one encoding"),
        };
        let (count, own_sum, own_factor) = self.among_calls_of(other);
        let (_, other_sum, other_factor) = other.among_calls_of(self);
        ((count * product - own_sum * other_sum) * (own_factor * other_factor)).clamp(-1.0, 1.0)
    }

    /// The count, sum and inverse spread over the samples that `other` has a call for.
    #[inline(always)]
    fn among_calls_of(&self, other: &Self) -> (f64, f64, f64) {
        if other.complete {
            return (self.called, self.sum, self.inverse_spread);
        }
        let moments = match (&self.values, &other.values) {
            (Values::Bits { signs, called }, Values::Bits { called: mask, .. }) => {
                let Signs { nonzero, negative } = Signs::new(signs);
                // Three counts share one sum, as no panel has 2^21 samples.
                let mut packed = 0;
                for (((called, nonzero), negative), mask) in
                    called.iter().zip(nonzero).zip(negative).zip(mask)
                {
                    let count = |bits: &u64| u64::from((bits & mask).count_ones());
                    packed += count(called) | count(nonzero) << 21 | count(negative) << 42;
                }
                let field = |index: u32| f64::from((packed >> (21 * index)) as u32 & 0x1F_FFFF);
                Moments([field(0), field(1) - 2.0 * field(2), field(1)])
            }
            (
                Values::Floats { centred, squares, is_called, .. },
                Values::Floats { missing, .. },
            ) => {
                let all = [self.called, self.sum, *squares];
                Moments(missing.iter().fold(all, |[count, sum, squares], &sample| {
                    let value = centred[sample];
                    [count - f64::from(is_called[sample]), sum - value, squares - value * value]
                }))
            }
            _ => unreachable!("a store has one encoding"),
        };
        (moments.0[0], moments.0[1], moments.inverse_spread())
    }
}

fn in_bits(calls: Calls) -> (Values, Moments) {
    let words = calls.samples.div_ceil(64);
    let (mut signs, mut called) = (vec![0; 2 * words], vec![0; words]);
    for word in 0..words {
        let [low, high] = interleaved_codes(calls, word, LOW_BITS);
        [signs[word], signs[words + word]] = Signs::from_codes(low, high);
        called[word] = high | !low;
    }
    let [zero, one, two] = calls.two_bit_counts().map(|count| count as f64);
    (Values::Bits { signs, called }, Moments([zero + one + two, two - zero, two + zero]))
}

fn in_floats(calls: Calls) -> (Values, Moments) {
    let mut centred = vec![0.0; calls.samples];
    calls.decode_centred(&mut centred);
    let is_called: Vec<_> = calls.units().map(|units| units != Encoding::FIXED_MISSING).collect();
    let missing: Vec<_> = (0..calls.samples).filter(|&sample| !is_called[sample]).collect();
    let squares = ColRef::from_slice(&centred).squared_norm_l2();
    let moments = Moments([(calls.samples - missing.len()) as f64, 0.0, squares]);
    (Values::Floats { centred, squares, missing, is_called }, moments)
}
