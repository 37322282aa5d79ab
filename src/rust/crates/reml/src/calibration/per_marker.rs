//! The correction of each marker, in lanes.

use faer::Mat;

use super::tables::information_lost;
use super::{Spread, Tables};
use crate::frame::Frame;
use crate::lanes::{
    AnyWidth, Grid, Lanes, Simd, add_scaled, eliminate, invert_factored, times_vector, write_lane,
};
use crate::symmetric::{pair, pairs, triangle};

/// For each marker: A₁, A₂ and the inflation of the joint test, then for each effect its degrees
/// of freedom and inflation. An inflation is the true sampling variance over the expected estimate.
pub struct Corrections(Grid<f64>);

impl Corrections {
    /// `squares` holds G_k[x, x] of a marker in each column.
    pub fn new(tables: &Tables, frame: &Frame, squares: &Mat<f64>, terms: usize) -> Self {
        Block { tables, frame, squares, terms }.run_on(frame.design.arch)
    }

    pub fn joint(&self, marker: usize) -> (Spread, f64) {
        let cells = &self.0[marker];
        (Spread { of_trace: cells[0], of_entries: cells[1] }, cells[2])
    }

    pub fn of_effect(&self, marker: usize, effect: usize) -> (f64, f64) {
        let cells = &self.0[marker][3 + 2 * effect..];
        (cells[0], cells[1])
    }
}

struct Block<'a> {
    tables: &'a Tables,
    frame: &'a Frame<'a>,
    squares: &'a Mat<f64>,
    terms: usize,
}

impl AnyWidth for Block<'_> {
    type Output = Corrections;

    fn run<S: Simd>(self, zero: Lanes<S>) -> Corrections {
        let (markers, size) = (self.squares.ncols(), self.terms * self.frame.design.traits);
        let mut corrections = Grid::new(markers, 3 + 2 * size, 0.0);
        let mut batch = Batch::new(&self, zero);
        for first in (0..markers).step_by(Lanes::<S>::COUNT) {
            let lanes = (first..markers).take(Lanes::<S>::COUNT).enumerate();
            for (lane, marker) in lanes.clone() {
                write_lane(batch.squares.cells_mut(), lane, self.squares.col_as_slice(marker));
            }
            zero.vectorize(
                #[inline(always)]
                || {
                    batch.sum_tables(&self);
                    batch.correct_joint();
                    batch.correct_effects(self.frame);
                },
            );
            for (lane, marker) in lanes {
                crate::lanes::read_lane(&batch.results, lane, &mut corrections[marker]);
            }
        }
        Corrections(corrections)
    }
}

struct Batch<S: Simd> {
    squares: Grid<Lanes<S>>,
    /// Φ⁻¹, and below it the inverse of its factor.
    system: Grid<Lanes<S>>,
    /// The lower triangle of Φ.
    covariance: Grid<Lanes<S>>,
    /// N = −δ(Φ⁻¹), by entry and component; and Φ N, by row, column and component.
    slopes: Grid<Lanes<S>>,
    relative: Grid<Lanes<S>>,
    /// The mean of Q − N Φ N, by entry. Φ times it times Φ is half the bias of Φ̂.
    bias: Vec<Lanes<S>>,
    along: Vec<Lanes<S>>,
    components: Vec<Lanes<S>>,
    results: Vec<Lanes<S>>,
    lost: f64,
    zero: Lanes<S>,
}

impl<S: Simd> Batch<S> {
    fn new(block: &Block, zero: Lanes<S>) -> Self {
        let (design, components) = (block.frame.design, block.tables.components);
        let size = block.terms * design.traits;
        Self {
            squares: Grid::new(triangle(block.terms), design.nodes.len(), zero),
            system: Grid::new(2 * size, size, zero),
            covariance: Grid::new(size, size, zero),
            slopes: Grid::new(triangle(size), components, zero),
            relative: Grid::new(size * size, components, zero),
            bias: vec![zero; triangle(size)],
            along: vec![zero; size],
            components: vec![zero; components],
            results: vec![zero; 3 + 2 * size],
            lost: information_lost(design, block.terms),
            zero,
        }
    }

