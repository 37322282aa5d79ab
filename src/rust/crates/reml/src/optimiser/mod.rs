//! Step 5: the search for F and E, over all positive semi-definite matrices.

mod factors;
mod hessian_correction;
mod iterate;
mod newton;
mod objective;
mod secant;
mod step;
#[cfg(test)]
mod tests;

pub use factors::Factors;
pub use hessian_correction::HessianCorrection;
use monitor::{Cancelled, Monitor};
pub use newton::LEAST_INDEPENDENCE;
pub use objective::MANY_GAPS;
use pulp::Arch;

use crate::frame::Frame;
use crate::lanes::{AnyWidth, Lanes, Simd};
use crate::likelihood::{FixedEffects, MarkerSums, Summed};
use crate::rows::{OnRows, RowMarkers};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Termination {
    Converged,
    NotConverged,
    Collinear,
}

/// Where a search ended, in the frame's basis.
#[derive(Debug, Clone)]
pub struct Solution {
    pub termination: Termination,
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
        let failed = |solution: &Self| solution.termination != Termination::Converged;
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
    Summed(&'a MarkerSums<'a>),
    OnRows(RowMarkers<'a>),
}

/// How F and E move.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Algorithm {
    /// They stay at the start.
    Held,
    /// With a [`Curvature`](crate::likelihood::Curvature). That fails where a column of the design
    /// takes up the one row that decides a variance, such as the contrast of two clones.
    ApproximateHessian,
    /// With the exact Hessian, from differences of the gradient.
    NumericalHessian,
}

/// Fits each of the `chosen` markers from each start.
pub struct Search<'a> {
    pub frame: &'a Frame<'a>,
    pub factors: &'a Factors,
    pub markers: Markers<'a>,
    pub chosen: &'a [usize],
    pub starts: &'a [Vec<f64>],
    pub algorithm: Algorithm,
    pub correction: Option<&'a HessianCorrection>,
    pub with_information: bool,
    /// Whether a fit may end once it is within about 0.01 of the least −2 log L.
    pub rough: bool,
    pub monitor: &'a Monitor,
}

pub type Report<'a> = &'a mut dyn FnMut(usize, &Solution);

impl Search<'_> {
    /// Reports each marker once for each start, in no fixed order.
    pub fn run(&self, report: Report) -> Result<(), Cancelled> {
        struct Minimise<'a, 'b>(&'a Search<'a>, Report<'b>);
        impl InLanes for Minimise<'_, '_> {
            type Output = Result<(), Cancelled>;

            fn run<S: Simd>(self, fixed: &mut dyn FixedEffects<S>, zero: Lanes<S>) -> Self::Output {
                newton::minimise(self.0, fixed, zero, self.1)
            }
        }
        self.markers.dispatch(self.frame, self.rough, Minimise(self, report))
    }
}

/// Work on the likelihoods of some markers, in lanes of any width.
trait InLanes {
    type Output;

    fn run<S: Simd>(self, fixed: &mut dyn FixedEffects<S>, zero: Lanes<S>) -> Self::Output;
}

impl Markers<'_> {
    fn dispatch<W: InLanes>(self, frame: &Frame, rough: bool, work: W) -> W::Output {
        struct Dispatched<'a, W>(Markers<'a>, &'a Frame<'a>, bool, W);
        impl<W: InLanes> AnyWidth for Dispatched<'_, W> {
            type Output = W::Output;

            fn run<S: Simd>(self, zero: Lanes<S>) -> W::Output {
                let Self(markers, frame, rough, work) = self;
                match markers {
                    Markers::Summed(sums) => work.run(&mut Summed::new(frame, sums, zero), zero),
                    Markers::OnRows(rows) => {
                        work.run(&mut OnRows::new(frame, rows, Lanes::<S>::COUNT, rough), zero)
                    }
                }
            }
        }
        let arch = match self {
            // Exact fits on the rows share no work, so they gain nothing from lanes.
            Self::OnRows(RowMarkers { expansion: None, .. }) => Arch::Scalar,
            _ => frame.design.arch,
        };
        Dispatched(self, frame, rough, work).run_on(arch)
    }
}
