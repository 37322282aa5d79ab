//! The model without a marker.

use faer::{Col, Mat, MatRef, Scale};
use monitor::Monitor;

use crate::covariances::Covariances;
use crate::design::Design;
use crate::fit::{Problem, basis_for, spread_of_starts};
use crate::frame::Frame;
use crate::optimiser::Verdict;
use crate::rows::{Anchor, RowWeights};
use crate::uncertainty::Uncertainty;
use crate::{Error, Result};

/// A marker may prefer another peak of the null's likelihood that is this close in −2 log L.
const RIVAL_RANGE: f64 = 20.0;
const MOST_RIVALS: usize = 3;

pub struct NullFit<'a> {
    /// Its response holds the residuals, so that sums of them lose no digits.
    pub(crate) frame: Frame<'a>,
    /// F and E of the traits, with the eigenvalues scaled to average one; then at any rival peaks.
    pub(crate) peaks: Vec<Covariances>,
    /// −2 log L of the rows.
    pub deviance: f64,
    pub singular: bool,
    /// The covariance of the lower triangles of F and E.
    pub parameter_covariance: Mat<f64>,
    /// Of the design's columns.
    pub coefficients: Col<f64>,
    pub coefficient_covariance: Mat<f64>,
}

impl<'a> NullFit<'a> {
    /// `response` comes from [`Design::rotate_response`].
    pub fn new(design: &'a Design, response: MatRef<f64>, monitor: &Monitor) -> Result<Self> {
        let problem = Problem { design, response, marker: response.get(.., ..0), monitor };
        let (first_frame, solutions) =
            problem.search(&spread_of_starts(design, sample_covariance(response).as_ref())?)?;
        let fitted = problem.fit(&[first_frame.trait_covariances(&solutions[0].covariances)])?;
        if fitted.solution.verdict != Verdict::Converged {
            return Err(Error::NoOptimum);
        }
        let deviance = fitted.frame.deviance(fitted.solution.deviance, 0);

        let (mut peaks, mut heights) = (vec![fitted.covariances()], vec![deviance]);
        for solution in solutions.iter().filter(|solution| solution.verdict == Verdict::Converged) {
            let height = first_frame.deviance(solution.deviance, 0);
            let distinct = heights.iter().all(|known| (known - height).abs() > 1e-4);
            if distinct && height < deviance + RIVAL_RANGE && peaks.len() <= MOST_RIVALS {
                peaks.push(first_frame.trait_covariances(&solution.covariances));
                heights.push(height);
            }
        }

        let frame = &fitted.frame;
        let weights = RowWeights::new(frame, &peaks[0].mapped(frame.basis.forward.as_ref()))
            .ok_or(Error::NoOptimum)?;
        let anchor = Anchor::new(frame, &weights).ok_or(Error::NoOptimum)?;
        let (coefficients, residuals) = anchor.regress(frame, &weights, frame.response.as_ref());
        Ok(Self {
            frame: Frame::new(
                design,
                basis_for(design, &peaks[0])?,
                (residuals * frame.basis.back.transpose()).as_ref(),
            ),
            peaks,
            deviance,
            singular: fitted.solution.singular,
            parameter_covariance: Uncertainty::new(frame).covariance(&fitted.solution.information),
            coefficients,
            coefficient_covariance: anchor.inverse,
        })
    }

    /// F and E on the scale of the kinship and the weights as they were given.
    pub fn covariances(&self) -> Covariances {
        let Covariances { genetic, residual } = self.peaks[0].clone();
        Covariances { genetic: Scale(1.0 / self.frame.design.nodes.scale) * genetic, residual }
    }

    /// F and E in the basis of the frame.
    pub(crate) fn in_frame(&self) -> Covariances {
        self.peaks[0].mapped(self.frame.basis.forward.as_ref())
    }

    /// The rotated traits less the fit of the design's columns.
    pub fn residuals(&self) -> Mat<f64> {
        &self.frame.response * self.frame.basis.back.transpose()
    }
}

/// Only a start: zeros stand in the missing cells.
fn sample_covariance(response: MatRef<f64>) -> Mat<f64> {
    let mut covariance = Scale(1.0 / response.nrows() as f64) * (response.transpose() * response);
    covariance
        .diagonal_mut()
        .column_vector_mut()
        .iter_mut()
        .for_each(|variance| *variance *= 1.0 + 1e-10);
    covariance
}
