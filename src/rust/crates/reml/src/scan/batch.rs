//! Markers on their way to the rows: read, rotated and summed over the nodes, in single precision.

use association::symmetric::{pair, pairs, triangle};
use association::{MarkerSource, Status};
use faer::linalg::matmul::matmul;
use faer::{Accum, ColRef, Mat, MatRef, Par};

use super::partial_sums::CalledColumns;
use crate::decomposition::{Rotation, SingleRotation, single, slice};
use crate::design::Design;
use crate::optimiser::LEAST_INDEPENDENCE;

/// Testable markers of a block that have one number of terms.
pub struct Batch {
    pub terms: usize,
    /// Within the block.
    pub positions: Vec<usize>,
    /// A column for each term of each marker: its `rows`, and any products with the partners.
    columns: Mat<f32>,
    rows: usize,
    /// G_k[x, x], a column for each marker.
    pub squares: Mat<f64>,
    /// Whether the covariates explain the marker.
    pub collinear: Vec<bool>,
}

impl Batch {
    pub fn rotated(&self) -> MatRef<'_, f32> {
        self.columns.subrows(0, self.rows)
    }

    /// Each marker's products with `partners`, which are the rotator's from the row `first` on. The
    /// partial sums find them with the rotation, for a third of the cost.
    pub fn products(&self, partners: MatRef<f32>, first: usize) -> Mat<f64> {
        let markers = self.positions.len();
        if self.columns.nrows() > self.rows {
            by_marker(self.columns.subrows(self.rows + first, partners.nrows()), markers)
        } else {
            by_marker((partners * self.rotated()).as_ref(), markers)
        }
    }

    /// The mean of the eigenvalues at these `nodes`, weighted by the squares of a marker's first term.
    pub fn structure(&self, marker: usize, nodes: &[f64]) -> f64 {
        let squares = &self.squares.col_as_slice(marker)[..nodes.len()];
        squares.iter().zip(nodes).map(|(square, node)| square * node).sum::<f64>()
            / squares.iter().sum::<f64>()
    }
}

/// The markers of a batch before their rotation.
struct Members<Columns> {
    positions: Vec<usize>,
    /// Each column's sum of squares.
    lengths: Vec<f32>,
    columns: Columns,
}

impl<Columns> Members<Columns> {
    fn of(columns: Columns) -> Self {
        Self { positions: Vec::new(), lengths: Vec::new(), columns }
    }
}

pub struct Rotator {
    rotation: SingleRotation,
    /// Nodes by rows.
    lagrange: Mat<f32>,
    mean_weight: f64,
}

impl Rotator {
    pub fn new(design: &Design, partners: &[MatRef<f32>]) -> Self {
        Self {
            rotation: SingleRotation::new(design.rotation, partners),
            lagrange: single(design.nodes.lagrange.transpose()),
            mean_weight: design.rotation.mean_weight(),
        }
    }

    /// Tells `note` the position and frequency of each marker, and its status if it has no test.
    pub fn read<M: MarkerSource>(
        &self,
        source: &M,
        markers: &[usize],
        note: &mut dyn FnMut(usize, f64, Status),
    ) -> Result<Vec<Batch>, M::Error> {
        let samples = self.rotation.view().samples();
        let eigenvectors = match &self.rotation {
            SingleRotation::Eigenvectors { transposed, of_ones, .. } => Some((transposed, of_ones)),
            _ => None,
        };
        let mut by_terms: Vec<_> = (1..=source.terms())
            .map(|terms| (Members::of(CalledColumns::new(samples, terms)), Members::of(Vec::new())))
            .collect();
        let mut position = 0;
        source.visit(markers, &mut |marker| {
            let status = marker.columns.as_ref().err().unwrap_or(&Status::NotConverged);
            note(position, marker.frequency, *status);
            if let Ok(columns) = marker.columns {
                let (called, others) = &mut by_terms[columns.terms() - 1];
                if eigenvectors.is_some()
                    && let Some(lengths) = called.columns.try_push(columns)
                {
                    called.lengths.extend(lengths);
                    called.positions.push(position);
                } else {
                    let columns = columns.centred();
                    others.columns.reserve_exact((markers.len() - position) * columns.len());
                    others.columns.extend_from_slice(columns);
                    let columns = columns.chunks_exact(samples).map(ColRef::from_slice);
                    others.lengths.extend(columns.map(|column| column.transpose() * column));
                    others.positions.push(position);
                }
            }
            position += 1;
        })?;

        let mut batches = Vec::new();
        for (called, others) in by_terms {
            if let Some((transposed, of_ones)) = eigenvectors.filter(|_| !called.lengths.is_empty())
            {
                let rotated = called.columns.rotate(transposed, of_ones);
                batches.push(self.sum(called.positions, rotated, &called.lengths));
            }
            if let count @ 1.. = others.lengths.len() {
                let columns = MatRef::from_column_major_slice(&others.columns, samples, count);
                batches.push(self.sum(
                    others.positions,
                    self.rotation().of(columns),
                    &others.lengths,
                ));
            }
        }
        Ok(batches)
    }

