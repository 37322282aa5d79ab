//! From a marker's dosages to the columns that a model tests.
//!
//! The polyploid codings have the names and the definitions of GWASpoly (Rosyara et al. 2016).

use crate::{Calls, Dosage, Encoding};

/// Each is defined on whole dosages, and runs in a straight line between neighbouring ones. Its
/// first term never falls with the dosage, so that term's effect has the direction of `alt`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Coding {
    Additive,
    /// At least one copy of `alt`.
    Dominant,
    /// Nothing but `alt`.
    Recessive,
    /// The dosage, and whether it is heterozygous.
    Genotypic,
    /// At least this many copies of `alt`.
    AltDominant(u8),
    /// Fewer than this many copies of `ref`.
    RefDominant(u8),
    /// All heterozygotes lie halfway between the homozygotes.
    DiploAdditive,
    /// All heterozygotes are alike.
    DiploGeneral,
    /// Each dosage has a mean of its own.
    General,
}

impl Coding {
    /// Those that have a meaning at this `ploidy`.
    pub fn all(ploidy: u8) -> impl Iterator<Item = Self> {
        let dominant = |copies| [Self::AltDominant(copies), Self::RefDominant(copies)];
        [Self::Additive, Self::Dominant, Self::Recessive, Self::Genotypic]
            .into_iter()
            .chain((1..=ploidy / 2).flat_map(dominant))
            .chain(
                [Self::DiploAdditive, Self::DiploGeneral].into_iter().filter(move |_| ploidy > 1),
            )
            .chain([Self::General])
    }

    pub fn from_name(name: &str, ploidy: u8) -> Option<Self> {
        Self::all(ploidy).find(|coding| coding.name() == name)
    }

    pub fn name(self) -> String {
        match self {
            Self::Additive => "additive".into(),
            Self::Dominant => "dominant".into(),
            Self::Recessive => "recessive".into(),
            Self::Genotypic => "genotypic".into(),
            Self::AltDominant(copies) => format!("{copies}-dom-alt"),
            Self::RefDominant(copies) => format!("{copies}-dom-ref"),
            Self::DiploAdditive => "diplo-additive".into(),
            Self::DiploGeneral => "diplo-general".into(),
            Self::General => "general".into(),
        }
    }

    /// The most terms that a marker can have.
    pub fn terms(self, ploidy: u8) -> usize {
        match self {
            Self::Genotypic | Self::DiploGeneral => 2,
            Self::General => ploidy.into(),
            _ => 1,
        }
    }

    /// The first term is named after the coding that has it alone.
    pub fn term_names(self, ploidy: u8) -> Vec<String> {
        let name = |term: usize| match (self, term) {
            (Self::Genotypic | Self::General, 1) => Self::Additive.name(),
            (Self::DiploGeneral, 1) => Self::DiploAdditive.name(),
            (_, 1) => self.name(),
            (Self::General, 2) => "quadratic".into(),
            (Self::General, 3) => "cubic".into(),
            (Self::General, 4) => "quartic".into(),
            (Self::General, degree) => format!("degree_{degree}"),
            _ => "dominance".into(),
        };
        (1..=self.terms(ploidy)).map(name).collect()
    }

    fn first_term(self, ploidy: u8) -> Term {
        match self {
            Self::Additive | Self::Genotypic | Self::General => Term::Dosage,
            Self::Dominant => Term::AtLeast(1),
            Self::Recessive => Term::AtLeast(ploidy),
            Self::AltDominant(copies) => Term::AtLeast(copies),
            Self::RefDominant(copies) => Term::AtLeast(ploidy - copies + 1),
            Self::DiploAdditive | Self::DiploGeneral => Term::Diploidised,
        }
    }
}

/// One column, as a function of the dosage.
enum Term {
    Dosage,
    AtLeast(u8),
    /// 0 and 2 for the homozygotes, and 1 for every heterozygote.
    Diploidised,
    Heterozygous,
    /// These values at the whole dosages.
    Curve(Vec<f64>),
}

impl Term {
    #[inline(always)]
    fn at(&self, dosage: f64, ploidy: u8) -> f64 {
        let ploidy = f64::from(ploidy);
        let at_least = |copies: f64| (dosage - copies + 1.0).clamp(0.0, 1.0);
        match self {
            Self::Dosage => dosage,
            &Self::AtLeast(copies) => at_least(copies.into()),
            Self::Diploidised => at_least(1.0) + at_least(ploidy),
            Self::Heterozygous => dosage.min(ploidy - dosage).min(1.0),
            Self::Curve(values) => {
                let below = (dosage as usize).min(values.len() - 2);
                values[below] + (dosage - below as f64) * (values[below + 1] - values[below])
            }
        }
    }

