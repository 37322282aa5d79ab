//! The fits of a batch of markers against one null fit.

use faer::{Mat, MatRef};
use monitor::Monitor;

use super::Options;
use super::batch::{Batch, by_marker};
use super::passes::{search_rows, search_sums};
use super::record::{Layout, Recorder, Status};
use super::starts::starts;
use crate::calibration::{Corrections, Tables};
use crate::fit::{Fitted, Problem, spread_of_starts};
use crate::likelihood::MarkerSums;
use crate::optimiser::{Factors, Markers, Report, Search, Shortfall, Solution, Stepping, Verdict};
use crate::rows::{Expansion, RowMarkers};
use crate::{Error, NullFit, Result};

/// With F and E held, one factorisation serves all markers, which pays from about this many columns.
const MOST_SUMMED_WHEN_HELD: usize = 40;

enum Method {
    /// ℓ_k times each trait and each of the design's columns, as rows.
    Summed(Mat<f32>),
    OnRows(Box<Expansion>),
}

impl Method {
    fn shortfall(&self, null: &NullFit, factors: &Factors) -> Shortfall {
        let (frame, no_terms) = (&null.frame, null.frame.response.get(.., ..0));
        let measure = |markers: Markers| Shortfall::new(frame, factors, markers, &null.in_frame());
        match self {
            Self::Summed(_) => measure(Markers::Summed(&MarkerSums::of_one(frame, no_terms))),
            Self::OnRows(expansion) => measure(Markers::OnRows(RowMarkers {
                rotated: no_terms,
                terms: 0,
                expansion: Some(expansion),
            })),
        }
    }
}

pub struct Scanner<'a> {
    pub layout: Layout,
    null: &'a NullFit<'a>,
    options: Options,
    method: Method,
    factors: Factors,
    starts: Vec<Vec<f64>>,
    shortfall: Option<Shortfall>,
    tables: Tables,
    monitor: &'a Monitor,
}

impl<'a> Scanner<'a> {
    pub fn new(
        null: &'a NullFit,
        layout: Layout,
        options: Options,
        monitor: &'a Monitor,
    ) -> Result<Self> {
        let (frame, design) = (&null.frame, null.frame.design);
        let summed = design.column_sums.is_some()
            && !(options.held && design.columns.ncols() > MOST_SUMMED_WHEN_HELD);
        let method = if summed {
            let (partners, nodes) =
                (faer::concat![[frame.response, design.columns]], design.nodes.len());
            let weighted = |index: usize, row| {
                design.nodes.lagrange[(row, index % nodes)] * partners[(row, index / nodes)]
            };
            Method::Summed(Mat::from_fn(
                partners.ncols() * nodes,
                partners.nrows(),
                |index, row| weighted(index, row) as f32,
            ))
        } else {
            Method::OnRows(Box::new(Expansion::new(frame, null.in_frame(), options.held, monitor)?))
        };

        let factors = Factors::new(design);
        let starts = starts(null, &factors, options);
        let shortfall =
            (!options.held && design.columns.ncols() > 0).then(|| method.shortfall(null, &factors));
        let tables = Tables::new(null).ok_or(Error::NoOptimum)?;
        Ok(Self { layout, null, options, method, factors, starts, shortfall, tables, monitor })
    }

    /// The record of the marker at position i of the block starts at `records[i * stride]`.
    pub fn scan(&self, batch: &Batch, records: &mut [f64], stride: usize) -> Result<()> {
        let frame = &self.null.frame;
        let corrections = Corrections::new(&self.tables, frame, &batch.squares, batch.terms);
        let mut recorder = Recorder::new(self.layout, frame, self.options.held);
        let first = |marker: usize| batch.positions[marker] * stride;
        let (explained, testable): (Vec<usize>, _) =
            (0..batch.positions.len()).partition(|&marker| batch.collinear[marker]);
        for marker in explained {
            self.layout.write_status(&mut records[first(marker)..], Status::Collinear);
        }

        let mut unsettled = Vec::new();
        self.search(batch, &testable, &mut |marker, solution| {
            let record = &mut records[first(marker)..];
            if solution.verdict == Verdict::Collinear {
                self.layout.write_status(record, Status::Collinear);
            } else if solution.verdict == Verdict::Converged {
                recorder.write(record, solution, &corrections, marker);
            } else {
                unsettled.push((marker, solution.clone()));
            }
        })?;
        for (marker, solution) in unsettled {
            let rotated = double(batch.rotated.subcols(marker * batch.terms, batch.terms));
            match self.refit(rotated.as_ref(), &solution) {
                Ok(Fitted { frame, solution }) if solution.verdict == Verdict::Converged => {
                    Recorder::new(self.layout, &frame, false).write(
                        &mut records[first(marker)..],
                        &solution,
                        &corrections,
                        marker,
                    );
                }
                Err(error @ Error::Cancelled(_)) => return Err(error),
                _ => {}
            }
        }
        Ok(())
    }

    /// Reports the best solution of each of the `chosen` markers, once.
    fn search(&self, batch: &Batch, chosen: &[usize], report: Report) -> Result<()> {
        let (count, terms) = (batch.positions.len(), batch.terms);
        let (sums, rotated);
        let markers = match &self.method {
            Method::Summed(partners) => {
                sums = MarkerSums {
                    terms,
                    squares: batch.squares.clone(),
                    products: by_marker(&(partners * &batch.rotated), count),
                };
                Markers::Summed(&sums)
            }
            Method::OnRows(expansion) => {
                rotated = double(batch.rotated.as_ref());
                Markers::OnRows(RowMarkers {
                    rotated: rotated.as_ref(),
                    terms,
                    expansion: Some(expansion),
                })
            }
        };
        let search = Search {
            frame: &self.null.frame,
            factors: &self.factors,
            markers,
            chosen,
            starts: &self.starts,
            stepping: if self.options.held { Stepping::Held } else { Stepping::Quick },
            shortfall: self.shortfall.as_ref(),
            with_information: self.options.with_covariances,
            monitor: self.monitor,
        };

        match markers {
            Markers::Summed(_) => search_sums(&search, count, report),
            Markers::OnRows(rows) => search_rows(&search, rows, report),
        }
    }

    /// Fits a marker on its own, in its own basis and with no expansion.
    fn refit(&self, marker: MatRef<f64>, reached: &Solution) -> Result<Fitted<'a>> {
        let (null, design) = (self.null, self.null.frame.design);
        let mut starts = Vec::new();
        if reached.deviance.is_finite() {
            starts.push(null.frame.trait_covariances(&reached.covariances));
        }
        if design.column_sums.is_some() || starts.is_empty() {
            starts.extend(spread_of_starts(design, null.peaks[0].at(1.0).as_ref())?);
        }
        Problem { design, response: null.residuals().as_ref(), marker, monitor: self.monitor }
            .fit(&starts)
    }
}

fn double(matrix: MatRef<f32>) -> Mat<f64> {
    faer::zip!(matrix).map(|faer::unzip!(cell)| f64::from(*cell))
}
