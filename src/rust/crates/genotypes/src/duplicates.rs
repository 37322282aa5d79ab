//! Discordance between samples: the share of markers, called in both, at which they differ.

use monitor::Monitor;
use rayon::prelude::*;

use crate::{Block, Genotypes, Result};

const WORDS: usize = 64;
const BLOCK: usize = 64 * WORDS;

/// One bit for each marker of a block.
type Plane = [u64; WORDS];

/// A sample's comparison with an earlier one.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Comparison {
    pub other: u32,
    pub compared: u32,
    pub mismatches: u32,
}

/// For each sample, the earlier ones that differ from it at no more than the share `limit` of
/// their markers, or that have the same one of `labels`. Dosages are rounded to calls.
pub fn similar_pairs(
    genotypes: &Genotypes,
    limit: f64,
    labels: &[usize],
    monitor: &Monitor,
) -> Result<Vec<Vec<Comparison>>> {
    let planes_each = 2 + genotypes.ploidy().ilog2() as usize;
    let mut pairs = vec![Vec::new(); genotypes.samples()];
    monitor.start(genotypes.markers());
    for range in genotypes.ranges(BLOCK) {
        let planes = bit_planes(&genotypes.block(range.clone())?, planes_each);
        let planes_of = |sample: usize| &planes[sample * planes_each..][..planes_each];
        let to_come = (genotypes.markers() - range.end) as f64;
        pairs.par_iter_mut().enumerate().with_max_len(16).try_for_each(|(sample, pairs)| {
            if range.start == 0 {
                pairs.extend((0..sample as u32).map(|other| Comparison {
                    other,
                    compared: 0,
                    mismatches: 0,
                }));
            }
            simd::dispatch(
                #[inline(always)]
                || {
                    for pair in pairs.iter_mut() {
                        compare(planes_of(sample), planes_of(pair.other as usize), pair);
                    }
                },
            );
            // A pair is dropped once it would fail even if all markers to come agreed.
            pairs.retain(|pair| {
                let most = f64::from(pair.compared) + to_come;
                labels[sample] == labels[pair.other as usize]
                    || (most > 0.0 && f64::from(pair.mismatches) / most <= limit)
            });
            pairs.shrink_to_fit();
            monitor.check()
        })?;
        monitor.advance(range.len())?;
    }
    Ok(pairs)
}

#[inline(always)]
fn compare(first: &[Plane], second: &[Plane], pair: &mut Comparison) {
    let mut differ = [0; WORDS];
    for (first, second) in first[1..].iter().zip(&second[1..]) {
        for (word, differ) in differ.iter_mut().enumerate() {
            *differ |= first[word] ^ second[word];
        }
    }
    let (mut compared, mut mismatches) = (0, 0);
    for (word, differ) in differ.iter().enumerate() {
        let both = first[0][word] & second[0][word];
        compared += u64::from(both.count_ones());
        mismatches += u64::from((both & differ).count_ones());
    }
    pair.compared += compared as u32;
    pair.mismatches += mismatches as u32;
}

/// For each sample, a plane that says where it is called, and one for each bit of its calls.
fn bit_planes(block: &Block, planes_each: usize) -> Vec<Plane> {
    let words: Vec<Vec<u64>> = (0..block.len().div_ceil(64))
        .into_par_iter()
        .map(|word| {
            let (mut codes, mut words) =
                (vec![0f32; block.samples], vec![0; block.samples * planes_each]);
            for (bit, calls) in block.iter().skip(64 * word).take(64).enumerate() {
                // Adding 2^23 leaves a whole number in the low bits of the float.
                calls.decode_with(&mut codes, 0.0, |dosage| {
                    8_388_609.0 + 2.0 * (dosage + 0.5).floor()
                });
                simd::dispatch(
                    #[inline(always)]
                    || {
                        for (plane, words) in
                            words.chunks_exact_mut(block.samples.max(1)).enumerate()
                        {
                            for (word, code) in words.iter_mut().zip(&codes) {
                                *word |= u64::from(code.to_bits() >> plane & 1) << bit;
                            }
                        }
                    },
                );
            }
            words
        })
        .collect();
    let gather = |index: usize| {
        let at = index % planes_each * block.samples + index / planes_each;
        std::array::from_fn(|word| words.get(word).map_or(0, |words| words[at]))
    };
    (0..block.samples * planes_each).into_par_iter().map(gather).collect()
}