    /// With NaN for a missing call. A loop of its own for each kind lets that run in vector lanes.
    fn decode<T: Dosage>(&self, calls: Calls, ploidy: u8, column: &mut [T]) {
        let missing = T::from_f64(f64::NAN);
        match *self {
            Self::Dosage => calls.decode(column, missing),
            Self::AtLeast(copies) => calls
                .decode_with(column, missing, |dosage| Self::AtLeast(copies).at(dosage, ploidy)),
            Self::Diploidised => {
                calls.decode_with(column, missing, |dosage| Self::Diploidised.at(dosage, ploidy))
            }
            Self::Heterozygous => {
                calls.decode_with(column, missing, |dosage| Self::Heterozygous.at(dosage, ploidy))
            }
            Self::Curve(_) => calls.decode_with(column, missing, |dosage| self.at(dosage, ploidy)),
        }
    }

    /// How many samples have each of the term's values, from the `counts` of the whole dosages.
    fn groups(&self, counts: &[usize]) -> Counts {
        let (mut groups, last) = (NO_COUNTS, counts.len() - 1);
        for (dosage, count) in counts.iter().enumerate() {
            let group = match *self {
                Self::Dosage | Self::Curve(_) => dosage,
                Self::AtLeast(copies) => usize::from(dosage >= copies.into()),
                Self::Diploidised => usize::from(dosage > 0) + usize::from(dosage == last),
                Self::Heterozygous => usize::from(dosage > 0 && dosage < last),
            };
            groups[group] += count;
        }
        groups
    }
}

type Counts = [usize; Encoding::MAX_PLOIDY as usize + 1];
const NO_COUNTS: Counts = [0; Encoding::MAX_PLOIDY as usize + 1];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Untestable {
    Monomorphic,
    Rare,
}

pub struct Coder {
    pub coding: Coding,
    pub ploidy: u8,
    /// How many samples must differ from the commonest class.
    pub min_carriers: usize,
    /// Sets of samples within each of which a marker must vary, beside the set of all.
    pub subsets: Vec<Vec<usize>>,
}

impl Coder {
    /// The most terms that a marker can have.
    pub fn terms(&self) -> usize {
        self.coding.terms(self.ploidy)
    }

    /// The terms of a marker. Those that too few samples would decide are left out.
    pub fn code<'a>(&self, calls: Calls<'a>) -> Result<Coded<'a>, Untestable> {
        let (first, all) = (self.coding.first_term(self.ploidy), class_counts(calls));
        let value = |sample: usize| first.at(calls.dosage(sample), self.ploidy) as f32;
        let called = |sample: &usize| !calls.dosage(*sample).is_nan();
        let counts = &all[..=usize::from(self.ploidy)];
        let carriers = self.beyond_commonest(1, &first, counts);
        if (carriers == 0 && !varies((0..calls.samples).filter(called).map(value)))
            || !self
                .subsets
                .iter()
                .all(|subset| varies(subset.iter().copied().filter(called).map(value)))
        {
            return Err(Untestable::Monomorphic);
        }
        if carriers < self.min_carriers {
            return Err(Untestable::Rare);
        }
        let further = self.further_terms(calls, counts);
        let (called, counts) = (counts.iter().sum(), [all[0], all[1], all[2]]);
        Ok(Coded { calls, ploidy: self.ploidy, first, further, called, counts })
    }

    /// Writes the terms that the `analysed` samples' calls decide, as they are for `other` samples:
    /// not centred, and with NaN for a missing call. A term that is left out is not written.
    pub fn code_others<'a>(
        &self,
        analysed: Calls,
        other: Calls,
        columns: impl Iterator<Item = &'a mut [f64]>,
    ) {
        let counts = &class_counts(analysed)[..=usize::from(self.ploidy)];
        let first = std::iter::once(self.coding.first_term(self.ploidy));
        for (term, column) in first.chain(self.further_terms(analysed, counts)).zip(columns) {
            term.decode(other, self.ploidy, column);
        }
    }

    fn further_terms(&self, calls: Calls, counts: &[usize]) -> Vec<Term> {
        let has_dominance = || {
            let first = self.coding.first_term(self.ploidy);
            let heterozygous = self.beyond_commonest(1, &Term::Heterozygous, counts);
            heterozygous.min(self.beyond_commonest(2, &first, counts)) >= self.min_carriers
        };
        match self.coding {
            Coding::Genotypic | Coding::DiploGeneral if has_dominance() => vec![Term::Heterozygous],
            Coding::General => curves(counts, &self.common_dosages(calls, counts)),
            _ => Vec::new(),
        }
    }

    /// How many samples have none of the term's `values` commonest values.
    fn beyond_commonest(&self, values: usize, term: &Term, counts: &[usize]) -> usize {
        // Every marker of an ordinary scan asks this, and it needs no table.
        if let (1, Term::Dosage) = (values, term) {
            return counts.iter().sum::<usize>() - counts.iter().max().unwrap_or(&0);
        }
        let groups = &mut term.groups(counts)[..=usize::from(self.ploidy).max(2)];
        groups.sort_unstable();
        groups.iter().rev().skip(values).sum()
    }

    /// The whole dosages that enough samples have, with one of them in each subset.
    fn common_dosages(&self, calls: Calls, counts: &[usize]) -> Vec<usize> {
        let mut common: Vec<usize> =
            (0..counts.len()).filter(|&dosage| counts[dosage] >= self.min_carriers).collect();
        if !self.subsets.is_empty() {
            let mut classes = vec![0u16; calls.samples];
            calls.decode_with(&mut classes, u16::MAX, |dosage| dosage + 0.5);
            common.retain(|&dosage| {
                let has_it = |&sample: &usize| usize::from(classes[sample]) == dosage;
                self.subsets.iter().all(|subset| subset.iter().any(has_it))
            });
        }
        common
    }
}

