//! A marker's results as one row of numbers, in the traits' own basis.

use std::ops::Range;

use crate::calibration::{Corrections, chi_square_tail};
use crate::frame::Frame;
use crate::optimiser::Solution;
use crate::symmetric::{inverse_form, pack, pair, pairs, triangle};
use crate::uncertainty::{Uncertainty, correlation_error};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Ok = 1,
    Boundary,
    Monomorphic,
    Rare,
    Collinear,
    NotConverged,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Status,
    Frequency,
    Statistic,
    Df,
    PValue,
    PChisq,
    /// −2 log L of the rows.
    Deviance,
    /// The degrees of freedom of the estimate of the effects' covariance, and its inflation.
    WishartDf,
    Inflation,
    Evaluations,
    /// By term and then by trait.
    Estimate,
    /// A lower triangle by rows, as are the last three.
    EffectCov,
    EffectDf,
    EffectInflation,
    Genetic,
    Residual,
    GeneticCorSe,
}

impl Field {
    pub const NAMED: [(Self, &'static str); 17] = [
        (Self::Status, "status"),
        (Self::Frequency, "af"),
        (Self::Statistic, "statistic"),
        (Self::Df, "df"),
        (Self::PValue, "p.value"),
        (Self::PChisq, "p.chisq"),
        (Self::Deviance, "deviance"),
        (Self::WishartDf, "wishart_df"),
        (Self::Inflation, "inflation"),
        (Self::Evaluations, "evaluations"),
        (Self::Estimate, "estimate"),
        (Self::EffectCov, "effect_cov"),
        (Self::EffectDf, "effect_df"),
        (Self::EffectInflation, "effect_inflation"),
        (Self::Genetic, "genetic"),
        (Self::Residual, "residual"),
        (Self::GeneticCorSe, "genetic_cor_se"),
    ];
}

/// Where each field lies in a record. What does not apply to a marker is NaN.
#[derive(Clone, Copy)]
pub struct Layout {
    starts: [usize; Field::NAMED.len() + 1],
}

impl Layout {
    pub fn new(traits: usize, terms: usize, with_covariances: bool) -> Self {
        let mut starts = [0; Field::NAMED.len() + 1];
        for (index, (field, _)) in Field::NAMED.into_iter().enumerate() {
            let width = match field {
                Field::Estimate | Field::EffectDf | Field::EffectInflation => traits * terms,
                Field::EffectCov => triangle(traits * terms),
                Field::Genetic | Field::Residual | Field::GeneticCorSe => {
                    usize::from(with_covariances) * triangle(traits)
                }
                _ => 1,
            };
            starts[index + 1] = starts[index] + width;
        }
        Self { starts }
    }

    pub fn width(&self) -> usize {
        self.starts[Field::NAMED.len()]
    }

    pub fn at(&self, field: Field) -> usize {
        self.starts[field as usize]
    }

    pub fn range(&self, field: Field) -> Range<usize> {
        self.at(field)..self.starts[field as usize + 1]
    }

    pub(super) fn write_status(&self, record: &mut [f64], status: Status) {
        record[self.at(Field::Status)] = f64::from(status as u8);
    }

    pub(super) fn write_untested(&self, record: &mut [f64], frequency: f64, status: Status) {
        record.fill(f64::NAN);
        record[self.at(Field::Frequency)] = frequency;
        self.write_status(record, status);
    }
}

/// Writes the solutions of one frame.
pub struct Recorder<'a> {
    layout: Layout,
    frame: &'a Frame<'a>,
    held: bool,
    uncertainty: Option<Uncertainty>,
    back: Vec<Vec<f64>>,
    scratch: Vec<f64>,
}

impl<'a> Recorder<'a> {
    pub fn new(layout: Layout, frame: &'a Frame, held: bool) -> Self {
        let uncertainty =
            (!layout.range(Field::Genetic).is_empty()).then(|| Uncertainty::new(frame));
        let back = (0..frame.design.traits).map(|index| frame.basis.of_trait(index)).collect();
        Self { layout, frame, held, uncertainty, back, scratch: Vec::new() }
    }

