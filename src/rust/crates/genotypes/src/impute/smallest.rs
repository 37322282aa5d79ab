//! The few smallest of many scores: a marker's best predictors, or a sample's nearest neighbours.

pub const LANES: usize = 128;
/// A score of this or more is never chosen.
pub const EXCLUDED: u16 = 1 << 15;

/// As many scores as stay in registers, on whole cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Lanes(pub [u16; LANES]);

/// A score and its index, packed so that they order by both.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scored(u64);

impl Scored {
    pub fn score(self) -> u16 {
        (self.0 >> 32) as u16
    }

    pub fn index(self) -> usize {
        self.0 as u32 as usize
    }
}

/// The `count` smallest scores, unsorted, as a part of `buffer`. Ties go to the lower index.
pub fn smallest<'a>(scores: &[Lanes], count: usize, buffer: &'a mut Vec<Scored>) -> &'a [Scored] {
    let (minima, bound) = simd::dispatch(
        #[inline(always)]
        || minima_and_bound(scores, count),
    );
    // Writing always and counting sometimes avoids branches that cannot be predicted.
    let (mut lanes, mut searched) = ([0u8; LANES], 0);
    for (lane, &least) in minima.iter().enumerate() {
        lanes[searched % LANES] = lane as u8;
        searched += usize::from(least <= bound);
    }
    buffer.resize(scores.len() * LANES, Scored::default());
    let (buffer, mut found) = (buffer.as_mut_slice(), 0);
    for (row, Lanes(scores)) in scores.iter().enumerate() {
        // Once there are enough, a later score that only equals the bound has lost its tie.
        let limit = bound + u16::from(found < count);
        for lane in lanes[..searched].iter().map(|&lane| usize::from(lane) % LANES) {
            buffer[found] = Scored(u64::from(scores[lane]) << 32 | (row * LANES + lane) as u64);
            found += usize::from(scores[lane] < limit);
        }
    }
    if found > count {
        buffer[..found].select_nth_unstable(count);
    }
    &buffer[..found.min(count)]
}

/// The least score of each lane, and the least bound that `count` of those are within. No score
/// above that bound can be among the smallest.
#[inline(always)]
fn minima_and_bound(scores: &[Lanes], count: usize) -> ([u16; LANES], u16) {
    let mut minima = [EXCLUDED; LANES];
    for Lanes(scores) in scores {
        for lane in 0..LANES {
            minima[lane] = minima[lane].min(scores[lane]);
        }
    }
    let mut bound = 0;
    for bit in (0..EXCLUDED.ilog2()).rev() {
        let (trial, mut below) = (bound | 1 << bit, 0u16);
        for &least in &minima {
            below += u16::from(least < trial);
        }
        bound |= u16::from(usize::from(below) < count) << bit;
    }
    (minima, bound)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::config;

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn the_smallest_are_the_first_of_a_full_sort(
            values in prop::collection::vec(any::<u16>(), 1..1000),
            coarseness in 0..15u32,
            count in prop_oneof![1..40usize, 1..600usize],
        ) {
            let values: Vec<_> = values.iter().map(|value| value >> coarseness << coarseness).collect();
            let mut scores = vec![Lanes([EXCLUDED; LANES]); values.len().div_ceil(LANES)];
            for (index, &value) in values.iter().enumerate() {
                scores[index / LANES].0[index % LANES] = value;
            }
            let mut expected: Vec<_> = values.into_iter().zip(0..).filter(|&(value, _)| value < EXCLUDED).collect();
            expected.sort_unstable();
            expected.truncate(count);
            let mut found: Vec<_> = smallest(&scores, count, &mut Vec::new()).iter().map(|it| (it.score(), it.index())).collect();
            found.sort_unstable();
            prop_assert_eq!(found, expected);
        }
    }
}