/// A marker that can be tested.
pub struct Coded<'a> {
    pub calls: Calls<'a>,
    ploidy: u8,
    first: Term,
    further: Vec<Term>,
    called: usize,
    /// The samples with the dosages 0, 1 and 2.
    counts: [usize; 3],
}

impl Coded<'_> {
    pub fn terms(&self) -> usize {
        1 + self.further.len()
    }

    /// [`Calls::mean`], for which two-bit calls have been counted already.
    pub fn mean(&self) -> f64 {
        match self.calls.encoding {
            Encoding::TwoBit => (self.counts[1] + 2 * self.counts[2]) as f64 / self.called as f64,
            Encoding::Fixed { .. } => self.calls.mean(),
        }
    }

    fn each_term(&self) -> impl Iterator<Item = &Term> {
        std::iter::once(&self.first).chain(&self.further)
    }

    /// Writes a centred column for each term, with zero for a missing call, and gives their number.
    pub fn write(&self, columns: &mut [f32]) -> usize {
        for (term, column) in self.each_term().zip(columns.chunks_exact_mut(self.calls.samples)) {
            term.decode(self.calls, self.ploidy, column);
            centre(column, self.called);
        }
        self.terms()
    }

    /// For two-bit calls, writes what each of those columns has at each code, and gives the number
    /// of samples with each code.
    pub fn write_by_code(&self, centred: &mut [[f32; 4]]) -> Option<[usize; 4]> {
        (self.calls.encoding == Encoding::TwoBit).then_some(())?;
        for (term, centred) in self.each_term().zip(centred) {
            let values = [0.0, 1.0, 2.0].map(|dosage| term.at(dosage, self.ploidy) as f32);
            let sum: f32 =
                values.iter().zip(self.counts).map(|(value, count)| value * count as f32).sum();
            *centred = Encoding::by_code(values.map(|value| value - sum / self.called as f32), 0.0);
        }
        Some(Encoding::by_code(self.counts, self.calls.samples - self.called))
    }
}

/// The polynomials of the second degree and up that give each of the `common` dosages a mean of its
/// own. They are orthogonal among samples with these `counts`, so the dosage keeps its slope. At any
/// other dosage they run straight, because a polynomial would give its few samples a great weight.
fn curves(counts: &[usize], common: &[usize]) -> Vec<Term> {
    let product = |a: &[f64], b: &[f64]| -> f64 {
        counts.iter().zip(a).zip(b).map(|((&count, a), b)| count as f64 * a * b).sum()
    };
    let mut curves = vec![vec![1.0; counts.len()]];
    for degree in 1..common.len() {
        let raised = |dosage: usize| dosage as f64 * curves[degree - 1][dosage];
        let straight = |dosage: usize| {
            let next = common.partition_point(|&other| other < dosage).clamp(1, common.len() - 1);
            let (low, high) = (common[next - 1], common[next]);
            let share = (dosage as f64 - low as f64) / (high - low) as f64;
            raised(low) + share * (raised(high) - raised(low))
        };
        let mut curve: Vec<f64> = (0..counts.len()).map(straight).collect();
        for lower in &curves {
            let slope = product(&curve, lower) / product(lower, lower);
            curve.iter_mut().zip(lower).for_each(|(value, lower)| *value -= slope * lower);
        }
        curves.push(curve);
    }
    curves.into_iter().skip(2).map(Term::Curve).collect()
}

fn varies(mut values: impl Iterator<Item = f32>) -> bool {
    values.next().is_some_and(|first| values.any(|value| value != first))
}

