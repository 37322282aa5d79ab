//! Rough correlations of whole diploid calls, by counting bits. They take a missing call for the
//! whole dosage that is nearest to its marker's mean.

use rayon::prelude::*;

use crate::Block;
use crate::popcount::{HETEROZYGOTES, Signs, interleaved_codes};

/// The markers whose bits lie side by side, so that their counts need no sum across a vector.
const GROUP: usize = 32;

/// The two planes of [`Signs`] over 64 samples.
#[derive(Clone, Copy)]
#[repr(align(64))]
struct Words {
    nonzero: [u64; GROUP],
    negative: [u64; GROUP],
}

struct Group {
    words: Vec<Words>,
    means: [f32; GROUP],
    /// One over the root of the centred sum of squares; zero for a constant marker.
    inverse_lengths: [f32; GROUP],
}

pub struct Screen {
    groups: Vec<Group>,
    samples: f32,
}

impl Screen {
    pub fn new(block: &Block) -> Self {
        let firsts = (0..block.len()).into_par_iter().step_by(GROUP);
        let groups = firsts.map(|first| Group::new(block, first)).collect();
        Self { groups, samples: block.samples as f32 }
    }

    /// Writes the correlation of `target` with each marker of the block.
    pub fn correlations(&self, target: usize, out: &mut [f32]) {
        let (own, at) = (&self.groups[target / GROUP], target % GROUP);
        let signs: Vec<_> = own.words.iter().map(|it| [it.nonzero[at], it.negative[at]]).collect();
        let (sum, inverse_length) = (self.samples * own.means[at], own.inverse_lengths[at]);
        simd::dispatch(
            #[inline(always)]
            || {
                for (group, out) in self.groups.iter().zip(out.chunks_mut(GROUP)) {
                    let mut dots = [0; GROUP];
                    for (&signs, words) in signs.iter().zip(&group.words) {
                        add_dots(signs, words, &mut dots);
                    }
                    let mut found = [0.0; GROUP];
                    for lane in 0..GROUP {
                        let centred = dots[lane] as i32 as f32 - sum * group.means[lane];
                        found[lane] = centred * inverse_length * group.inverse_lengths[lane];
                    }
                    match out.first_chunk_mut() {
                        Some(full) => *full = found,
                        None => out.copy_from_slice(&found[..out.len()]),
                    }
                }
            },
        );
    }
}

#[inline(always)]
fn add_dots(signs: [u64; 2], words: &Words, dots: &mut [i64; GROUP]) {
    for (lane, dot) in dots.iter_mut().enumerate() {
        *dot += Signs::dot_of_words(signs, [words.nonzero[lane], words.negative[lane]]);
    }
}

impl Group {
    fn new(block: &Block, first: usize) -> Self {
        let empty = Words { nonzero: [0; GROUP], negative: [0; GROUP] };
        let mut words = vec![empty; block.samples.div_ceil(64)];
        let (mut means, mut inverse_lengths) = ([0.0; GROUP], [0.0; GROUP]);
        for (lane, marker) in (first..block.len()).take(GROUP).enumerate() {
            let calls = block.marker(marker);
            let filling = calls.mean().round() - 1.0;
            let (mut sum, mut squares) = (0.0, 0.0);
            for (index, words) in words.iter_mut().enumerate() {
                let [low, high] = interleaved_codes(calls, index, HETEROZYGOTES);
                let [mut nonzero, mut negative] = Signs::from_codes(low, high);
                let missing = low & !high;
                nonzero |= if filling.abs() == 1.0 { missing } else { 0 };
                negative |= if filling == -1.0 { missing } else { 0 };
                (words.nonzero[lane], words.negative[lane]) = (nonzero, negative);
                squares += f64::from(nonzero.count_ones());
                sum += f64::from(nonzero.count_ones()) - 2.0 * f64::from(negative.count_ones());
            }
            let mean = sum / block.samples as f64;
            let spread = squares - sum * mean;
            means[lane] = mean as f32;
            inverse_lengths[lane] = if spread > 0.0 { spread.sqrt().recip() as f32 } else { 0.0 };
        }
        Self { words, means, inverse_lengths }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::Encoding;
    use crate::testing::{Panel, config, pearson};

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn correlations_are_those_of_the_filled_calls(panel in Panel::arbitrary()) {
            prop_assume!(panel.genotypes().encoding() == Encoding::TwoBit);
            // Skewed and mirrored calls, so that gaps are filled with each dosage.
            let skewed = |marker: usize| panel.marker(marker).iter().map(move |dosage| {
                let rare = (dosage / 2.0).floor();
                [*dosage, rare, 2.0 - rare][marker % 3]
            });
            let panel = Panel::new(panel.samples, (0..panel.markers).flat_map(skewed).collect());
            let filled = |marker: usize| -> Vec<f64> {
                let called = || panel.marker(marker).iter().filter(|dosage| !dosage.is_nan());
                let mean = called().sum::<f64>() / called().count() as f64;
                panel.marker(marker).iter().map(|&dosage| if dosage.is_nan() { mean.round() } else { dosage }).collect()
            };
            let screen = Screen::new(&panel.genotypes().block(0..panel.markers)?);
            let mut found = vec![0.0; panel.markers];
            for target in 0..panel.markers {
                screen.correlations(target, &mut found);
                for (other, &found) in found.iter().enumerate() {
                    let expected = pearson(&filled(target), &filled(other));
                    let expected = if expected.is_nan() { 0.0 } else { expected };
                    prop_assert!((f64::from(found) - expected).abs() < 1e-4);
                }
            }
        }
    }
}
