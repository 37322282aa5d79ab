//! Principal components and the effective number of tests.

use extendr_api::prelude::*;
use genotypes::spectrum::{self, Columns};

use crate::failure::reply;
use crate::geno::View;
use crate::job::Job;
use crate::ld::consecutive;

#[extendr]
fn rs_principal_components(view: View, count: usize, standardise: bool, job: Job) -> List {
    reply(|| {
        let genotypes = view.genotypes()?;
        let columns = if standardise { Columns::Standardised } else { Columns::Centred };
        let (pairs, trace) =
            job.run(|monitor| spectrum::principal_components(&genotypes, count, columns, monitor))?;
        let vectors: Vec<f64> =
            pairs.vectors.col_iter().flat_map(|column| column.iter().copied()).collect();
        Ok(list!(values = pairs.values, vectors = vectors, trace = trace))
    })
}

// The view's markers come in groups of `sizes`.
#[extendr]
fn rs_effective_tests(view: View, sizes: &[i32], share: f64, job: Job) -> List {
    reply(|| {
        let (genotypes, groups) = (view.genotypes()?, consecutive(sizes));
        let counts =
            job.run(|monitor| spectrum::effective_tests(&genotypes, &groups, share, monitor))?;
        Ok(counts.into_iter().map(|count| count as i32).collect::<Vec<_>>())
    })
}

extendr_module! {
    mod spectrum;
    fn rs_principal_components;
    fn rs_effective_tests;
}
