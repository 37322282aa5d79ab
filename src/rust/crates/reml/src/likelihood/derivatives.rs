//! The gradient and curvature of −2 log L in the entries of F and E.

use pulp::Simd;

use super::{Moments, Precision};
use crate::frame::Frame;
use crate::lanes::{Grid, Lanes, Shape, add_scaled, row_products};
use crate::nodes::Nodes;
use crate::symmetric::{pair, pairs, triangle};

/// Each is Σ m_p m_q tr(Δ_p W Δ_q Q) − t' C t, with its own Q_k.
#[derive(Clone, Copy)]
pub enum Curvature {
    /// Q = W R W gives twice the average information, from which ASReml takes standard errors.
    AverageInformation,
    /// Q = W (2R + T) W − ω W gives the Hessian, but for a term whose size depends on the number
    /// of fixed effects and not on that of the samples.
    Observed,
}

pub struct Derivatives<'a, S: Simd> {
    pub gradient: Vec<Lanes<S>>,
    pub curvature: Grid<Lanes<S>>,
    /// What holding entries of E at zero adds to −2 log L.
    pub penalty: Lanes<S>,
    nodes: &'a Nodes,
    held: Vec<Vec<f64>>,
    stiffness: f64,
    /// W R W and W T W.
    residual: Grid<Lanes<S>>,
    leverage: Grid<Lanes<S>>,
    half: Grid<Lanes<S>>,
    /// Q_k times σ_k to the powers 0, 1 and 2.
    middle: Grid<Lanes<S>>,
    /// The sums over nodes of each entry of W times each row of `middle`.
    products: Grid<Lanes<S>>,
    zero: Lanes<S>,
}

impl<'a, S: Simd> Derivatives<'a, S> {
    pub fn new(frame: &'a Frame, zero: Lanes<S>) -> Self {
        let design = frame.design;
        let (entries, nodes) = (triangle(design.traits), design.nodes.len());
        Self {
            gradient: vec![zero; 2 * entries],
            curvature: Grid::new(2 * entries, 2 * entries, zero),
            penalty: zero,
            nodes: &design.nodes,
            held: frame.held_residuals(),
            stiffness: design.degrees_of_freedom(),
            residual: Grid::new(entries, nodes, zero),
            leverage: Grid::new(entries, nodes, zero),
            half: Grid::new(design.traits, nodes, zero),
            middle: Grid::new(3 * entries, nodes, zero),
            products: Grid::new(entries, 3 * entries, zero),
            zero,
        }
    }

    /// The gradient is Σ m_p tr(Δ_p (ω W − W (R + T) W)), where m is σ for F and 1 for E.
    #[inline(always)]
    pub fn update_gradient(
        &mut self,
        covariances: &[Lanes<S>],
        precision: &Precision<S>,
        moments: &Moments<S>,
    ) {
        precision.sandwich(&moments.residual, &mut self.half, &mut self.residual);
        precision.sandwich(&moments.leverage, &mut self.half, &mut self.leverage);
        let entries = triangle(precision.traits);
        for entry in 0..entries {
            let (mut genetic, mut residual) = (self.zero, self.zero);
            for node in 0..self.nodes.len() {
                let expected = precision.entries[entry][node] * self.nodes.counts[node];
                let excess = expected - self.residual[entry][node] - self.leverage[entry][node];
                genetic = genetic.plus_product(excess, self.nodes.values[node]);
                residual += excess;
            }
            self.gradient[entry] = genetic * 2.0;
            self.gradient[entries + entry] = residual * 2.0;
        }

        // The likelihood is flat along a held entry, so a quadratic penalty leads it to zero.
        self.penalty = self.zero;
        for direction in &self.held {
            let mut value = self.zero;
            for (entry, (a, b)) in pairs(precision.traits).enumerate() {
                value += covariances[entries + entry]
                    * (direction[entry] * if a == b { 0.5 } else { 1.0 });
            }
            self.penalty += value * value * self.stiffness;
            add_scaled(&mut self.gradient[entries..], value * (2.0 * self.stiffness), direction);
        }
    }

    /// Follows [`Self::update_gradient`].
    #[inline(always)]
    pub fn update_curvature(
        &mut self,
        kind: Curvature,
        precision: &Precision<S>,
        moments: &Moments<S>,
    ) {
        let (traits, entries) = (precision.traits, triangle(precision.traits));
        for entry in 0..entries {
            for (node, (&value, &count)) in
                self.nodes.values.iter().zip(&self.nodes.counts).enumerate()
            {
                let residual = self.residual[entry][node];
                let middle = match kind {
                    Curvature::AverageInformation => residual,
                    Curvature::Observed => (self.leverage[entry][node].plus_product(residual, 2.0))
                        .plus_product(precision.entries[entry][node], -count),
                };
                self.middle[entry][node] = middle;
                self.middle[entries + entry][node] = middle * value;
                self.middle[2 * entries + entry][node] = middle * (value * value);
            }
        }
        row_products(
            (&precision.entries, 0..entries),
            (&self.middle, 0..3 * entries),
            Shape::Full,
            self.zero,
            &mut self.products,
        );

        for (p, (a, b)) in pairs(traits).enumerate() {
            for (q, (c, e)) in pairs(traits).take(p + 1).enumerate() {
                let (ac, ae, bc, be) = (pair(a, c), pair(a, e), pair(b, c), pair(b, e));
                for (row, column, power) in [
                    (p, q, 2),
                    (entries + p, q, 1),
                    (entries + q, p, 1),
                    (entries + p, entries + q, 0),
                ] {
                    let (sums, at) = (&self.products, power * entries);
                    let trace = sums[bc][at + ae]
                        + sums[be][at + ac]
                        + sums[ac][at + be]
                        + sums[ae][at + bc];
                    let value = trace - moments.absorbed[row][column];
                    self.curvature[row][column] = value;
                    self.curvature[column][row] = value;
                }
            }
        }
        for direction in &self.held {
            for (entry, along) in direction.iter().enumerate() {
                add_scaled(
                    &mut self.curvature[entries + entry][entries..],
                    2.0 * self.stiffness * along,
                    direction,
                );
            }
        }
    }
}
