//! A quick pass over all markers, and a costlier one over those that it leaves in doubt. Each
//! function reports the best solution of each chosen marker, once.

use std::collections::BTreeMap;

use crate::Result;
use crate::covariances::Covariances;
use crate::optimiser::{Markers, Report, Search, Solution, Stepping, Verdict};
use crate::rows::RowMarkers;

/// Goes on with the exact Hessian where a search stalled above the peaks that were reached.
pub fn search_sums(search: &Search, count: usize, report: Report) -> Result<()> {
    let mut best: Vec<Option<Solution>> = vec![None; count];
    let mut stalled: BTreeMap<usize, Vec<Solution>> = BTreeMap::new();
    search.run(&mut |marker, solution| {
        if solution.verdict == Verdict::NotConverged {
            stalled.entry(marker).or_default().push(solution.clone());
        } else if search.starts.len() == 1 {
            report(marker, solution);
        } else {
            keep_best(&mut best[marker], solution);
        }
    })?;
    for (marker, stalls) in stalled {
        let to_beat = best[marker].as_ref().map_or(f64::INFINITY, |best| best.deviance - 1e-6);
        let promising = stalls.iter().filter(|stall| stall.deviance < to_beat);
        let starts: Vec<_> = promising.map(|stall| where_it_ended(search, stall)).collect();
        if starts.is_empty() {
            continue;
        }
        Search { chosen: &[marker], starts: &starts, stepping: Stepping::Careful, ..*search }
            .run(&mut |_, solution| keep_best(&mut best[marker], solution))?;
    }
    for (marker, solution) in best.iter().enumerate() {
        solution.iter().for_each(|solution| report(marker, solution));
    }
    Ok(())
}

/// Goes on without the expansion where a marker has left its reach.
pub fn search_rows(search: &Search, rows: RowMarkers, report: Report) -> Result<()> {
    let frame = search.frame;
    let mut best: Vec<Option<Solution>> = vec![None; rows.rotated.ncols() / rows.terms];
    search.run(&mut |marker, solution| keep_best(&mut best[marker], solution))?;
    for (marker, solution) in best.iter().enumerate() {
        let Some(solution) = solution else { continue };
        let near = rows.expansion.is_some_and(|near| near.reaches(frame, &solution.covariances));
        if near && solution.verdict == Verdict::Converged || !solution.deviance.is_finite() {
            report(marker, solution);
            continue;
        }
        Search {
            markers: Markers::OnRows(RowMarkers { expansion: None, ..rows }),
            chosen: &[marker],
            starts: &[where_it_ended(search, solution)],
            ..*search
        }
        .run(report)?;
    }
    Ok(())
}

fn where_it_ended(search: &Search, solution: &Solution) -> Vec<f64> {
    search.factors.exact(&Covariances::unpack(&solution.covariances, search.frame.design.traits))
}

fn keep_best(best: &mut Option<Solution>, solution: &Solution) {
    if best.as_ref().is_none_or(|best| solution.beats(best)) {
        *best = Some(solution.clone());
    }
}
