//! One lane's progress from a start to an optimum.

use super::step::{Step, Trust};
use super::{Markers, Search, Stepping, Verdict};
use crate::lanes::{Simd, read_lane};
use crate::rows::RowMarkers;

/// The longest step, in a basis where F + E is about the identity.
const WIDEST: f64 = 0.7;
const MOST_LIFTS: usize = 3;
/// Beyond these, the marker's own term of the Hessian saves more steps than it costs.
const USUAL_EVALUATIONS: usize = 6;

#[derive(Clone, Copy)]
pub struct Limits {
    /// Of g' H⁻¹ g. An error in the statistic is about its root times 0.1.
    decrement: f64,
    /// Below this decrement, the rate of the last step is trusted to hold for the next.
    foreseeable: f64,
    /// A rise in −2 log L that is put down to rounding.
    pub slack: f64,
    evaluations: usize,
}

impl Limits {
    pub fn new(search: &Search) -> Self {
        let (design, quick) = (search.frame.design, search.stepping == Stepping::Quick);
        let exact = Self {
            decrement: 1e-10,
            foreseeable: 0.0,
            slack: 1e-11 * design.degrees_of_freedom() * design.traits as f64,
            // A careful step costs two evaluations for each entry, so patience with quick ones pays.
            evaluations: if quick { search.factors.len().max(30) } else { 150 },
        };
        match search.markers {
            // An expansion's value is rougher than its gradient, and a slow fit is better refitted.
            Markers::OnRows(RowMarkers { expansion: Some(_), .. }) => {
                Self { decrement: 1e-9, slack: 1e-2, evaluations: 10, ..exact }
            }
            Markers::Summed(_) if !search.with_information => Self { foreseeable: 1e-7, ..exact },
            _ => exact,
        }
    }
}

pub enum Progress {
    Going,
    /// The step just taken reaches the optimum, so only the fixed effects are wanted there.
    Arriving,
    Ended(Verdict),
}

#[derive(Clone)]
pub struct Course {
    pub marker: usize,
    /// The last accepted point, its value, and the step from it that is being tried.
    pub point: Vec<f64>,
    pub deviance: f64,
    pub step: Vec<f64>,
    pub radius: f64,
    pub evaluations: usize,
    /// Of that step, if it is an undamped one.
    decrement: Option<f64>,
    lifts: usize,
}

impl Course {
    pub fn new(marker: usize, start: &[f64]) -> Self {
        Self {
            marker,
            point: start.to_vec(),
            deviance: f64::INFINITY,
            step: vec![0.0; start.len()],
            radius: WIDEST,
            evaluations: 0,
            decrement: None,
            lifts: 0,
        }
    }

    pub fn is_slow(&self) -> bool {
        self.evaluations > USUAL_EVALUATIONS
    }

    /// Moves to the trial point if it is no worse, and otherwise shortens the step.
    pub fn judge(&mut self, deviance: f64, slack: f64) -> bool {
        self.evaluations += 1;
        let accepted = deviance <= self.deviance + slack;
        if accepted {
            self.point.iter_mut().zip(&self.step).for_each(|(point, step)| *point -= step);
            self.deviance = deviance;
        } else {
            self.step.iter_mut().for_each(|step| *step *= 0.4);
            self.radius = self.step.iter().map(|step| step * step).sum::<f64>().sqrt().max(1e-6);
            self.decrement = None;
        }
        accepted
    }

    /// Takes up the next step, or ends the search.
    pub fn advance<S: Simd>(
        &mut self,
        search: &Search,
        step: &Step<S>,
        lane: usize,
        trust: Trust,
        limits: Limits,
    ) -> Progress {
        let (accepted, undamped) = (trust.radius > 0.0, trust.damping == 0.0);
        let decrement = step.decrement.get(lane);
        if accepted && undamped && decrement < limits.decrement {
            return Progress::Ended(Verdict::Converged);
        }
        // Only an accepted point is worth reporting, so a line search may run a little over.
        if self.evaluations >= limits.evaluations + if accepted { 0 } else { 20 } {
            return Progress::Ended(Verdict::NotConverged);
        }
        if !accepted {
            return Progress::Going;
        }
        read_lane(&step.direction, lane, &mut self.step);
        self.radius = (2.0 * self.radius.max(step.length(lane))).min(WIDEST);
        if !undamped && decrement < 1e-6 && self.lifts < MOST_LIFTS {
            search.factors.lift(&mut self.point);
            (self.deviance, self.lifts) = (f64::INFINITY, self.lifts + 1);
        }
        let last = std::mem::replace(&mut self.decrement, undamped.then_some(decrement));
        let next = last.map_or(f64::INFINITY, |last| decrement * decrement / last);
        if undamped && decrement < limits.foreseeable && next < limits.decrement {
            Progress::Arriving
        } else {
            Progress::Going
        }
    }
}
