//! The nearest neighbours of a sample at the markers that predict one marker.

use crate::Calls;

const LANES: usize = 32;
/// No sum of costs reaches this, so it marks a sample that cannot be a neighbour.
const FAR: u16 = 1 << 15;

type Lanes = [u16; LANES];

pub(crate) struct Predictor<'a> {
    pub calls: Calls<'a>,
    pub weight: f32,
}

/// The distance between two samples is the sum over predictors of their weight times the difference of
/// their dosages. Its terms are tabled, so that a sample's distances to all others are a sum of rows.
pub(crate) struct Neighbours {
    /// A row for each predictor and call.
    costs: Vec<Lanes>,
    /// For each predictor, the dosage of each sample.
    dosages: Vec<Vec<f32>>,
    /// [`FAR`] for the samples that lack the target themselves.
    start: Vec<Lanes>,
    ploidy: usize,
    /// The cost of one allele at a predictor of average weight.
    unit: f32,
}

impl Neighbours {
    pub fn new(target: &[f64], predictors: &[Predictor], ploidy: u8) -> Self {
        let (chunks, ploidy) = (target.len().div_ceil(LANES), usize::from(ploidy));
        let mut start = vec![[FAR; LANES]; chunks];
        for (start, dosage) in start.as_flattened_mut().iter_mut().zip(target) {
            *start = if dosage.is_nan() { FAR } else { 0 };
        }
        let budget = f32::from(FAR - 1) / ploidy as f32;
        let total: f32 = predictors.iter().map(|predictor| predictor.weight).sum();
        let mut costs = vec![[0; LANES]; chunks * (ploidy + 1) * predictors.len()];
        let tables = predictors.iter().zip(costs.chunks_exact_mut(chunks * (ploidy + 1)));
        let tabulate = |(predictor, table): (&Predictor, &mut [Lanes])| {
            let mut dosages = vec![0f32; target.len()];
            predictor.calls.decode(&mut dosages, f32::NAN);
            let (weight, mean) = (budget * predictor.weight / total, predictor.calls.mean() as f32);
            simd::dispatch(
                #[inline(always)]
                || {
                    for (call, row) in table.chunks_exact_mut(chunks).enumerate() {
                        for (cost, &dosage) in row.as_flattened_mut().iter_mut().zip(&dosages) {
                            let other = if dosage.is_nan() { mean } else { dosage };
                            // Adding 2^23 leaves a whole number in the low bits of the float.
                            *cost = (weight * (call as f32 - other).abs() + 8_388_607.5)
                                .max(8_388_608.0)
                                .to_bits() as u16;
                        }
                    }
                },
            );
            dosages
        };
        let dosages = tables.map(tabulate).collect();
        Self { costs, dosages, start, ploidy, unit: budget / predictors.len().max(1) as f32 }
    }

    /// Replaces each NaN of `target` by the weighted mean of the `count` nearest samples, or by
    /// their weighted vote if `whole` is set. A sample without any predictor gets `fallback`.
    pub fn fill(&self, target: &mut [f64], count: usize, whole: bool, fallback: f64) {
        let (mut distances, mut rows, mut nearest) = (self.start.clone(), Vec::new(), Vec::new());
        let mut votes = vec![0.0; self.ploidy + 1];
        for sample in 0..target.len() {
            if !target[sample].is_nan() {
                continue;
            }
            rows.clear();
            for (predictor, dosages) in
                self.dosages.iter().enumerate().filter(|(_, dosages)| !dosages[sample].is_nan())
            {
                let call = ((dosages[sample] + 0.5) as usize).min(self.ploidy);
                rows.push((predictor * (self.ploidy + 1) + call) * self.start.len());
            }
            if rows.is_empty() {
                target[sample] = fallback;
                continue;
            }
            simd::dispatch(
                #[inline(always)]
                || {
                    self.add_rows(&rows, &mut distances);
                    find_nearest(&distances, count, &mut nearest);
                },
            );
            let (mut sum, mut total) = (0.0, 0.0);
            votes.fill(0.0);
            for &(distance, other) in &nearest {
                let weight = f64::from(f32::from(distance) + 3.0 * self.unit).powi(-4);
                (sum, total) = (sum + weight * target[other], total + weight);
                votes[((target[other] + 0.5) as usize).min(self.ploidy)] += weight;
            }
            let winner = || (0..=self.ploidy).max_by(|&a, &b| votes[a].total_cmp(&votes[b]));
            target[sample] = if whole { winner().unwrap_or(0) as f64 } else { sum / total };
        }
    }

    #[inline(always)]
    fn add_rows(&self, rows: &[usize], distances: &mut [Lanes]) {
        distances.copy_from_slice(&self.start);
        let row = |at: usize| self.costs[at..][..self.start.len()].as_flattened();
        let (fours, rest) = rows.as_chunks::<4>();
        let distances = distances.as_flattened_mut();
        for four in fours {
            let [a, b, c, d] = four.map(row);
            for ((((sum, a), b), c), d) in distances.iter_mut().zip(a).zip(b).zip(c).zip(d) {
                *sum += a + b + c + d;
            }
        }
        for &at in rest {
            distances.iter_mut().zip(row(at)).for_each(|(sum, cost)| *sum += cost);
        }
    }
}

/// The `count` smallest distances with their samples. Ties go to the earlier sample.
#[inline(always)]
fn find_nearest(distances: &[Lanes], count: usize, nearest: &mut Vec<(u16, usize)>) {
    // The lanes' minima belong to different samples, so they bound the distance that is sought.
    let mut minima = [FAR - 1; LANES];
    for lanes in distances {
        minima = std::array::from_fn(|lane| minima[lane].min(lanes[lane]));
    }
    let within = |bound: u16| minima.iter().map(|&least| u16::from(least <= bound)).sum::<u16>();
    let enough = |&&bound: &&u16| usize::from(within(bound)) >= count;
    let mut bound = minima.iter().filter(enough).min().map_or(FAR, |bound| bound + 1);
    nearest.clear();
    for (chunk, lanes) in distances.iter().enumerate() {
        let mut below =
            (0..LANES).fold(0u32, |bits, lane| bits | u32::from(lanes[lane] < bound) << lane);
        while below != 0 {
            let lane = below.trailing_zeros() as usize;
            below &= below - 1;
            let found = (lanes[lane], chunk * LANES + lane);
            nearest.insert(nearest.partition_point(|&other| other < found), found);
            if nearest.len() >= count {
                nearest.truncate(count);
                bound = nearest[count - 1].0;
            }
        }
    }
}
