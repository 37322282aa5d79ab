//! The parts of the correction that all markers share, for each node.

use faer::{Col, Mat, MatRef, Scale, Side};

use crate::design::{Design, Loading};
use crate::lanes::Grid;
use crate::null::NullFit;
use crate::symmetric::{invert, pack, pair, pairs, triangle, unpack};

/// Rows are entries of a symmetric matrix over the traits, and columns are nodes.
pub struct Tables {
    /// W
    pub precision: Grid<f64>,
    /// The mean of W δV W δV W over the errors δV of the estimate of V.
    pub second_order: Grid<f64>,
    /// W δV W, with a row for each entry and each independent component of the error.
    pub first_order: Grid<f64>,
    pub components: usize,
}

impl Tables {
    pub fn new(null: &NullFit) -> Option<Self> {
        let design = null.frame.design;
        let (traits, nodes, entries) = (design.traits, &design.nodes, triangle(design.traits));
        let samples = design.rotation.samples() as f64;
        let shares: Col<f64> =
            design.patterns.values().map(|&count| count as f64 / samples).collect();
        let observed: Vec<Mat<f64>> = (null.in_frame().precisions(&nodes.values)?.iter())
            .map(|precision| observed_precisions(null, precision.as_ref()))
            .collect::<Option<_>>()?;
        let slopes: Vec<Mat<f64>> = observed
            .iter()
            .map(|observed| mean_slopes(observed.as_ref(), &shares, traits))
            .collect();
        let errors = error_components(design, &slopes)?;

        let components = errors.ncols();
        let by_node = |rows| Grid::new(rows, nodes.len(), 0.0);
        let mut tables = Self {
            precision: by_node(entries),
            second_order: by_node(entries),
            first_order: by_node(entries * components),
            components,
        };
        for (node, (observed, slopes)) in observed.iter().zip(&slopes).enumerate() {
            let errors =
                Scale(nodes.values[node]) * errors.get(..entries, ..) + errors.get(entries.., ..);
            let (precision, first_order) = (observed * &shares, slopes.transpose() * &errors);
            let second_order =
                mean_second_order(observed.as_ref(), &shares, errors.as_ref(), traits);
            for (entry, second_order) in pack(second_order.as_ref()).enumerate() {
                tables.precision[entry][node] = precision[entry];
                tables.second_order[entry][node] = second_order;
                for component in 0..components {
                    tables.first_order[entry * components + component][node] =
                        first_order[(entry, component)];
                }
            }
        }
        Some(tables)
    }
}

/// W with the missing traits projected out: entries by patterns.
fn observed_precisions(null: &NullFit, precision: MatRef<f64>) -> Option<Mat<f64>> {
    let (design, forward) = (null.frame.design, &null.frame.basis.forward);
    let mut observed = Mat::zeros(triangle(design.traits), design.patterns.len());
    for (column, missing) in observed.col_iter_mut().zip(design.patterns.keys()) {
        let loadings =
            Mat::from_fn(design.traits, missing.len(), |row, index| forward[(row, missing[index])]);
        let loaded = precision * &loadings;
        let left = precision
            - &loaded * invert((loadings.transpose() * &loaded).as_ref())?.0 * loaded.transpose();
        column.iter_mut().zip(pack(left.as_ref())).for_each(|(cell, value)| *cell = value);
    }
    Some(observed)
}

/// The mean of W Δ W over the patterns: directions Δ by entries.
fn mean_slopes(observed: MatRef<f64>, shares: &Col<f64>, traits: usize) -> Mat<f64> {
    let products = observed * shares.as_diagonal() * observed.transpose();
    let places: Vec<_> = pairs(traits).collect();
    Mat::from_fn(places.len(), places.len(), |direction, entry| {
        let ((a, b), (c, e)) = (places[direction], places[entry]);
        products[(pair(c, a), pair(b, e))] + products[(pair(c, b), pair(a, e))]
    })
}

/// A root of the inverse of the expected information: parameters by independent components.
/// Directions about which the data say nothing are left out; the effects do not depend on them.
fn error_components(design: &Design, slopes: &[Mat<f64>]) -> Option<Mat<f64>> {
    let (nodes, entries) = (&design.nodes, triangle(design.traits));
    let genetic = pairs(design.traits).map(|(a, b)| design.genetic.is_free(a, b));
    let free: Vec<bool> = genetic.chain(std::iter::repeat_n(true, entries)).collect();
    let information = Mat::from_fn(2 * entries, 2 * entries, |p, q| {
        let power = i32::from(p < entries) + i32::from(q < entries);
        let terms = slopes.iter().zip(&nodes.values).zip(&nodes.counts);
        terms
            .map(|((slopes, node), count)| {
                count * node.powi(power) * slopes[(p % entries, q % entries)]
            })
            .sum::<f64>()
    });
    let scales = Col::from_fn(2 * entries, |p| {
        if free[p] { information[(p, p)].max(1e-6).sqrt().recip() } else { 0.0 }
    });
    let eigen = (scales.as_diagonal() * information * scales.as_diagonal())
        .self_adjoint_eigen(Side::Lower)
        .ok()?;
    let values = eigen.S().column_vector();
    let empty = values.iter().filter(|&&value| value < 1e-6).count();
    let roots =
        Col::from_fn(2 * entries - empty, |component| values[empty + component].sqrt().recip());
    Some(scales.as_diagonal() * eigen.U().get(.., empty..) * roots.as_diagonal())
}

/// The mean of W δV W δV W over the patterns and over the errors.
fn mean_second_order(
    observed: MatRef<f64>,
    shares: &Col<f64>,
    errors: MatRef<f64>,
    traits: usize,
) -> Mat<f64> {
    let places: Vec<_> = pairs(traits).collect();
    let doubled =
        Col::from_fn(
            places.len(),
            |entry| if places[entry].0 == places[entry].1 { 2.0 } else { 1.0 },
        );
    let of_entries = doubled.as_diagonal() * errors;
    let covariance = &of_entries * of_entries.transpose();
    let contraction = Mat::from_fn(places.len(), places.len(), |outer, inner| {
        let ((a, e), (b, c)) = (places[outer], places[inner]);
        (covariance[(pair(a, b), pair(c, e))] + covariance[(pair(a, c), pair(b, e))])
            / doubled[inner]
    });
    let (middles, mut mean) = (contraction * observed, Mat::zeros(traits, traits));
    for (pattern, &share) in shares.iter().enumerate() {
        let precision = unpack(&observed.col(pattern).iter().copied().collect::<Vec<_>>(), traits);
        mean += Scale(share)
            * (&precision * unpack(middles.col_as_slice(pattern), traits) * &precision);
    }
    mean
}

/// The tables take the information to be that of all rows. This is the factor by which it is
/// lower, for the trait that loses most to the fixed effects.
pub fn information_lost(design: &Design, marker_terms: usize) -> f64 {
    let (rows, samples) = (design.degrees_of_freedom(), design.rotation.samples() as f64);
    let lost = |index: usize| {
        let missing: usize = design
            .patterns
            .iter()
            .filter(|(pattern, _)| pattern.contains(&index))
            .map(|(_, count)| count)
            .sum();
        let own: usize = design
            .groups
            .iter()
            .filter(|group| group.loading == Loading::Trait(index))
            .map(|group| group.columns.len())
            .sum();
        rows * (1.0 - missing as f64 / samples) / (rows - (own + marker_terms) as f64).max(1.0)
    };
    (0..design.traits).map(lost).fold(1.0, f64::max)
}
