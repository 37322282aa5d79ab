//! The fits of a batch of markers against one null fit.

use std::borrow::Cow;
use std::sync::Mutex;

use faer::{Mat, MatRef, Scale};
use monitor::Monitor;
use rayon::prelude::*;

use super::Settings;
use super::batch::Batch;
use super::fits::Fits;
use super::starts::starts;
use crate::decomposition::double;
use crate::fallbacks::fit_markers;
use crate::frame::Frame;
use crate::likelihood::MarkerSums;
use crate::optimiser::{
    Algorithm, Factors, HessianCorrection, Markers, Report, Search, Solution, Termination,
};
use crate::rows::{Expansion, FixedVariances, NormalEquations, RowMarkers, RowWeights};
use crate::{Covariances, Error, NullFit, Result};

/// With F and E held, one factorisation serves all markers, which pays from about this many columns.
const MOST_SUMMED_WHEN_HELD: usize = 40;
/// From this cost of a fit on, a batch is cut into tasks: a screened scan may have only one.
const COSTLY_FIT: f64 = 1e7;
const TASKS: usize = 8;
/// On node sums, a task has at least this many searches, to keep the lanes full beside a slow one.
const SEARCHES_IN_TASK: usize = 32;

/// Which F and E a marker is tested with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Variances {
    Null,
    Own,
    /// Its own, to a few digits.
    Rough,
    /// Another marker's.
    Borrowed,
}

/// Gets a marker's last solution, and the frame that it is in.
pub type Finished<'a> = &'a mut (dyn FnMut(usize, &Frame, &Solution) + Send);

enum Method<'a> {
    Summed {
        /// ℓ_k times each trait and each of the design's columns, as rows.
        partners: Mat<f32>,
        /// Where they begin among the rotator's.
        first: usize,
    },
    OnRows(Box<Expansion<'a>>),
}

impl<'a> Method<'a> {
    fn new(null: &'a NullFit, index: usize, held: bool, monitor: &Monitor) -> Result<Self> {
        let (frame, design) = (&null.frame, null.frame.design);
        if design.column_sums.is_none() || held && design.columns.ncols() > MOST_SUMMED_WHEN_HELD {
            return Ok(Self::OnRows(Box::new(Expansion::new(null, held, monitor)?)));
        }
        let (partners, nodes) =
            (faer::concat![[frame.response, design.columns]], design.nodes.len());
        let weighted = |at: usize, row| {
            (design.nodes.lagrange[(row, at % nodes)] * partners[(row, at / nodes)]) as f32
        };
        let partners = Mat::from_fn(partners.ncols() * nodes, partners.nrows(), weighted);
        Ok(Self::Summed { first: index * partners.nrows(), partners })
    }

    /// Gives `work` the markers of the batch, in this method's form.
    fn with_markers(&self, batch: &Batch, work: impl FnOnce(Markers) -> Result<()>) -> Result<()> {
        let terms = batch.terms;
        match self {
            Self::Summed { partners, first } => work(Markers::Summed(&MarkerSums {
                terms,
                squares: Cow::Borrowed(&batch.squares),
                products: batch.products(partners.as_ref(), *first),
            })),
            Self::OnRows(expansion) => {
                let rotated = double(batch.rotated());
                work(Markers::OnRows(RowMarkers {
                    rotated: rotated.as_ref(),
                    terms,
                    expansion: Some(expansion),
                }))
            }
        }
    }

    fn hessian_correction(&self, null: &NullFit, factors: &Factors) -> HessianCorrection {
        let (frame, no_terms) = (&null.frame, null.frame.response.get(.., ..0));
        let measure =
            |markers: Markers| HessianCorrection::new(frame, factors, markers, &null.in_frame());
        match self {
            Self::Summed { .. } => measure(Markers::Summed(&MarkerSums::of_one(frame, no_terms))),
            Self::OnRows(expansion) => measure(Markers::OnRows(RowMarkers {
                rotated: no_terms,
                terms: 0,
                expansion: Some(expansion),
            })),
        }
    }
}

pub struct Fitter<'a> {
    pub null: &'a NullFit<'a>,
    pub settings: Settings<'a>,
    /// `None` where the `method` makes the fits at the null's variances too.
    at_null: Option<FixedVariances>,
    borrowed: Option<FixedVariances>,
    /// `None` where nothing is left for it to do.
    method: Option<Method<'a>>,
    factors: Factors,
    starts: Vec<Vec<f64>>,
    correction: Option<HessianCorrection>,
    monitor: &'a Monitor,
}

impl<'a> Fitter<'a> {
    /// For the null fit at this `index` among those of a scan.
    pub fn new(
        null: &'a NullFit,
        index: usize,
        settings: Settings<'a>,
        monitor: &'a Monitor,
    ) -> Result<Self> {
        let (design, options) = (null.frame.design, settings.options);
        let (columns, searches) =
            (design.columns.ncols(), !options.held && settings.borrowed.is_none());
        // Only a method gives the information, from which the covariances' errors come.
        let at_null = (columns > MOST_SUMMED_WHEN_HELD
            && !(options.held && options.with_covariances))
            .then(|| {
                FixedVariances::new(&null.frame, &null.in_frame(), &null.weights, &null.equations)
            })
            .map(|fixed| fixed.ok_or(Error::NoOptimum))
            .transpose()?;
        let borrowed = (settings.borrowed)
            .map(|packed| at_borrowed(null, packed).ok_or(Error::NoOptimum))
            .transpose()?;
        let method = (searches || at_null.is_none())
            .then(|| Method::new(null, index, !searches, monitor))
            .transpose()?;

        let factors = Factors::new(design);
        let starts = starts(null, &factors, options);
        let correction = (method.as_ref().filter(|_| searches && columns > 0))
            .map(|method| method.hessian_correction(null, &factors));
        Ok(Self { null, settings, at_null, borrowed, method, factors, starts, correction, monitor })
    }