    pub fn write(
        &mut self,
        record: &mut [f64],
        solution: &Solution,
        corrections: &Corrections,
        marker: usize,
    ) {
        let (layout, traits, size) = (self.layout, self.back.len(), solution.effects.len());
        let statistic =
            inverse_form(&solution.effect_covariance, &solution.effects, &mut self.scratch);
        if !statistic.is_finite() {
            return;
        }
        let (spread, inflation) = corrections.joint(marker);
        let inflation = inflation * self.deflation(statistic, size / traits, size);
        layout.write_status(record, if solution.singular { Status::Boundary } else { Status::Ok });
        for (field, value) in [
            (Field::Statistic, statistic),
            (Field::Df, size as f64),
            (Field::PValue, spread.p_value(statistic / inflation, size)),
            (Field::PChisq, chi_square_tail(statistic, size)),
            (Field::Deviance, self.frame.deviance(solution.deviance, size / traits)),
            (Field::WishartDf, spread.wishart_df(traits, size / traits)),
            (Field::Inflation, inflation),
            (Field::Evaluations, solution.evaluations as f64),
        ] {
            record[layout.at(field)] = value;
        }

        self.write_effects(record, solution);
        for effect in 0..size {
            let (df, inflation) = corrections.of_effect(marker, effect);
            let square = record[layout.at(Field::Estimate) + effect].powi(2)
                / record[layout.at(Field::EffectCov) + pair(effect, effect)];
            record[layout.at(Field::EffectDf) + effect] = df;
            record[layout.at(Field::EffectInflation) + effect] =
                inflation * self.deflation(square, 1, 1);
        }
        self.write_covariances(record, solution);
    }

    /// The null fit's covariances still hold the marker's own effect. This is the factor by which
    /// they would fall without it, were there no kinship.
    fn deflation(&self, statistic: f64, terms: usize, dimension: usize) -> f64 {
        let rows = self.frame.design.degrees_of_freedom();
        let explained = if dimension == terms { statistic } else { statistic / terms as f64 };
        if self.held { (rows - explained).max(1.0) / (rows - terms as f64) } else { 1.0 }
    }

    fn write_effects(&mut self, record: &mut [f64], solution: &Solution) {
        let (traits, size) = (self.back.len(), solution.effects.len());
        let to_trait = |effect: usize, values: &[f64]| -> f64 {
            self.back[effect % traits]
                .iter()
                .zip(&values[effect - effect % traits..])
                .map(|(a, b)| a * b)
                .sum()
        };
        self.scratch.resize(size, 0.0);
        for effect in 0..size {
            record[self.layout.at(Field::Estimate) + effect] = to_trait(effect, &solution.effects);
            let first = effect - effect % traits;
            for (other, cell) in self.scratch.iter_mut().enumerate() {
                let weights = self.back[effect - first].iter().enumerate();
                *cell = weights
                    .map(|(index, weight)| {
                        weight * solution.effect_covariance[pair(first + index, other)]
                    })
                    .sum();
            }
            for other in 0..=effect {
                record[self.layout.at(Field::EffectCov) + pair(effect, other)] =
                    to_trait(other, &self.scratch);
            }
        }
    }

    fn write_covariances(&self, record: &mut [f64], solution: &Solution) {
        let Some(uncertainty) = &self.uncertainty else { return };
        let covariances = self.frame.trait_covariances(&solution.covariances);
        let genetic: Vec<f64> = pack(covariances.genetic.as_ref())
            .map(|entry| entry / self.frame.design.nodes.scale)
            .collect();
        let covariance = uncertainty.covariance(&solution.information);
        for (entry, (a, b)) in pairs(self.back.len()).enumerate() {
            record[self.layout.at(Field::Genetic) + entry] = genetic[entry];
            record[self.layout.at(Field::Residual) + entry] = covariances.residual[(a, b)];
            record[self.layout.at(Field::GeneticCorSe) + entry] =
                correlation_error(&genetic, &covariance, a, b);
        }
    }
}
