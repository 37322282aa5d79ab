//! Fixed effects fitted from the node sums G_k alone, at a cost that the samples do not enter.

use std::borrow::Cow;

use association::symmetric::{pair, pairs, triangle};
use faer::{Mat, MatRef};

use super::summed_layout::{MarkerProducts, SystemLayout};
use super::summed_moments::Scratch;
use super::{Extent, FixedEffects, MarkerTerm, Moments, Precision};
use crate::frame::Frame;
use crate::lanes::{
    Grid, Lanes, Simd, Square, add_scaled, assign, back_substitute, eliminate, invert_factored,
    times_vector, with_capacity, write_lane,
};

/// G_k of markers, each in a column, with k running fastest.
pub struct MarkerSums<'a> {
    pub terms: usize,
    /// For each pair of the marker's terms.
    pub squares: Cow<'a, Mat<f64>>,
    /// For each term, with each trait and then with each of the design's columns.
    pub products: Mat<f64>,
}

impl MarkerSums<'_> {
    /// The sums of one marker, from its rotated terms.
    pub fn of_one(frame: &Frame, marker: MatRef<f64>) -> Self {
        let nodes = &frame.design.nodes;
        let partners = faer::concat![[frame.response, frame.design.columns]];
        let squares = crate::design::pair_sums(nodes, marker);
        let mut products = Grid::new(marker.ncols(), partners.ncols() * nodes.len(), 0.0);
        for (term, column) in marker.col_iter().enumerate() {
            nodes.sums(column, partners.as_ref(), &mut products[term]);
        }
        let column = |cells: &[f64]| Mat::from_fn(cells.len(), 1, |row, _| cells[row]);
        Self {
            terms: marker.ncols(),
            squares: Cow::Owned(column(squares.cells())),
            products: column(products.cells()),
        }
    }
}

pub struct Summed<'a, S: Simd> {
    pub(super) frame: &'a Frame<'a>,
    pub(super) column_sums: &'a Grid<f64>,
    markers: &'a MarkerSums<'a>,
    pub(super) terms: usize,
    /// The loaded markers' sums, as in [`MarkerSums`].
    pub(super) squares: Grid<Lanes<S>>,
    pub(super) products: MarkerProducts<S>,
    /// W c_g for each group, and c_g' W c_h for each pair of groups.
    pub(super) loaded: Grid<Lanes<S>>,
    between_groups: Grid<Lanes<S>>,
    pub(super) layout: SystemLayout,
    pub(super) system: Grid<Lanes<S>>,
    pub(super) coefficients: Vec<Lanes<S>>,
    /// The lower triangle of C.
    pub(super) inverse: Grid<Lanes<S>>,
    pub(super) scratch: Scratch<S>,
    /// Made when it is first wanted.
    marker_term: Option<MarkerTerm<S>>,
    pub(super) zero: Lanes<S>,
}

impl<'a, S: Simd> Summed<'a, S> {
    pub fn new(frame: &'a Frame, markers: &'a MarkerSums, zero: Lanes<S>) -> Self {
        let (design, terms) = (frame.design, markers.terms);
        let (traits, groups) = (design.traits, design.groups.len());
        let layout @ SystemLayout { size, .. } = SystemLayout::new(design, terms);
        let by_node = |rows| Grid::new(rows, design.nodes.len(), zero);
        Self {
            frame,
            column_sums: design
                .column_sums
                .as_ref()
                .expect("markers are summed only for a summed design"),
            markers,
            terms,
            squares: by_node(triangle(terms)),
            products: MarkerProducts::new(design, terms, zero),
            loaded: by_node(groups * traits),
            between_groups: by_node(triangle(groups)),
            layout,
            system: Grid::new(layout.working().end, size, zero),
            coefficients: vec![zero; size],
            inverse: Grid::new(size, size, zero),
            scratch: Scratch::new(design, zero),
            marker_term: None,
            zero,
        }
    }

    #[inline(always)]
    fn apply_loadings(&mut self, precision: &Precision<S>) {
        let (traits, loadings) = (precision.traits, &self.frame.loadings);
        self.loaded.fill(self.zero);
        self.between_groups.fill(self.zero);
        for group in 0..self.frame.design.groups.len() {
            for (a, row) in self.layout.vector(group).enumerate() {
                for b in 0..traits {
                    add_scaled(&mut self.loaded[row], loadings[group][b], precision.entry(a, b));
                }
                for other in 0..=group {
                    add_scaled(
                        &mut self.between_groups[pair(group, other)],
                        loadings[other][a],
                        &self.loaded[row],
                    );
                }
            }
        }
    }

    /// N[a, b] = Σ (c_a' W_k c_b) G_k[a, b], for the design's columns.
    #[inline(always)]
    fn assemble_columns(&mut self) {
        let (frame, zero, layout) = (self.frame, self.zero, self.layout);
        let groups = &frame.design.groups;
        for (group, own) in groups.iter().enumerate() {
            let loaded = layout.vector(group);
            for a in own.columns.clone() {
                for (other, theirs) in groups[..=group].iter().enumerate() {
                    let between = &self.between_groups[pair(group, other)];
                    let columns = theirs.columns.start..theirs.columns.end.min(a + 1);
                    let sums = self
                        .column_sums
                        .rows(triangle(a) + columns.start..triangle(a) + columns.end);
                    times_vector(sums, between, zero, &mut self.system[a][columns]);
                }
                self.system[layout.right_side()][a] =
                    zero.plus_dot(frame.column_with_traits(a), self.loaded.rows(loaded.clone()));
                for term in 0..self.terms {
                    let with_marker = self.products.with_column(term, a);
                    for (index, row) in loaded.clone().enumerate() {
                        let equation = layout.effect(term, index);
                        self.system[equation][a] = zero.plus_dot(with_marker, &self.loaded[row]);
                    }
                }
            }
        }
    }

