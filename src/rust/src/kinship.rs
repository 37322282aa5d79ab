//! The genomic relationship matrix.

use extendr_api::prelude::*;

use crate::convert::doubles;
use crate::failure::reply;
use crate::geno::View;
use crate::job::Job;

#[extendr]
fn rs_kinship_parts(view: View, min_maf: f64, job: Job) -> List {
    reply(|| {
        let genotypes = view.genotypes()?;
        let samples = genotypes.samples();
        let (cross, scale) = doubles(samples * samples, |cross| {
            job.run(|monitor| {
                genotypes::kinship::cross_product(&genotypes, min_maf, cross, monitor)
            })
        })?;
        Ok(list!(cross = cross, scale = scale))
    })
}

extendr_module! {
    mod kinship;
    fn rs_kinship_parts;
}
