//! These take the instructions of the [`dispatch`](crate::dispatch) that they are inlined into.

use std::f64::consts::{LN_2, LOG2_E};

/// Adding this leaves the nearest whole number in the last bits.
const ROUNDER: f64 = (3u64 << 51) as f64;

/// `x as usize` for 0 ≤ x < 2³², without the checks that keep a loop of casts out of vector lanes.
#[inline(always)]
pub fn whole_part(x: f64) -> usize {
    (x.floor() + ROUNDER).to_bits() as u32 as usize
}

/// The least and the greatest of at least one number, none of which is NaN.
#[inline(always)]
pub fn range<T: Copy + PartialOrd>(values: &[T]) -> (T, T) {
    const LANES: usize = 16;
    let least = |a: T, b: T| if b < a { b } else { a };
    let greatest = |a: T, b: T| if b > a { b } else { a };
    // The last lanes may overlap those before them.
    let Some(&last) = values.last_chunk::<LANES>() else {
        let all = || values.iter().copied();
        return (all().fold(values[0], least), all().fold(values[0], greatest));
    };
    let (mut low, mut high) = (last, last);
    for chunk in values.as_chunks::<LANES>().0 {
        for lane in 0..LANES {
            (low[lane], high[lane]) =
                (least(low[lane], chunk[lane]), greatest(high[lane], chunk[lane]));
        }
    }
    (low.into_iter().fold(low[0], least), high.into_iter().fold(high[0], greatest))
}

/// e^x for x ≤ 0, to twelve digits, and next to nothing below −700. `f64::exp` is a call, which a
/// loop can make for only one number at a time.
#[inline(always)]
pub fn exp_of_negative(x: f64) -> f64 {
    let x = if x < -700.0 { -700.0 } else { x };
    let shifted = x * LOG2_E + ROUNDER;
    let rest = x - (shifted - ROUNDER) * LN_2;
    let mut series = 0.0;
    for factorial in [3628800.0, 362880.0, 40320.0, 5040.0, 720.0, 120.0, 24.0, 6.0, 2.0, 1.0, 1.0]
    {
        series = series * rest + 1.0 / factorial;
    }
    series * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_exponential_is_the_standard_one() {
        for x in (0..7000).map(|step| -0.1 * f64::from(step)) {
            assert!((exp_of_negative(x) / x.exp() - 1.0).abs() < 1e-12, "{x}");
        }
        assert!(exp_of_negative(f64::NEG_INFINITY) < 1e-300);
        assert!(exp_of_negative(f64::NAN).is_nan());
    }

    #[test]
    fn the_whole_part_is_that_of_a_cast() {
        for x in [0.0, 0.5, 1.0 - 1e-16, 1.0, 1.5, 2.5, 11.999, 4e9] {
            assert_eq!(whole_part(x), x as usize);
        }
    }

    #[test]
    fn the_range_is_found_wherever_its_ends_lie() {
        for length in 2..50 {
            for at in 0..length {
                let mut values = vec![0.0; length];
                (values[at], values[(at + 1) % length]) = (-1.0, 2.0);
                assert_eq!(range(&values), (-1.0, 2.0));
            }
        }
    }
}