    #[inline(always)]
    fn covariance(&self, a: usize, b: usize) -> Lanes<S> {
        self.covariance[a.max(b)][a.min(b)]
    }

    #[inline(always)]
    fn sum_tables(&mut self, block: &Block) {
        let (tables, traits, size, zero) =
            (block.tables, block.frame.design.traits, self.along.len(), self.zero);
        for (entry, (a, b)) in pairs(size).enumerate() {
            let (squares, of_traits) =
                (&self.squares[pair(a / traits, b / traits)], pair(a % traits, b % traits));
            self.system[a][b] = zero.plus_dot(&tables.precision[of_traits], squares);
            self.bias[entry] = zero.plus_dot(&tables.second_order[of_traits], squares);
            let first = of_traits * tables.components;
            let rows = tables.first_order.rows(first..first + tables.components);
            times_vector(rows, squares, zero, &mut self.slopes[entry]);
        }
        eliminate(&mut self.system, 0..size, zero);
        invert_factored(&mut self.system, size, 0, zero, &mut self.covariance);
    }

    #[inline(always)]
    fn correct_joint(&mut self) {
        let (size, zero) = (self.along.len(), self.zero);
        self.relative.fill(zero);
        self.components.fill(zero);
        for a in 0..size {
            for b in 0..size {
                for c in 0..size {
                    let covariance = self.covariance(a, c);
                    add_scaled(
                        &mut self.relative[a * size + b],
                        covariance,
                        &self.slopes[pair(c, b)],
                    );
                }
            }
            add_scaled(&mut self.components, 1.0, &self.relative[a * size + a]);
        }
        let (mut of_entries, mut bias) = (zero, zero);
        for (entry, (a, b)) in pairs(size).enumerate() {
            let mut explained = zero;
            for c in 0..size {
                explained += zero.plus_dot(&self.slopes[pair(a, c)], &self.relative[c * size + b]);
            }
            self.bias[entry] = self.bias[entry] - explained;
            let weight = self.covariance(a, b) * if a == b { 1.0 } else { 2.0 };
            of_entries += weight * explained;
            bias += weight * self.bias[entry];
        }
        self.results[0] = zero.plus_dot(&self.components, &self.components) * self.lost;
        self.results[1] = of_entries * self.lost;
        self.results[2] = bias * (2.0 * self.lost / size as f64) + 1.0;
    }

    /// For one effect the correction is Satterthwaite's, with the same inflation.
    #[inline(always)]
    fn correct_effects(&mut self, frame: &Frame) {
        let (size, traits, zero) = (self.along.len(), frame.design.traits, self.zero);
        for effect in 0..size {
            let (first, of_trait) =
                (effect / traits * traits, frame.basis.back.row(effect % traits));
            for a in 0..size {
                self.along[a] = zero;
                for (index, &weight) in of_trait.iter().enumerate() {
                    self.along[a] =
                        self.along[a].plus_product(self.covariance(a, first + index), weight);
                }
            }
            let (mut variance, mut bias) = (zero, zero);
            for (&along, &weight) in self.along[first..].iter().zip(of_trait.iter()) {
                variance = variance.plus_product(along, weight);
            }
            self.components.fill(zero);
            for (entry, (a, b)) in pairs(size).enumerate() {
                let weight = self.along[a] * self.along[b] * if a == b { 1.0 } else { 2.0 };
                add_scaled(&mut self.components, weight, &self.slopes[entry]);
                bias += weight * self.bias[entry];
            }
            let noise = zero.plus_dot(&self.components, &self.components) * self.lost;
            self.results[3 + 2 * effect] = variance * variance * 2.0 * noise.recip();
            self.results[4 + 2 * effect] = bias * variance.recip() * (2.0 * self.lost) + 1.0;
        }
    }
}
