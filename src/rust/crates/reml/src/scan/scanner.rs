//! Tests a batch of markers against one null fit, and writes their records.

use association::shuffled::TAIL;
use association::symmetric::{Elimination, pack, pairs};
use association::{Bartlett, Field, Hypotheses, Layout, Report, Statistics, Status};

use super::batch::{Batch, Rotator};
use super::fits::Fits;
use super::fitter::Fitter;
use crate::Result;
use crate::calibration::{Boundary, NonNormalResiduals, Probes};
use crate::frame::Frame;
use crate::lanes::Grid;
use crate::optimiser::Solution;
use crate::uncertainty::{Uncertainty, correlation_error};

pub struct Scanner<'a> {
    layout: Layout,
    pub(super) fitter: Fitter<'a>,
    pub(super) rotator: &'a Rotator,
    pub(super) hypotheses: Hypotheses,
    pub(super) boundary: Option<Boundary>,
    /// For each hypothesis.
    bartlett: Vec<Bartlett>,
    /// With the ratio from which each hypothesis allows for them, for each number of terms.
    pub(super) non_normal: Option<(NonNormalResiduals<'a>, Vec<Vec<f64>>)>,
}

impl<'a> Scanner<'a> {
    pub fn new(
        fitter: Fitter<'a>,
        rotator: &'a Rotator,
        probes: &Probes,
        known: &mut Vec<Bartlett>,
        layout: Layout,
    ) -> Result<Self> {
        let (null, settings, design) = (fitter.null, fitter.settings, fitter.null.frame.design);
        let rows: Vec<f64> =
            (0..design.traits).map(|index| design.trait_degrees_of_freedom(index)).collect();
        let hypotheses = Hypotheses::new(&rows, settings.options.contrast_scales);
        let most_terms = layout.range(Field::Estimate).len() / design.traits;
        let in_tail = |at| {
            (1..=most_terms)
                .map(|terms| hypotheses.distribution(at, terms).quantile(TAIL))
                .collect()
        };
        let non_normal = NonNormalResiduals::find(null)
            .map(|residuals| (residuals, (0..hypotheses.count()).map(in_tail).collect()));
        let mut scanner = Self {
            layout,
            fitter,
            rotator,
            bartlett: vec![Bartlett::NONE; hypotheses.count()],
            hypotheses,
            // What a marker gains at a boundary rests on normal rows.
            boundary: non_normal.is_none().then(|| Boundary::find(null)).flatten(),
            non_normal,
        };
        if !probes.is_empty() {
            let unknown = known.len()..scanner.hypotheses.count();
            scanner.bartlett = [known.clone(), scanner.measure_bartlett(unknown, probes)?].concat();
        }
        *known = scanner.bartlett[..=scanner.hypotheses.of_trait(design.traits - 1)].to_vec();
        Ok(scanner)
    }

    /// Markers by hypotheses, with zeros for a marker that has no fit.
    pub(super) fn test(&self, fits: &Fits, markers: usize) -> Grid<Statistics> {
        let mut tests = Grid::new(markers, self.hypotheses.count(), Statistics::default());
        let mut scratch = Elimination::default();
        for marker in 0..markers {
            if let Some(fit) = fits.get(marker) {
                self.hypotheses.test(&fit, &mut scratch, &mut tests[marker]);
            }
        }
        tests
    }

    /// The likelihood ratios, on the scale that the residuals have past any boundary.
    pub(super) fn ratios(&self, batch: &Batch, fits: &Fits, tests: &Grid<Statistics>) -> Grid<f64> {
        let mut ratios = Grid::new(batch.positions.len(), self.hypotheses.count(), 0.0);
        ratios
            .cells_mut()
            .iter_mut()
            .zip(tests.cells())
            .for_each(|(ratio, test)| *ratio = test.ratio);
        let Some(boundary) = &self.boundary else { return ratios };
        let variances = boundary.of_markers(&batch.squares);
        for marker in 0..batch.positions.len() {
            let Some(fit) = fits.get(marker) else { continue };
            for (at, ratio) in ratios[marker].iter_mut().enumerate() {
                *ratio /= variances.share(marker, &self.hypotheses.departure(at, fit.held));
            }
        }
        ratios
    }

