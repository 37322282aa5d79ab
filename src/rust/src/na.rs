//! R's `NA`, which Rust knows as NaN among numbers and as the empty text among texts.

use extendr_api::prelude::*;

/// An R vector with `NA` in place of NaN.
pub fn with_na(values: impl ExactSizeIterator<Item = f64>) -> Doubles {
    let missing = f64::na();
    Doubles::from_values(values.map(|value| if value.is_nan() { missing } else { value }))
}

/// An R vector with `NA` for an empty text.
pub fn strings<'a>(texts: impl ExactSizeIterator<Item = &'a str>) -> Strings {
    Strings::from_values(texts.map(|text| if text.is_empty() { <&str>::na() } else { text }))
}

/// The strings of an R vector in UTF-8, or none for `NULL`. `NA` is empty.
pub fn borrowed(vector: &Robj) -> impl Iterator<Item = &str> {
    vector.as_str_iter().into_iter().flatten().map(|text| if text.is_na() { "" } else { text })
}