/// The number of samples with each rounded dosage.
#[inline(always)]
fn class_counts(calls: Calls) -> Counts {
    let mut counts = NO_COUNTS;
    match calls.encoding {
        Encoding::TwoBit => counts[..3].copy_from_slice(&calls.two_bit_counts()),
        Encoding::Fixed { scale } => {
            // A vector pass for each class is faster than one that scatters.
            let at_least = |least: u16| {
                let within =
                    |units: u16| u32::from((least..Encoding::FIXED_MISSING).contains(&units));
                simd::dispatch(|| calls.units().map(within).sum::<u32>()) as usize
            };
            let mut left = at_least(0);
            for (class, count) in (0..).zip(&mut counts) {
                let above = at_least(scale.saturating_mul(class).saturating_add(scale / 2));
                (*count, left) = (left - above, above);
                if left == 0 {
                    break;
                }
            }
        }
    }
    counts
}

fn centre(column: &mut [f32], called: usize) {
    const LANES: usize = 16;
    let or_zero = |value: f32| if value.is_nan() { 0.0 } else { value };
    simd::dispatch(
        #[inline(always)]
        || {
            let (chunks, rest) = column.as_chunks::<LANES>();
            let mut sums = [0.0; LANES];
            for chunk in chunks {
                sums.iter_mut().zip(chunk).for_each(|(sum, &value)| *sum += or_zero(value));
            }
            let mean =
                sums.iter().chain(rest).map(|&value| or_zero(value)).sum::<f32>() / called as f32;
            column.iter_mut().for_each(|value| *value = or_zero(*value - mean));
        },
    );
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{Panel, config};

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn classes_are_the_rounded_dosages(panel in Panel::arbitrary()) {
            for (index, calls) in panel.genotypes().block(0..panel.markers)?.iter().enumerate() {
                let count = |class: f64| panel.marker(index).iter().filter(|dosage| dosage.round() == class).count();
                prop_assert_eq!(&class_counts(calls)[..3], [0.0, 1.0, 2.0].map(count));
            }
        }
    }

    #[test]
    fn a_fractional_dosage_lies_between_its_whole_neighbours() {
        let panel = Panel::new(6, vec![0.0, 0.5, 1.0, 1.5, 2.0, f64::NAN]);
        let coded = |coding| {
            let mut columns = [0.0; 12];
            let coder = Coder { coding, ploidy: 2, min_carriers: 1, subsets: Vec::new() };
            let terms = coder
                .code(panel.genotypes().block(0..1).unwrap().marker(0))
                .unwrap()
                .write(&mut columns);
            columns[6 * (terms - 1)..][..6]
                .iter()
                .map(|value| (10.0 * value).round())
                .collect::<Vec<_>>()
        };
        assert_eq!(coded(Coding::Additive), [-10.0, -5.0, 0.0, 5.0, 10.0, 0.0]);
        assert_eq!(coded(Coding::Dominant), [-7.0, -2.0, 3.0, 3.0, 3.0, 0.0]);
        assert_eq!(coded(Coding::Recessive), [-3.0, -3.0, -3.0, 2.0, 7.0, 0.0]);
        assert_eq!(coded(Coding::Genotypic), [-4.0, 1.0, 6.0, 1.0, -4.0, 0.0]);
    }

    #[test]
    fn a_coding_is_found_by_its_name_only_where_it_has_a_meaning() {
        for ploidy in 1..=8 {
            for coding in Coding::all(ploidy) {
                assert_eq!(Coding::from_name(&coding.name(), ploidy), Some(coding));
                let first = Coding::from_name(&coding.term_names(ploidy)[0], ploidy).unwrap();
                assert_eq!(first.terms(ploidy), 1);
            }
        }
        assert_eq!(Coding::from_name("2-dom-alt", 2), None);
    }

    proptest! {
        #![proptest_config(config())]

        #[test]
        fn curves_are_orthogonal_and_straight_at_rare_dosages(
            counts in prop::collection::vec(0..30usize, 3..10),
        ) {
            let common: Vec<usize> = (0..counts.len()).filter(|&at| counts[at] >= 5).collect();
            let mut all = vec![vec![1.0; counts.len()], (0..counts.len()).map(|at| at as f64).collect()];
            for term in curves(&counts, &common) {
                let Term::Curve(curve) = term else { unreachable!() };
                let product = |other: &[f64]| -> f64 {
                    (0..counts.len()).map(|at| counts[at] as f64 * curve[at] * other[at]).sum()
                };
                let square = product(&curve);
                prop_assert!(square > 0.1);
                prop_assert!(all.iter().all(|lower| product(lower).abs() < 1e-8 * square));
                for at in (1..counts.len() - 1).filter(|at| !common.contains(at)) {
                    let bend = curve[at - 1] - 2.0 * curve[at] + curve[at + 1];
                    prop_assert!(bend.abs() < 1e-8 * square.sqrt());
                }
                all.push(curve);
            }
            prop_assert_eq!(all.len(), common.len().max(2));
        }
    }
}
