//! Quality control of genotypes.

use std::path::Path;

use extendr_api::prelude::*;
use genotypes::impute::{Method, impute};
use genotypes::{Sink, duplicates, stats};

use crate::convert::indices;
use crate::failure::reply;
use crate::geno::{View, store_of};
use crate::job::Job;
use crate::na::with_na;

#[extendr]
fn rs_marker_stats(view: View, test: bool, job: Job) -> List {
    reply(|| {
        let genotypes = view.genotypes()?;
        let stats = job.run(|monitor| stats::marker_stats(&genotypes, test, monitor))?;
        Ok(list!(
            af = with_na(stats.iter().map(|marker| marker.frequency)),
            missing = with_na(stats.iter().map(|marker| marker.missing)),
            heterozygosity = with_na(stats.iter().map(|marker| marker.heterozygosity)),
            hwe = with_na(stats.iter().map(|marker| marker.hardy_weinberg))
        ))
    })
}

#[extendr]
fn rs_sample_stats(view: View, job: Job) -> List {
    reply(|| {
        let genotypes = view.genotypes()?;
        let counts = job.run(|monitor| stats::sample_counts(&genotypes, monitor))?;
        let markers = genotypes.markers();
        let share = |part: usize, whole: usize| part as f64 / whole as f64;
        Ok(list!(
            missing = with_na(counts.iter().map(|n| share(markers - n.present, markers))),
            heterozygosity = with_na(counts.iter().map(|n| share(n.heterozygous, n.whole)))
        ))
    })
}

#[extendr]
fn rs_similar_pairs(view: View, limit: f64, labels: Robj, job: Job) -> List {
    reply(|| {
        let (genotypes, labels) = (view.genotypes()?, indices(&labels)?);
        let found =
            job.run(|monitor| duplicates::similar_pairs(&genotypes, limit, &labels, monitor))?;
        let pairs = || found.iter().flatten();
        let later = found.iter().zip(1..).flat_map(|(pairs, sample)| vec![sample; pairs.len()]);
        Ok(list!(
            first = pairs().map(|pair| pair.other as i32 + 1).collect::<Vec<_>>(),
            second = later.collect::<Vec<i32>>(),
            compared = pairs().map(|pair| pair.compared as i32).collect::<Vec<_>>(),
            mismatches = pairs().map(|pair| pair.mismatches as i32).collect::<Vec<_>>()
        ))
    })
}

// No neighbours means the mean.
#[extendr]
fn rs_impute(
    view: View,
    neighbours: usize,
    predictors: usize,
    whole: bool,
    target: Option<String>,
    job: Job,
) -> List {
    reply(|| {
        let genotypes = view.genotypes()?;
        let method =
            if neighbours == 0 { Method::Mean } else { Method::Nearest { neighbours, predictors } };
        let stored = job.run(|monitor| {
            let mut sink = Sink::new(genotypes.samples(), target.as_deref().map(Path::new))?;
            impute(&genotypes, method, whole, &mut sink, monitor)?;
            sink.finish(genotypes.ploidy())
        })?;
        store_of(stored, &job)
    })
}

extendr_module! {
    mod quality;
    fn rs_similar_pairs;
    fn rs_impute;
    fn rs_marker_stats;
    fn rs_sample_stats;
}
