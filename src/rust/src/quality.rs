//! Quality control of genotypes.

use extendr_api::prelude::*;
use genotypes::stats;

use crate::failure::reply;
use crate::geno::{View, with_na};
use crate::job::Job;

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

extendr_module! {
    mod quality;
    fn rs_marker_stats;
    fn rs_sample_stats;
}
