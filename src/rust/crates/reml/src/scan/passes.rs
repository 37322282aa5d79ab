//! A quick pass over all markers, and a costlier one over those that it leaves in doubt. Each
//! function reports the best solution of each chosen marker, once.

use crate::Result;
use crate::covariances::Covariances;
use crate::optimiser::{Markers, Report, Search, Solution, Stepping, Verdict};
use crate::rows::RowMarkers;

/// Searches again with the exact Hessian where one stalled above the peaks that were reached.
pub fn search_sums(search: &Search, count: usize, report: Report) -> Result<()> {
    let mut best: Vec<Option<Solution>> = vec![None; count];
    let mut stalled = vec![f64::INFINITY; count];
    search.run(&mut |marker, solution| {
        if solution.verdict == Verdict::NotConverged {
            stalled[marker] = stalled[marker].min(solution.deviance);
        } else if search.starts.len() == 1 {
            report(marker, solution);
        } else {
            keep_best(&mut best[marker], solution);
        }
    })?;
    let promising = |&marker: &usize| {
        stalled[marker] < best[marker].as_ref().map_or(f64::INFINITY, |best| best.deviance - 1e-6)
    };
    let again: Vec<usize> = (0..count).filter(promising).collect();
    if !again.is_empty() {
        Search { chosen: &again, stepping: Stepping::Careful, ..*search }
            .run(&mut |marker, solution| keep_best(&mut best[marker], solution))?;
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
        let reached = Covariances::unpack(&solution.covariances, frame.design.traits);
        Search {
            markers: Markers::OnRows(RowMarkers { expansion: None, ..rows }),
            chosen: &[marker],
            starts: &[search.factors.exact(&reached)],
            ..*search
        }
        .run(report)?;
    }
    Ok(())
}

fn keep_best(best: &mut Option<Solution>, solution: &Solution) {
    if best.as_ref().is_none_or(|best| solution.beats(best)) {
        *best = Some(solution.clone());
    }
}
