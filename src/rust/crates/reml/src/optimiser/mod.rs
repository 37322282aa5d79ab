//! Step 5: the search for F and E, over all positive semi-definite matrices.

mod factors;
mod newton;
mod objective;
mod step;

pub use factors::Factors;
use monitor::{Cancelled, Monitor};
pub use newton::LEAST_INDEPENDENCE;
use pulp::{Simd, WithSimd};

use crate::frame::Frame;
use crate::lanes::Lanes;
use crate::likelihood::{MarkerSums, Summed};
use crate::rows::{OnRows, RowMarkers};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Converged,
    NotConverged,
    Collinear,
}

/// Where a search ended, in the frame's basis.
#[derive(Debug, Clone)]
pub struct Solution {
    pub verdict: Verdict,
    pub deviance: f64,
    /// F and E, packed.
    pub covariances: Vec<f64>,
    pub singular: bool,
    pub effects: Vec<f64>,
    pub effect_covariance: Vec<f64>,
    /// Twice the average information, by rows. Empty unless it was asked for.
    pub information: Vec<f64>,
    pub evaluations: usize,
}

impl Solution {
    /// A converged fit beats any other, and then the higher likelihood wins.
    pub fn beats(&self, other: &Self) -> bool {
        let failed = |solution: &Self| solution.verdict != Verdict::Converged;
        let margin = if failed(self) == failed(other) {
            1e-6
        } else if failed(self) {
            1e-3
        } else {
            -1e-3
        };
        self.deviance + margin < other.deviance || other.deviance.is_nan()
    }
}

/// The markers of a search, in the form that the design's fixed effects take.
#[derive(Clone, Copy)]
pub enum Markers<'a> {
    Summed(&'a MarkerSums),
    OnRows(RowMarkers<'a>),
}

/// How F and E move.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stepping {
    /// They stay at the start.
    Held,
    /// With [`Curvature::Observed`](crate::likelihood::Curvature). That fails where a fixed effect
    /// takes up the one row that decides a variance, such as the contrast of two clones.
    Quick,
    /// With the exact Hessian, from differences of the gradient.
    Careful,
}

/// Fits each of the `chosen` markers from each start.
pub struct Search<'a> {
    pub frame: &'a Frame<'a>,
    pub factors: &'a Factors,
    pub markers: Markers<'a>,
    pub chosen: &'a [usize],
    pub starts: &'a [Vec<f64>],
    pub stepping: Stepping,
    pub with_information: bool,
    pub monitor: &'a Monitor,
}

type Report<'a> = &'a mut dyn FnMut(usize, &Solution);

impl Search<'_> {
    /// Reports each marker once for each start, in no fixed order.
    pub fn run(&self, report: Report) -> Result<(), Cancelled> {
        struct Dispatched<'a, 'b>(&'a Search<'a>, Report<'b>);
        impl WithSimd for Dispatched<'_, '_> {
            type Output = Result<(), Cancelled>;

            fn with_simd<S: Simd>(self, simd: S) -> Self::Output {
                self.0.run_in_lanes(Lanes::zero(simd), self.1)
            }
        }
        match self.markers {
            // Exact fits on the rows share no work, so they gain nothing from lanes.
            Markers::OnRows(RowMarkers { expansion: None, .. }) => {
                self.run_in_lanes(Lanes::zero(pulp::Scalar), report)
            }
            _ => self.frame.design.arch.dispatch(Dispatched(self, report)),
        }
    }

    fn run_in_lanes<S: Simd>(&self, zero: Lanes<S>, report: Report) -> Result<(), Cancelled> {
        match self.markers {
            Markers::Summed(markers) => {
                newton::minimise(self, &mut Summed::new(self.frame, markers, zero), zero, report)
            }
            Markers::OnRows(markers) => newton::minimise(
                self,
                &mut OnRows::new(self.frame, markers, Lanes::<S>::COUNT),
                zero,
                report,
            ),
        }
    }
}
