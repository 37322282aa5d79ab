//! W_k = (σ_k F + E)⁻¹ at every node.

use pulp::Simd;

use crate::lanes::{Grid, Lanes, add_products, assign};
use crate::nodes::Nodes;
use crate::symmetric::{pair, pairs, triangle};

pub struct Precision<S: Simd> {
    pub traits: usize,
    pub entries: Grid<Lanes<S>>,
    /// Σ ω_k log |V(σ_k)|
    pub log_det: Lanes<S>,
    determinants: Vec<Lanes<S>>,
    /// The pivot's column, before and after division by the pivot.
    column: Grid<Lanes<S>>,
    divided: Grid<Lanes<S>>,
    zero: Lanes<S>,
}

impl<S: Simd> Precision<S> {
    pub fn new(traits: usize, nodes: usize, zero: Lanes<S>) -> Self {
        Self {
            traits,
            entries: Grid::new(triangle(traits), nodes, zero),
            log_det: zero,
            determinants: vec![zero; nodes],
            column: Grid::new(traits, nodes, zero),
            divided: Grid::new(traits, nodes, zero),
            zero,
        }
    }

    #[inline(always)]
    pub fn entry(&self, a: usize, b: usize) -> &[Lanes<S>] {
        &self.entries[pair(a, b)]
    }

    /// Sweeps −V on each pivot in turn, which leaves V⁻¹.
    #[inline(always)]
    pub fn update(&mut self, covariances: &[Lanes<S>], nodes: &Nodes) {
        let (genetic, residual) = covariances.split_at(triangle(self.traits));
        for (entry, (&genetic, &residual)) in genetic.iter().zip(residual).enumerate() {
            for (cell, &node) in self.entries[entry].iter_mut().zip(&nodes.values) {
                *cell = (-residual).plus_product(genetic, -node);
            }
        }
        self.determinants.fill(self.zero + 1.0);
        for pivot in 0..self.traits {
            self.sweep(pivot);
        }
        self.log_det = self.zero;
        for (determinant, &count) in self.determinants.iter().zip(&nodes.counts) {
            self.log_det = self.log_det.plus_product(determinant.ln(), count);
        }
    }

    #[inline(always)]
    fn sweep(&mut self, pivot: usize) {
        for (cell, determinant) in
            self.entries[pair(pivot, pivot)].iter_mut().zip(&mut self.determinants)
        {
            *determinant = *determinant * -*cell;
            *cell = -cell.recip();
        }
        for other in (0..self.traits).filter(|&other| other != pivot) {
            assign(&mut self.column[other], &self.entries[pair(other, pivot)]);
            let inverses = self.column[other].iter().zip(&self.entries[pair(pivot, pivot)]);
            for (divided, (&cell, &inverse)) in self.divided[other].iter_mut().zip(inverses) {
                *divided = cell * inverse;
            }
        }
        for (entry, (a, b)) in pairs(self.traits).enumerate() {
            if a != pivot && b != pivot {
                add_products(&mut self.entries[entry], &self.column[a], &self.divided[b]);
            } else if a != b {
                for (cell, &divided) in
                    self.entries[entry].iter_mut().zip(&self.divided[a + b - pivot])
                {
                    *cell = -divided;
                }
            }
        }
    }

    /// Writes W_k M_k W_k for symmetric M_k. `half` has a row for each trait.
    #[inline(always)]
    pub fn sandwich(
        &self,
        middle: &Grid<Lanes<S>>,
        half: &mut Grid<Lanes<S>>,
        out: &mut Grid<Lanes<S>>,
    ) {
        out.fill(self.zero);
        for a in 0..self.traits {
            half.fill(self.zero);
            for b in 0..self.traits {
                for c in 0..self.traits {
                    add_products(&mut half[b], self.entry(a, c), &middle[pair(c, b)]);
                }
                for c in 0..=a {
                    add_products(&mut out[pair(a, c)], &half[b], self.entry(b, c));
                }
            }
        }
    }
}
