//! Newton's method with a line search. Each lane follows its own course, and takes the next fit as
//! soon as it is done.

use monitor::Cancelled;

use super::objective::Objective;
use super::step::{Step, Trust};
use super::{Markers, Report, Search, Solution, Stepping, Verdict};
use crate::lanes::{Lanes, Simd, read_lane};
use crate::likelihood::{Curvature, FixedEffects};
use crate::rows::RowMarkers;

/// The longest step, in a basis where F + E is about the identity.
const WIDEST: f64 = 0.7;
/// A marker is collinear when the other fixed effects leave less than this share of it.
pub const LEAST_INDEPENDENCE: f64 = 1e-5;
const MOST_LIFTS: usize = 3;
/// Beyond these, the marker's own term of the Hessian saves more steps than it costs.
const USUAL_EVALUATIONS: usize = 6;

#[derive(Clone, Copy)]
struct Limits {
    /// Of g' H⁻¹ g. An error in the statistic is about its root times 0.1.
    decrement: f64,
    /// A rise in −2 log L that is put down to rounding.
    slack: f64,
    evaluations: usize,
}

/// One lane's progress.
#[derive(Clone)]
struct Course {
    marker: Option<usize>,
    /// The last accepted point, its value, and the step from it that is being tried.
    point: Vec<f64>,
    deviance: f64,
    step: Vec<f64>,
    radius: f64,
    evaluations: usize,
    lifts: usize,
}

pub fn minimise<S: Simd>(
    search: &Search,
    fixed: &mut dyn FixedEffects<S>,
    zero: Lanes<S>,
    report: Report,
) -> Result<(), Cancelled> {
    let (design, size) = (search.frame.design, search.factors.len());
    let limits = match search.markers {
        // An expansion's value is rougher than its gradient, and a slow fit is better refitted.
        Markers::OnRows(RowMarkers { expansion: Some(_), .. }) => {
            Limits { decrement: 1e-9, slack: 1e-2, evaluations: 10 }
        }
        _ => Limits {
            decrement: 1e-10,
            slack: 1e-11 * design.degrees_of_freedom() * design.traits as f64,
            // A careful step costs two evaluations for each entry, so patience with quick ones pays.
            evaluations: if search.stepping == Stepping::Quick { size.max(30) } else { 150 },
        },
    };
    let mut objective = Objective::new(search.frame, search.factors, fixed.marker_terms(), zero);
    let mut step = Step::new(size, design.degrees_of_freedom(), zero);
    let mut solution = blank_solution(&objective, search.with_information);
    let mut trial = vec![zero; size];
    let mut trusts = vec![Trust::default(); Lanes::<S>::COUNT];
    let mut courses = vec![Course::idle(size); Lanes::<S>::COUNT];
    let mut waiting = search
        .chosen
        .iter()
        .flat_map(|&marker| search.starts.iter().map(move |start| (marker, start)));

    loop {
        for (lane, course) in courses.iter_mut().enumerate() {
            if course.marker.is_none()
                && let Some((marker, start)) = waiting.next()
            {
                fixed.load(lane, marker);
                course.begin(marker, start);
                trusts[lane] = Trust::default();
            }
            for (cell, (point, step)) in trial.iter_mut().zip(course.point.iter().zip(&course.step))
            {
                cell.set(lane, point - step);
            }
        }
        if courses.iter().all(|course| course.marker.is_none()) {
            return Ok(());
        }
        search.monitor.check()?;

        if search.stepping == Stepping::Careful {
            objective.difference_hessian(&mut trial, fixed);
        }
        objective.evaluate(&trial, fixed);
        for (lane, (course, trust)) in courses.iter_mut().zip(&mut trusts).enumerate() {
            let accepted =
                course.marker.is_some() && course.judge(objective.deviance.get(lane), limits.slack);
            trust.radius = if accepted { course.radius } else { 0.0 };
        }
        if search.stepping == Stepping::Quick {
            let mut refined = None;
            for lane in (0..courses.len()).filter(|&lane| courses[lane].is_slow()) {
                refined.get_or_insert(zero).set(lane, 1.0);
            }
            objective.update_hessian(&trial, search.shortfall, refined, fixed);
        }
        if search.stepping != Stepping::Held {
            step.find(&objective.gradient, &objective.hessian, &mut trusts);
        }

        let mut informed = !search.with_information;
        for (lane, course) in courses.iter_mut().enumerate() {
            let Some(marker) = course.marker else { continue };
            let independent = objective.moments.independence.get(lane) >= LEAST_INDEPENDENCE;
            let verdict =
                if course.evaluations == 1 && !(independent && course.deviance.is_finite()) {
                    Some(Verdict::Collinear)
                } else if search.stepping == Stepping::Held {
                    Some(Verdict::Converged)
                } else {
                    course.advance(search, &step, lane, trusts[lane], limits)
                };
            let Some(verdict) = verdict else { continue };
            if !std::mem::replace(&mut informed, true) {
                objective.update_curvature(Curvature::AverageInformation);
            }
            solution.verdict = verdict;
            solution.singular = search.factors.is_singular(&course.point);
            solution.evaluations = course.evaluations;
            read_solution(&objective, lane, &mut solution);
            report(marker, &solution);
            course.marker = None;
        }
    }
}