    pub fn rotation(&self) -> Rotation<'_, f32> {
        self.rotation.view()
    }

    /// A batch of markers that have one term, and are rotated already.
    pub fn of_rotated(&self, rotated: Mat<f32>) -> Batch {
        let markers = rotated.ncols();
        self.sum((0..markers).collect(), rotated, &vec![0.0; markers])
    }

    /// `lengths` has each column's sum of squares before its rotation.
    fn sum(&self, positions: Vec<usize>, rotated: Mat<f32>, lengths: &[f32]) -> Batch {
        // The products of so many pairs of columns stay in the cache until they are summed.
        const AT_ONCE: usize = 32;
        let (markers, (nodes, rows)) = (positions.len(), self.lagrange.shape());
        let terms = rotated.ncols() / markers;
        let mut factors = (0..markers).flat_map(|marker| {
            pairs(terms).map(move |(a, b)| (marker * terms + a, marker * terms + b))
        });
        let mut products = Mat::zeros(rows, AT_ONCE);
        let mut sums = Mat::zeros(nodes, markers * triangle(terms));
        for first in (0..sums.ncols()).step_by(AT_ONCE) {
            let count = AT_ONCE.min(sums.ncols() - first);
            simd::dispatch(
                #[inline(always)]
                || {
                    for (at, (a, b)) in (0..count).zip(&mut factors) {
                        let factors = rotated.col_as_slice(a).iter().zip(rotated.col_as_slice(b));
                        for (product, (a, b)) in
                            products.col_as_slice_mut(at).iter_mut().zip(factors)
                        {
                            *product = a * b;
                        }
                    }
                },
            );
            let (sums, products) = (sums.subcols_mut(first, count), products.subcols(0, count));
            matmul(sums, Accum::Replace, &self.lagrange, products, 1.0, Par::Seq);
        }
        let squares = by_marker(sums.as_ref(), markers);

        let explained = |marker: usize, term: usize| {
            let left: f64 =
                squares.col_as_slice(marker)[pair(term, term) * nodes..][..nodes].iter().sum();
            left < LEAST_INDEPENDENCE * self.mean_weight * f64::from(lengths[marker * terms + term])
        };
        let collinear =
            (0..markers).map(|marker| (0..terms).any(|term| explained(marker, term))).collect();
        Batch { terms, positions, columns: rotated, rows, squares, collinear }
    }
}

/// Stacks the columns of each marker into one, in double precision.
fn by_marker(columns: MatRef<f32>, markers: usize) -> Mat<f64> {
    let (height, each) = (columns.nrows(), columns.ncols() / markers);
    let mut stacked = Mat::zeros(height * each, markers);
    for marker in 0..markers {
        let targets = stacked.col_as_slice_mut(marker).chunks_exact_mut(height);
        for (target, column) in targets.zip(columns.subcols(marker * each, each).col_iter()) {
            target.iter_mut().zip(slice(column)).for_each(|(cell, &value)| *cell = value.into());
        }
    }
    stacked
}
