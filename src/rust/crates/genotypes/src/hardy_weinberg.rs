//! The Hardy-Weinberg test of a diploid marker.

/// The exact test of Wigginton, Cutler and Abecasis (2005): given the allele counts, the
/// probability of a number of heterozygotes that is no likelier than the one seen.
pub fn exact_test(classes: [usize; 3]) -> f64 {
    if classes == [0; 3] {
        return f64::NAN;
    }
    // Probabilities are relative to that of the counts seen.
    let (mut tail, mut total) = (1.0, 1.0);
    for step in [-1.0, 1.0] {
        let [mut first, mut mixed, mut second] = classes.map(|count| count as f64);
        let mut relative: f64 = 1.0;
        while relative > 1e-18 && relative.is_finite() {
            relative *= if step > 0.0 {
                4.0 * first * second / ((mixed + 1.0) * (mixed + 2.0))
            } else {
                mixed * (mixed - 1.0) / (4.0 * (first + 1.0) * (second + 1.0))
            };
            (first, mixed, second) = (first - step, mixed + 2.0 * step, second - step);
            total += relative;
            tail += if relative <= 1.0 + 1e-10 { relative } else { 0.0 };
        }
    }
    tail / total
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use statrs::function::factorial::ln_factorial;

    use super::*;
    use crate::testing::config;

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn the_exact_test_equals_a_full_enumeration(classes in [0..60u64, 1..60u64, 0..60u64]) {
            let alleles = [2 * classes[0] + classes[1], 2 * classes[2] + classes[1]];
            let weight = |mixed: u64| {
                let homozygous: f64 = alleles.iter().map(|count| ln_factorial((count - mixed) / 2)).sum();
                (mixed as f64 * 2f64.ln() - ln_factorial(mixed) - homozygous).exp()
            };
            let all = || (classes[1] % 2..=alleles[0].min(alleles[1])).step_by(2).map(weight);
            let tail: f64 = all().filter(|&other| other <= weight(classes[1]) * (1.0 + 1e-9)).sum();
            let p = exact_test(classes.map(|count| count as usize));
            prop_assert!((p * all().sum::<f64>() / tail - 1.0).abs() < 1e-9);
        }
    }

    #[test]
    fn a_large_panel_of_inbreds_underflows_to_zero() {
        assert_eq!(exact_test([5000, 0, 5000]), 0.0);
    }
}
