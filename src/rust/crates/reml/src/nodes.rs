//! Step 3: a few nodes stand in for all the eigenvalues.
//!
//! Each sum in the likelihood is Σ f(s_i) u_i v_i with f smooth in log s. Interpolating f at the
//! nodes σ_k turns it into Σ f(σ_k) G_k[u, v], where G_k[u, v] = Σ ℓ_k(s_i) u_i v_i.

use std::f64::consts::PI;

use faer::linalg::matmul::matmul;
use faer::{Accum, ColRef, Mat, MatMut, MatRef, Par};

/// The relative error allowed in the interpolated sums.
const TOLERANCE: f64 = 1e-6;
/// How many eigenvalues at each end of the spectrum are tried as nodes of their own.
const MOST_OUTLIERS: usize = 24;

pub struct Nodes {
    /// σ_k, on a scale where the eigenvalues average one.
    pub values: Vec<f64>,
    /// ω_k: the number of rows that each node stands for.
    pub counts: Vec<f64>,
    /// ℓ_k(s_i), rows by nodes.
    pub lagrange: Mat<f64>,
    /// The mean eigenvalue.
    pub scale: f64,
    /// s_i, ascending and on the scale of the nodes.
    pub eigenvalues: Vec<f64>,
}

impl Nodes {
    /// `eigenvalues` are positive and ascending, and each counts as much as its row's share.
    pub fn new(eigenvalues: &[f64], shares: &[f64]) -> Self {
        let shares = ColRef::from_slice(shares);
        let scale = shares.transpose() * ColRef::from_slice(eigenvalues) / shares.sum();
        let logs: Vec<f64> = eigenvalues.iter().map(|value| (value / scale).ln()).collect();
        let mut distinct = logs.clone();
        distinct.dedup_by(|next, kept| *next - *kept < 1e-9);
        let (own, chebyshev) = cheapest_nodes(&distinct);

        let mut lagrange = Mat::zeros(logs.len(), own.len() + chebyshev.len());
        for (row, &log) in logs.iter().enumerate() {
            if let Some(node) = own.iter().position(|node| (log - node).abs() < 1e-9) {
                lagrange[(row, node)] = 1.0;
                continue;
            }
            for (node, &at) in chebyshev.iter().enumerate() {
                let others = chebyshev.iter().filter(|&&other| other != at);
                lagrange[(row, own.len() + node)] =
                    others.map(|other| (log - other) / (at - other)).product();
            }
        }
        Self {
            values: own.iter().chain(&chebyshev).map(|log| log.exp()).collect(),
            counts: lagrange.col_iter().map(|column| shares.transpose() * column).collect(),
            lagrange,
            scale,
            eigenvalues: eigenvalues.iter().map(|value| value / scale).collect(),
        }
    }

    /// Without a kinship all rows have one covariance.
    pub fn single(rows: usize, degrees_of_freedom: usize) -> Self {
        Self {
            values: vec![1.0],
            counts: vec![degrees_of_freedom as f64],
            lagrange: Mat::ones(rows, 1),
            scale: 1.0,
            eigenvalues: vec![1.0; rows],
        }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Writes G_k[u, v] for each column v of `others`, with k running fastest.
    pub fn sums(&self, u: ColRef<f64>, others: MatRef<f64>, out: &mut [f64]) {
        let out = MatMut::from_column_major_slice_mut(out, self.len(), others.ncols());
        let weighted = u.as_diagonal() * &self.lagrange;
        matmul(out, Accum::Replace, weighted.transpose(), others, 1.0, Par::Seq);
    }
}

/// The eigenvalues that get nodes of their own, and Chebyshev nodes for the rest, all as logs.
fn cheapest_nodes(distinct: &[f64]) -> (Vec<f64>, Vec<f64>) {
    let total = distinct.len();
    let ends = (0..=MOST_OUTLIERS).flat_map(|low| (0..=MOST_OUTLIERS).map(move |high| (low, high)));
    let cheapest = ends
        .filter(|(low, high)| low + high + 1 < total)
        .map(|(low, high)| {
            (low..total - high, nodes_needed(distinct[total - high - 1] - distinct[low]))
        })
        .filter(|(bulk, needed)| *needed < bulk.len())
        .min_by_key(|(bulk, needed)| total - bulk.len() + needed);
    let Some((bulk, needed)) = cheapest else {
        return (distinct.to_vec(), Vec::new());
    };
    let (low, high) = (distinct[bulk.start], distinct[bulk.end - 1]);
    let node = |index| {
        low + (high - low) * (1.0 - (PI * (index as f64 + 0.5) / needed as f64).cos()) / 2.0
    };
    ([&distinct[..bulk.start], &distinct[bulk.end..]].concat(), (0..needed).map(node).collect())
}

/// In log s the poles of f lie at ±iπ, which sets how fast interpolation over `width` converges. The
/// error is relative to f, which can fall by e^(width / 2) from the middle to an end.
fn nodes_needed(width: f64) -> usize {
    let at_first = 5.0 + 2.0 * (width / 2.0).exp();
    ((at_first / TOLERANCE).ln() / (2.0 * PI / width).asinh()).ceil() as usize
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_tolerance_holds_for_a_dense_spectrum_of_any_width() {
        // Up to a millionfold: the floor of the eigenvalues leaves no room for a wider bulk.
        for width in (1..=56).map(|step| 0.25 * f64::from(step)) {
            let eigenvalues: Vec<f64> =
                (0..1000).map(|row| (width * f64::from(row) / 1000.0).exp()).collect();
            let nodes = Nodes::new(&eigenvalues, &[1.0; 1000]);
            for log_odds in -40..=40 {
                let share = 1.0 / (1.0 + (0.5 * f64::from(log_odds)).exp());
                assert!(largest_error(&nodes, share) < TOLERANCE, "{width} {share}");
            }
        }
    }

    /// Of the rows' interpolated precisions, where the genes have this `share` of the variance.
    fn largest_error(nodes: &Nodes, share: f64) -> f64 {
        let precision = |value: &f64| 1.0 / (share * value + 1.0 - share);
        let at_nodes: faer::Col<f64> = nodes.values.iter().map(precision).collect();
        let interpolated = &nodes.lagrange * at_nodes;
        let errors = interpolated.iter().zip(&nodes.eigenvalues);
        errors.map(|(found, value)| (found / precision(value) - 1.0).abs()).fold(0.0, f64::max)
    }

    proptest! {
        #![proptest_config(crate::testing::config(64))]

        #[test]
        fn nodes_reproduce_the_precision_of_every_row(
            mut logs in prop::collection::vec(0.0..1.0f64, 1..200),
            width in 0.0..12.0f64,
            share in 0.0..=1.0f64,
        ) {
            logs.sort_by(f64::total_cmp);
            let eigenvalues: Vec<f64> = logs.iter().map(|log| (width * log.max(0.1)).exp()).collect();
            let nodes = Nodes::new(&eigenvalues, &vec![1.0; logs.len()]);
            prop_assert!(largest_error(&nodes, share) < TOLERANCE);
        }
    }
}
