//! Positions on a chromosome, as spreadsheets write them.
//!
//! `1.200` is 1,200 bases or 1.2 centimorgans, and so is `1,200`. One cell cannot tell which, so it
//! is left in doubt for [`Markers`](super::markers::Markers) to settle.

use super::cells::{is_unknown, number, shown};

/// What a format or a heading says that positions are measured in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Unknown,
    BasePairs,
    Centimorgans,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Mark {
    Point,
    Comma,
}

/// What a cell shows of the use of a mark.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Notation {
    Plain,
    Decimal(Mark),
    Thousands(Mark),
    Either(Mark),
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Position {
    /// With a doubtful mark taken as decimal.
    pub value: f64,
    pub notation: Notation,
}

/// These never stand before decimals. The last three are the spaces and quote of typesetting.
const ONLY_THOUSANDS: [char; 5] = [' ', '\'', '\u{a0}', '\u{202f}', '\u{2019}'];

impl Position {
    /// `None` if the cell says that the position is unknown.
    pub fn read(cell: &[u8]) -> Result<Option<Self>, String> {
        if is_unknown(cell) {
            return Ok(None);
        }
        let problem = || format!("the position {} is not a number", shown(cell));
        Self::parse(cell).map(Some).ok_or_else(problem)
    }

    pub fn parse(cell: &[u8]) -> Option<Self> {
        if (1..16).contains(&cell.len()) && cell.iter().all(u8::is_ascii_digit) {
            let value = cell.iter().fold(0, |sum, digit| 10 * sum + i64::from(digit - b'0'));
            return Some(Self { value: value as f64, notation: Notation::Plain });
        }
        let text = std::str::from_utf8(cell).ok()?;
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let separator = unsigned.chars().find(|symbol| !symbol.is_ascii_digit());
        let mark = match separator {
            Some('.') => Some(Mark::Point),
            Some(',') => Some(Mark::Comma),
            _ => None,
        };
        let noted = |kind: fn(Mark) -> Notation| mark.map_or(Notation::Plain, kind);
        let grouping = separator.filter(|it| mark.is_some() || ONLY_THOUSANDS.contains(it));
        let grouped = grouping.filter(|&separator| has_groups(unsigned, separator));
        let (value, notation) = match (number(cell), grouped) {
            (Some(value), Some(_)) => (value, noted(Notation::Either)),
            // Programs write 1.5e+07 among whole numbers, whatever their other habits.
            (Some(value), None) if text.contains(['e', 'E']) => (value, Notation::Plain),
            (Some(value), None) => (value, noted(Notation::Decimal)),
            (None, separator) => {
                (number(text.replace(separator?, "").as_bytes())?, noted(Notation::Thousands))
            }
        };
        Some(Self { value, notation })
    }

    /// The value with a doubtful mark taken as a thousands separator.
    pub fn in_base_pairs(self) -> f64 {
        match self.notation {
            Notation::Either(_) => (1000.0 * self.value).round(),
            _ => self.value,
        }
    }
}

/// Whether `separator` sets off thousands, perhaps before decimals with another mark.
fn has_groups(text: &str, separator: char) -> bool {
    let (whole, decimals) = text
        .split_once(|mark| mark != separator && matches!(mark, '.' | ','))
        .unwrap_or((text, ""));
    let mut groups = whole.split(separator);
    let is_digits = |part: &str| part.bytes().all(|byte| byte.is_ascii_digit());
    groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'))
        && groups.all(|group| group.len() == 3 && is_digits(group))
        && is_digits(decimals)
}
