//! The admixture model.

use extendr_api::prelude::*;
use faer::Mat;
use genotypes::ancestry::{Data, Holdout, Model};

use crate::convert::{element, indices};
use crate::failure::{Outcome, reply};
use crate::geno::View;
use crate::job::Job;

fn single_precision(matrix: &Robj) -> Outcome<Mat<f32>> {
    let (cells, rows): (&[f64], _) = (matrix.try_into()?, matrix.nrows());
    Ok(Mat::from_fn(rows, matrix.ncols(), |row, column| cells[column * rows + row] as f32))
}

fn double_precision(matrix: &Mat<f32>) -> RMatrix<f64> {
    RMatrix::new_matrix(matrix.nrows(), matrix.ncols(), |row, column| matrix[(row, column)].into())
}

fn holdout(list: &List) -> Outcome<Holdout> {
    let pattern = element(list, "pattern");
    let pattern: &[Rbool] = (&pattern).try_into()?;
    Ok(Holdout {
        pattern: pattern.iter().map(Rbool::is_true).collect(),
        offsets: indices(&element(list, "offsets"))?,
    })
}

// `start` has `proportions`, and perhaps `frequencies`. `masked` is empty to fit all the calls.
#[extendr]
fn rs_ancestry(view: View, start: List, masked: List, tolerance: f64, job: Job) -> List {
    reply(|| {
        let holdout = (!masked.is_empty()).then(|| holdout(&masked)).transpose()?;
        let data = Data { genotypes: view.genotypes()?, holdout };
        let shares = single_precision(&element(&start, "proportions"))?;
        let frequencies = element(&start, "frequencies");
        let frequencies =
            (!frequencies.is_null()).then(|| single_precision(&frequencies)).transpose()?;
        let (model, rounds, assessment) = job.run(|monitor| {
            let mut model = match frequencies {
                Some(frequencies) => Model { shares, frequencies },
                None => Model::from_shares(shares, &data, monitor)?,
            };
            let rounds = model.fit(&data, tolerance, monitor)?;
            data.assess(&model, monitor).map(|assessment| (model, rounds, assessment))
        })?;
        Ok(list!(
            proportions = double_precision(&model.shares),
            frequencies = double_precision(&model.frequencies),
            rounds = rounds.map(|rounds| rounds as i32),
            loglik = assessment.log_likelihood,
            deviance = assessment.deviance,
            calls = assessment.calls
        ))
    })
}

extendr_module! {
    mod ancestry;
    fn rs_ancestry;
}
