//! Walks along each chromosome: pruning, and blocks.

use std::collections::VecDeque;
use std::ops::Range;

use monitor::Monitor;
use rayon::prelude::*;

use super::{Profile, Windows, profiles};
use crate::Result;

/// The markers that are read at a time.
const READ: usize = 256;

/// A marker joins a block if its mean r² with the members is at least `min_r2`. The block ends
/// when more than `skip` markers in a row do not.
#[derive(Clone, Copy)]
pub struct BlockRule {
    pub min_r2: f64,
    pub skip: usize,
}

/// A block of at least two members.
pub struct Run {
    pub first: usize,
    pub last: usize,
    pub members: usize,
    pub mean_r2: f64,
}

/// A marker that varies, and its index.
type Numbered = (usize, Profile);

impl Windows<'_> {
    /// The markers that vary, less each whose r² with an earlier kept one passes `max_r2`.
    pub fn prune(&self, max_r2: f64, monitor: &Monitor) -> Result<Vec<usize>> {
        self.by_chromosome(monitor, |chromosome| {
            let (mut kept, mut near) = (Vec::new(), VecDeque::<Numbered>::new());
            for marker in self.varying(chromosome, monitor) {
                let (index, profile) = marker?;
                while near.front().is_some_and(|(earlier, _)| self.ends[*earlier] <= index) {
                    near.pop_front();
                }
                let redundant = simd::dispatch(
                    #[inline(always)]
                    || {
                        for (_, earlier) in near.iter().rev() {
                            if profile.correlation(earlier).powi(2) > max_r2 {
                                return true;
                            }
                        }
                        false
                    },
                );
                if !redundant {
                    kept.push(index);
                    near.push_back((index, profile));
                }
            }
            Ok(kept)
        })
    }

    /// Blocks that do not overlap, grown from the start of each chromosome.
    pub fn blocks(&self, rule: BlockRule, monitor: &Monitor) -> Result<Vec<Run>> {
        self.by_chromosome(monitor, |chromosome| {
            let mut unread = self.varying(chromosome, monitor);
            let (mut runs, mut returned) = (Vec::new(), Vec::new());
            let mut next =
                |returned: &mut Vec<Numbered>| returned.pop().map(Ok).or_else(|| unread.next());
            while let Some(marker) = next(&mut returned) {
                let (first, profile) = marker?;
                let (mut members, mut skipped) = (vec![profile], Vec::new());
                let (mut last, mut total) = (first, 0.0);
                while skipped.len() <= rule.skip
                    && let Some(marker) = next(&mut returned)
                {
                    let (index, profile) = marker?;
                    let sum = summed_r2(&profile, &members);
                    if index < self.ends[first] && sum >= rule.min_r2 * members.len() as f64 {
                        (last, total) = (index, total + sum);
                        members.push(profile);
                        skipped.clear();
                    } else {
                        skipped.push((index, profile));
                    }
                }
                returned.extend(skipped.into_iter().rev());
                let members = members.len();
                if members > 1 {
                    let mean_r2 = total / (members * (members - 1) / 2) as f64;
                    runs.push(Run { first, last, members, mean_r2 });
                }
            }
            Ok(runs)
        })
    }

    fn by_chromosome<T: Send>(
        &self,
        monitor: &Monitor,
        walk: impl Fn(Range<usize>) -> Result<Vec<T>> + Sync,
    ) -> Result<Vec<T>> {
        monitor.start(self.ends.len());
        let chromosomes = self.chromosomes.par_iter().with_max_len(1);
        let parts: Vec<_> = chromosomes.map(|range| walk(range.clone())).collect::<Result<_>>()?;
        Ok(parts.into_iter().flatten().collect())
    }

    fn varying(
        &self,
        markers: Range<usize>,
        monitor: &Monitor,
    ) -> impl Iterator<Item = Result<Numbered>> {
        let end = markers.end;
        let read = move |start: usize| {
            let loaded = profiles(&self.genotypes, start..end.min(start + READ))?;
            monitor.advance(loaded.len())?;
            Ok((start..).zip(loaded).filter(|(_, profile)| profile.varies()).map(Ok).collect())
        };
        markers.step_by(READ).flat_map(move |start| read(start).unwrap_or_else(|e| vec![Err(e)]))
    }
}

/// A pair without an r counts as unlinked.
fn summed_r2(profile: &Profile, members: &[Profile]) -> f64 {
    simd::dispatch(
        #[inline(always)]
        || {
            let mut sum = 0.0;
            for member in members {
                sum += profile.correlation(member).powi(2).max(0.0);
            }
            sum
        },
    )
}