    /// What it multiplies each rotated marker by, if it works from node sums.
    pub fn partners(&self) -> Option<MatRef<'_, f32>> {
        match &self.method {
            Some(Method::Summed { partners, .. }) => Some(partners.as_ref()),
            _ => None,
        }
    }

    /// Those that the settings ask for.
    pub fn variances(&self) -> Variances {
        match self.borrowed {
            _ if self.settings.options.held => Variances::Null,
            Some(_) => Variances::Borrowed,
            None => Variances::Own,
        }
    }

    /// Fits each marker with the null's F and E, and then with the `variances` if they are others.
    pub fn fit(&self, batch: &Batch, variances: Variances, finished: Finished) -> Result<Fits> {
        let (frame, count, held) =
            (&self.null.frame, batch.positions.len(), variances == Variances::Null);
        let mut fits = Fits::new(self.null, count, batch.terms, held);
        let mut testable: Vec<usize> = (0..count).filter(|&at| !batch.collinear[at]).collect();
        let mut passes = |markers: Option<Markers>| {
            self.fit_at_null(batch, markers, &testable, &mut |marker, solution| {
                if solution.termination == Termination::Converged {
                    fits.set_held(marker, frame, solution);
                    if held {
                        finished(marker, frame, solution);
                    }
                }
            })?;
            testable.retain(|&marker| !fits.is_collinear(marker));
            let own: Finished = &mut |marker, frame, solution| {
                fits.set_own(marker, frame, solution);
                finished(marker, frame, solution);
            };
            match (variances, markers, &self.borrowed) {
                (Variances::Own | Variances::Rough, Some(markers), _) => {
                    let rough = variances == Variances::Rough;
                    self.fit_own(batch, Search { rough, ..self.search(markers, &testable) }, own)?
                }
                (Variances::Borrowed, _, Some(borrowed)) => {
                    let report: Report = &mut |marker, solution| own(marker, frame, solution);
                    borrowed.fit(batch.rotated(), &batch.squares, &testable, report)
                }
                _ => {}
            }
            Ok(())
        };
        match self.method.as_ref().filter(|_| !held || self.at_null.is_none()) {
            Some(method) => method.with_markers(batch, |markers| passes(Some(markers)))?,
            None => passes(None)?,
        }
        Ok(fits)
    }

    fn search<'b>(&'b self, markers: Markers<'b>, chosen: &'b [usize]) -> Search<'b> {
        Search {
            frame: &self.null.frame,
            factors: &self.factors,
            markers,
            chosen,
            starts: &self.starts,
            algorithm: Algorithm::ApproximateHessian,
            correction: self.correction.as_ref(),
            with_information: self.settings.options.with_covariances,
            rough: false,
            monitor: self.monitor,
        }
    }

    fn fit_at_null(
        &self,
        batch: &Batch,
        markers: Option<Markers>,
        chosen: &[usize],
        report: Report,
    ) -> Result<()> {
        if let Some(fixed) = &self.at_null {
            fixed.fit(batch.rotated(), &batch.squares, chosen, report);
        } else if let Some(markers) = markers {
            let options = self.settings.options;
            Search {
                starts: &[self.factors.exact(&self.null.in_frame())],
                algorithm: Algorithm::Held,
                with_information: options.with_covariances && options.held,
                ..self.search(markers, chosen)
            }
            .run(report)?;
        }
        Ok(())
    }

    fn fit_own(&self, batch: &Batch, search: Search, finished: Finished) -> Result<()> {
        let rotated =
            |marker: usize| double(batch.rotated().subcols(marker * batch.terms, batch.terms));
        if self.settings.fit_cost < COSTLY_FIT {
            return fit_markers(&search, self.null, &rotated, finished);
        }
        let fewest = match search.markers {
            Markers::Summed(_) => SEARCHES_IN_TASK.div_ceil(self.starts.len()),
            Markers::OnRows(_) => 1,
        };
        let (size, finished) = (fewest.max(search.chosen.len() / TASKS), Mutex::new(finished));
        search.chosen.par_chunks(size).try_for_each(|chosen| {
            fit_markers(
                &Search { chosen, ..search },
                self.null,
                &rotated,
                &mut |marker, frame, solution| {
                    finished.lock().expect("a panic ends the scan")(marker, frame, solution)
                },
            )
        })
    }
}

/// `packed` has F and E as a record has them.
fn at_borrowed(null: &NullFit, packed: &[f64]) -> Option<FixedVariances> {
    let (frame, design) = (&null.frame, null.frame.design);
    let mut covariances = Covariances::unpack(packed, design.traits);
    covariances.genetic *= Scale(design.nodes.scale);
    let covariances = covariances.mapped(frame.basis.forward.as_ref());
    let weights = RowWeights::new(frame, &covariances)?;
    FixedVariances::new(frame, &covariances, &weights, &NormalEquations::new(frame, &weights)?)
}
