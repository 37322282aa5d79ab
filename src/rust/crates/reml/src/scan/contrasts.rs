//! Splits a marker's joint test into an effect common to the traits, and differences from it.

use faer::{ColRef, Mat};

use super::{Field, Layout};
use crate::calibration::Spread;
use crate::symmetric::{invert, unpack};

#[derive(Debug, Clone, Copy)]
pub struct Test {
    pub statistic: f64,
    pub df: usize,
    pub p_value: f64,
}

/// The common and the specific test. A common effect is one of the same size in units of `scales`.
pub fn contrasts(layout: &Layout, record: &[f64], scales: &[f64]) -> Option<[Test; 2]> {
    let (traits, size) = (scales.len(), record[layout.at(Field::Df)] as usize);
    let terms = size / traits;
    let effects = ColRef::from_slice(&record[layout.range(Field::Estimate)][..size]);
    let (precision, _) = invert(unpack(&record[layout.range(Field::EffectCov)], size).as_ref())
        .filter(|_| size > 0)?;
    let alike = Mat::from_fn(size, terms, |effect, term| {
        if effect / traits == term { scales[effect % traits] } else { 0.0 }
    });
    let weighted = alike.transpose() * precision;
    let score = &weighted * effects;
    let common = score.transpose() * invert((weighted * alike).as_ref())?.0 * &score;
    let specific = (record[layout.at(Field::Statistic)] - common).max(0.0);

    let (wishart, inflation) =
        (record[layout.at(Field::WishartDf)], record[layout.at(Field::Inflation)]);
    // The weights of the common effect are estimated too, which costs it d − 1 degrees of freedom.
    let differences = (traits - 1) as f64;
    let left = (wishart - differences).max(1.0);
    let common_p = Spread::wishart(left, 1, terms)
        .p_value(common * left / (wishart + differences) / inflation, terms);
    let specific_p =
        Spread::wishart(wishart, traits - 1, terms).p_value(specific / inflation, size - terms);
    Some([
        Test { statistic: common, df: terms, p_value: common_p },
        Test { statistic: specific, df: size - terms, p_value: specific_p },
    ])
}