    /// The marker's equations, among themselves and with the traits. Gives y'V⁻¹y.
    #[inline(always)]
    fn assemble_marker<const CAPACITY: usize>(&mut self, precision: &Precision<S>) -> Lanes<S> {
        let (zero, layout) = (self.zero, self.layout);
        let mut weights = Square::<S, CAPACITY>::new(precision.traits, zero);
        let [w, squares] = [&precision.entries, &self.squares].map(Grid::view);
        let (traits, mut system) = (weights.traits(), self.system.view_mut());
        for (of_terms, (term, other)) in pairs(self.terms).enumerate() {
            let (mut block, mut with_traits) = ([[zero; CAPACITY]; CAPACITY], [zero; CAPACITY]);
            let products = self.products.with_traits(term);
            for node in 0..self.squares.width() {
                weights.read(w, node);
                let square = squares.at(of_terms, node);
                weights.for_entries(
                    #[inline(always)]
                    |a, b, _| block[a][b] = block[a][b].plus_product(weights.rows[a][b], square),
                );
                let sums = weights.vector(products, node);
                for (a, sum) in with_traits.iter_mut().enumerate().take(traits) {
                    *sum += weights.row_times(a, &sums);
                }
            }
            let (row, column) = (layout.effect(term, 0), layout.effect(other, 0));
            weights.for_entries(
                #[inline(always)]
                |a, b, _| {
                    system.put(row + b, column + a, block[a][b]);
                    system.put(row + a, column + b, block[a][b]);
                    system.put(layout.right_side(), row + a, with_traits[a]);
                },
            );
        }

        let (mut form, of_traits) = ([zero; CAPACITY], self.frame.response_sums.view());
        for node in 0..self.squares.width() {
            weights.for_entries(
                #[inline(always)]
                |a, b, entry| {
                    let sum = of_traits.at(entry, node) * if a == b { 1.0 } else { 2.0 };
                    form[b] = form[b].plus_product(w.at(entry, node), sum);
                },
            );
        }
        form[..traits].iter().fold(
            zero,
            #[inline(always)]
            |total, &part| total + part,
        )
    }

    #[inline(always)]
    fn solve(&mut self, extent: Extent, moments: &mut Moments<S>) {
        let (zero, layout) = (self.zero, self.layout);
        let (size, first, right) = (layout.size, layout.first_effect, layout.right_side());
        for equation in first..size {
            self.coefficients[equation] = self.system[equation][equation];
        }
        eliminate(&mut self.system, 0..right + 1, zero);

        moments.independence = zero + 1.0;
        moments.deviance =
            moments.deviance - zero.plus_dot(&self.system[right], &self.system[right]);
        for equation in 0..size {
            let inverse_root = self.system[equation][equation];
            moments.deviance = moments.deviance.plus_product(inverse_root.ln(), -2.0);
            if equation >= first {
                let share = (inverse_root * inverse_root * self.coefficients[equation]).recip();
                moments.independence = moments.independence.min(share);
            }
        }

        assign(&mut self.coefficients, &self.system[right]);
        back_substitute(&self.system, &mut self.coefficients);
        // The marker's equations come last, so their corner of C needs no more of the factor.
        let skipped = if extent == Extent::Value { first } else { 0 };
        invert_factored(
            &mut self.system,
            layout.inverse_factor(),
            skipped,
            zero,
            &mut self.inverse,
        );

        assign(&mut moments.effects, &self.coefficients[first..]);
        for (cell, (a, b)) in moments.effect_covariance.iter_mut().zip(pairs(size - first)) {
            *cell = self.inverse[first - skipped + a][first - skipped + b];
        }
    }
}

impl<S: Simd> FixedEffects<S> for Summed<'_, S> {
    fn marker_terms(&self) -> usize {
        self.terms
    }

    fn load(&mut self, lane: usize, marker: usize) {
        write_lane(self.squares.cells_mut(), lane, self.markers.squares.col_as_slice(marker));
        self.products.load(lane, self.markers.products.col_as_slice(marker));
    }

    fn fit(
        &mut self,
        _: &[Lanes<S>],
        precision: &Precision<S>,
        extent: Extent,
        moments: &mut Moments<S>,
    ) {
        self.zero.vectorize(
            #[inline(always)]
            || {
                self.apply_loadings(precision);
                self.assemble_columns();
                with_capacity!(self.zero, precision.traits, CAPACITY => {
                    moments.deviance = self.assemble_marker::<CAPACITY>(precision);
                });
                self.solve(extent, moments);
                if extent == Extent::Derivatives {
                    self.sum_residuals(precision, moments);
                    self.sum_leverages(moments);
                }
            },
        );
    }

    fn marker_term(
        &mut self,
        precision: &Precision<S>,
        wanted: Lanes<S>,
    ) -> Option<&MarkerTerm<S>> {
        if self.terms == 0 {
            return None;
        }
        let (design, layout) = (self.frame.design, self.layout);
        let term = self.marker_term.get_or_insert_with(|| {
            MarkerTerm::new(design.traits, self.terms, design.nodes.len(), self.zero)
        });
        let working =
            |parameter| &self.system[layout.working().start + parameter][layout.first_effect..];
        self.zero.vectorize(
            #[inline(always)]
            || term.update((precision, &design.nodes), &self.squares, working, wanted),
        );
        Some(term)
    }
}
