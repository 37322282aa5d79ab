//! Whether a table of bare dosages has its samples in rows or in columns.

use super::Options;
use super::columns::{Role, SAMPLE_WORDS, key, roles};
use crate::Texts;

/// Asks the user, the map, the heading over the row names and last the names themselves.
pub(super) fn samples_in_rows(
    corner: &[u8],
    row_names: &[&[u8]],
    column_names: &Texts,
    options: &Options,
) -> Option<bool> {
    let rows: Vec<_> = row_names.iter().filter_map(|name| std::str::from_utf8(name).ok()).collect();
    // True if most columns pass the test and few rows, and false the other way round.
    let columns_are = |test: &dyn Fn(&str) -> bool| {
        let columns = column_names.iter().take(1000).filter(|name| test(name)).count();
        let most_columns = 2 * columns > column_names.len().min(1000);
        let most_rows = 2 * rows.iter().filter(|name| test(name)).count() > rows.len();
        (most_columns != most_rows).then_some(most_columns)
    };
    let by_corner = || match key(corner).as_str() {
        "id" | "name" => None,
        word if SAMPLE_WORDS.contains(&word) => Some(true),
        _ => (roles(&[corner]) == [Some(Role::Marker)]).then_some(false),
    };
    let by_part_of_map = || {
        let is_mapped = |name: &str| options.mapped.contains(name);
        let (columns, rows) =
            (column_names.iter().any(is_mapped), rows.iter().any(|name| is_mapped(name)));
        (!options.mapped.is_empty() && (columns, rows) != (true, true)).then_some(columns)
    };
    let has_map_rows =
        rows.first().is_some_and(|name| roles(&[name.as_bytes()]) == [Some(Role::Chromosome)]);
    options
        .samples_in_rows
        .or(has_map_rows.then_some(true))
        .or_else(|| columns_are(&|name| options.mapped.contains(name)))
        .or_else(by_corner)
        .or_else(by_part_of_map)
        .or_else(|| columns_are(&looks_like_marker))
}

/// `snp12`, `rs123`, `AX-123`, and names after a place such as `S1_21745` or `chr1A:100`.
fn looks_like_marker(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    let numbered = |rest: &str| rest.starts_with(|first: char| first.is_ascii_digit());
    let after = |prefix: &&str| {
        name.strip_prefix(*prefix).map(|rest| rest.trim_start_matches(['_', '-', '.']))
    };
    let placed = |rest: &str| {
        rest.split_once(['_', ':'])
            .is_some_and(|(_, position)| position.len() > 2 && numbered(position))
    };
    ["snp", "rs", "marker", "ax"].iter().filter_map(after).any(numbered)
        || ["s", "chr"].iter().filter_map(after).any(|rest| numbered(rest) && placed(rest))
}