    /// The calibrated likelihood ratios, as markers by hypotheses.
    fn calibrate(&self, batch: &Batch, fits: &Fits, tests: &Grid<Statistics>) -> Grid<f64> {
        let (markers, terms) = (batch.positions.len(), batch.terms);
        let mut ratios = self.ratios(batch, fits, tests);
        let nodes = &self.fitter.null.frame.design.nodes.values;
        let (mut places, mut scores) = (Vec::new(), Vec::new());
        for marker in 0..markers {
            for (at, bartlett) in self.bartlett.iter().enumerate() {
                ratios[marker][at] =
                    bartlett.calibrate_with(ratios[marker][at], || batch.structure(marker, nodes));
                if let Some((residuals, in_tail)) = &self.non_normal
                    && ratios[marker][at] > in_tail[at][terms - 1]
                    && let Some(fit) = fits.get(marker)
                    && let Some(score) = residuals.score(
                        batch.rotated().subcols(marker * terms, terms),
                        &self.hypotheses.departure(at, fit.held),
                        ratios[marker][at],
                    )
                {
                    places.push((marker, at));
                    scores.push(score);
                }
            }
        }
        if let Some((residuals, _)) = self.non_normal.as_ref().filter(|_| !scores.is_empty()) {
            let corrected = residuals.correct(&scores, self.rotator.rotation());
            for ((marker, at), ratio) in places.into_iter().zip(corrected) {
                ratios[marker][at] = ratio;
            }
        }
        ratios
    }

    /// The record of the marker at position i of the block starts at `records[i * stride]`.
    pub fn scan(&self, batch: &Batch, records: &mut [f64], stride: usize) -> Result<()> {
        let (layout, markers) = (&self.layout, batch.positions.len());
        let (first, own_frame) =
            (|at: usize| batch.positions[at] * stride, &self.fitter.null.frame);
        let uncertainty =
            (!layout.range(Field::Genetic).is_empty()).then(|| Uncertainty::new(own_frame));
        let mut singular = vec![false; markers];
        let fits =
            self.fitter.fit(batch, self.fitter.variances(), &mut |marker, frame, solution| {
                let record = &mut records[first(marker)..];
                singular[marker] = solution.singular;
                record[layout.at(Field::Deviance)] = frame.deviance(solution.deviance, batch.terms);
                record[layout.at(Field::Evaluations)] = solution.evaluations as f64;
                match &uncertainty {
                    Some(uncertainty) if std::ptr::eq(frame, own_frame) => {
                        self.write_covariances(record, frame, uncertainty, solution)
                    }
                    Some(_) => {
                        self.write_covariances(record, frame, &Uncertainty::new(frame), solution)
                    }
                    None => {}
                }
            })?;

        let tests = self.test(&fits, markers);
        let ratios = self.calibrate(batch, &fits, &tests);
        let report = Report { layout, hypotheses: &self.hypotheses, bartlett: &self.bartlett };
        for marker in 0..markers {
            let record = &mut records[first(marker)..];
            if let Some(fit) = fits.get(marker) {
                let status = if singular[marker] { Status::Boundary } else { Status::Ok };
                layout.write_status(record, status);
                report.write(record, &fit, &tests[marker], &ratios[marker]);
            } else if fits.is_collinear(marker) {
                layout.write_status(record, Status::Collinear);
            }
        }
        Ok(())
    }

    fn write_covariances(
        &self,
        record: &mut [f64],
        frame: &Frame,
        uncertainty: &Uncertainty,
        solution: &Solution,
    ) {
        let covariances = frame.trait_covariances(&solution.covariances);
        let genetic: Vec<f64> = pack(covariances.genetic.as_ref())
            .map(|entry| entry / frame.design.nodes.scale)
            .collect();
        let covariance = uncertainty.covariance(&solution.information);
        for (entry, (a, b)) in pairs(frame.design.traits).enumerate() {
            record[self.layout.at(Field::Genetic) + entry] = genetic[entry];
            record[self.layout.at(Field::Residual) + entry] = covariances.residual[(a, b)];
            record[self.layout.at(Field::GeneticCorSe) + entry] =
                correlation_error(&genetic, &covariance, a, b);
        }
    }
}