impl Course {
    fn idle(size: usize) -> Self {
        let (point, step) = (vec![0.0; size], vec![0.0; size]);
        Self {
            marker: None,
            point,
            deviance: f64::INFINITY,
            step,
            radius: WIDEST,
            evaluations: 0,
            lifts: 0,
        }
    }

    fn begin(&mut self, marker: usize, start: &[f64]) {
        self.point.copy_from_slice(start);
        self.step.fill(0.0);
        (self.marker, self.deviance, self.radius) = (Some(marker), f64::INFINITY, WIDEST);
        (self.evaluations, self.lifts) = (0, 0);
    }

    fn is_slow(&self) -> bool {
        self.marker.is_some() && self.evaluations > USUAL_EVALUATIONS
    }

    /// Moves to the trial point if it is no worse, and otherwise shortens the step.
    fn judge(&mut self, deviance: f64, slack: f64) -> bool {
        self.evaluations += 1;
        let accepted = deviance <= self.deviance + slack;
        if accepted {
            self.point.iter_mut().zip(&self.step).for_each(|(point, step)| *point -= step);
            self.deviance = deviance;
        } else {
            self.step.iter_mut().for_each(|step| *step *= 0.4);
            self.radius = self.step.iter().map(|step| step * step).sum::<f64>().sqrt().max(1e-6);
        }
        accepted
    }

    /// Takes up the next step, or ends the search.
    fn advance<S: Simd>(
        &mut self,
        search: &Search,
        step: &Step<S>,
        lane: usize,
        trust: Trust,
        limits: Limits,
    ) -> Option<Verdict> {
        let accepted = trust.radius > 0.0;
        let decrement = step.decrement.get(lane);
        if accepted && trust.damping == 0.0 && decrement < limits.decrement {
            return Some(Verdict::Converged);
        }
        // Only an accepted point is worth reporting, so a line search may run a little over.
        if self.evaluations >= limits.evaluations + if accepted { 0 } else { 20 } {
            return Some(Verdict::NotConverged);
        }
        if accepted {
            read_lane(&step.direction, lane, &mut self.step);
            self.radius = (2.0 * self.radius.max(step.length(lane))).min(WIDEST);
            if trust.damping > 0.0 && decrement < 1e-6 && self.lifts < MOST_LIFTS {
                search.factors.lift(&mut self.point);
                (self.deviance, self.lifts) = (f64::INFINITY, self.lifts + 1);
            }
        }
        None
    }
}

fn blank_solution<S: Simd>(objective: &Objective<S>, with_information: bool) -> Solution {
    let parameters = objective.covariances.len();
    Solution {
        verdict: Verdict::NotConverged,
        deviance: f64::NAN,
        covariances: vec![0.0; parameters],
        singular: false,
        effects: vec![0.0; objective.moments.effects.len()],
        effect_covariance: vec![0.0; objective.moments.effect_covariance.len()],
        information: vec![0.0; if with_information { parameters * parameters } else { 0 }],
        evaluations: 0,
    }
}

fn read_solution<S: Simd>(objective: &Objective<S>, lane: usize, solution: &mut Solution) {
    solution.deviance = objective.deviance.get(lane) - objective.derivatives.penalty.get(lane);
    read_lane(&objective.covariances, lane, &mut solution.covariances);
    read_lane(&objective.moments.effects, lane, &mut solution.effects);
    read_lane(&objective.moments.effect_covariance, lane, &mut solution.effect_covariance);
    read_lane(objective.derivatives.curvature.cells(), lane, &mut solution.information);
}
