//! The distribution of a Wald statistic whose covariance is estimated.

use statrs::function::beta::checked_beta_reg;
use statrs::function::gamma::checked_gamma_ur;

pub fn chi_square_tail(statistic: f64, dimension: usize) -> f64 {
    if statistic <= 0.0 {
        return 1.0;
    }
    checked_gamma_ur(dimension as f64 / 2.0, statistic / 2.0).unwrap_or(f64::NAN)
}

fn f_tail(statistic: f64, numerator: f64, denominator: f64) -> f64 {
    let at = denominator / (denominator + numerator * statistic.max(0.0));
    checked_beta_reg(denominator / 2.0, numerator / 2.0, at).unwrap_or(f64::NAN)
}

/// How much the estimate of the effects' covariance Φ varies: Kenward and Roger's A₁ and A₂.
#[derive(Debug, Clone, Copy)]
pub struct Spread {
    /// The variance of tr(Φ⁻¹ Φ̂).
    pub of_trace: f64,
    /// The sum of the variances of the entries of Φ̂, once whitened.
    pub of_entries: f64,
}

impl Spread {
    /// For a Wishart estimate of the covariance of `traits`, shared by `terms` of a marker.
    pub fn wishart(degrees_of_freedom: f64, traits: usize, terms: usize) -> Self {
        let (traits, terms) = (traits as f64, terms as f64);
        Self {
            of_trace: 2.0 * terms * terms * traits / degrees_of_freedom,
            of_entries: terms * traits * (traits + 1.0) / degrees_of_freedom,
        }
    }

    /// The degrees of freedom of the Wishart estimate that is as noisy.
    pub fn wishart_df(self, traits: usize, terms: usize) -> f64 {
        Self::wishart(1.0, traits, terms).of_entries / self.of_entries
    }

    /// The tail of the scaled F distribution that has the statistic's first two moments. It is
    /// exact for ordinary regression and for Hotelling's T².
    pub fn p_value(self, statistic: f64, dimension: usize) -> f64 {
        let (a1, a2, l) = (self.of_trace, self.of_entries, dimension as f64);
        let b = (a1 + 6.0 * a2) / (2.0 * l);
        let g = ((l + 1.0) * a1 - (l + 4.0) * a2) / ((l + 2.0) * a2);
        let [c1, c2, c3] = [g, l - g, l + 2.0 - g].map(|c| c * b / (3.0 * l + 2.0 * (1.0 - g)));
        let mean = 1.0 / (1.0 - a2 / l);
        let variance = 2.0 / l * (1.0 + c1) / ((1.0 - c2).powi(2) * (1.0 - c3));
        let denominator = 4.0 + (l + 2.0) / (l * variance / (2.0 * mean * mean) - 1.0);
        if mean > 0.0 && c3 < 1.0 && denominator > 4.0 {
            return f_tail(
                denominator / (mean * (denominator - 2.0)) * statistic / l,
                l,
                denominator,
            );
        }
        // With so little information the statistic has no variance to match.
        let wishart = self.wishart_df(dimension, 1).max(l);
        f_tail((wishart - l + 1.0) / wishart * statistic / l, l, wishart - l + 1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wishart_estimate_gives_hotellings_distribution() {
        for (df, traits) in [(3.0, 1), (12.0, 1), (30.0, 2), (80.0, 5), (7.0, 5), (400.0, 20)] {
            let dimension = traits as f64;
            let denominator = df - dimension + 1.0;
            let expected = f_tail(30.0 * denominator / (df * dimension), dimension, denominator);
            let found = Spread::wishart(df, traits, 1).p_value(30.0, traits);
            assert!((found / expected - 1.0).abs() < 1e-9, "{df} {traits}: {found} {expected}");
        }
    }

    #[test]
    fn two_terms_of_one_trait_give_the_regression_f() {
        let found = Spread::wishart(25.0, 1, 2).p_value(9.0, 2);
        // With two degrees of freedom the tail is (1 + W / ν)^(−ν / 2).
        assert!((found / (1.0f64 + 9.0 / 25.0).powf(-12.5) - 1.0).abs() < 1e-9);
    }
}
