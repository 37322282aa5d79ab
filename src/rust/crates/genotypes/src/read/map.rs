//! Maps in a file of their own.

use std::path::Path;

use monitor::Monitor;

use super::cells::Separator;
use super::columns::{Description, Role, describing_roles, unit};
use super::input::Input;
use super::lines::{Lines, Row};
use super::markers::Markers;
use super::position::{Position, Unit};
use crate::{Place, Result, Site, Sites};

/// Reads a table with named columns, or without a header BIMBAM's marker, position and
/// chromosome, or PLINK's .map or .bim.
pub fn read_map(path: &Path, monitor: &Monitor) -> Result<Sites> {
    let mut lines = Lines::new(Input::open(path, monitor)?)?;
    let head = lines.head()?;
    let (separator, width) = Separator::detect(&head);
    let at = separator.first_full_row(&head, width);
    let first = separator.trimmed(head[at].text);
    let named = describing_roles(&first);
    let has_header = named.contains(&Role::Chromosome) && named.contains(&Role::Position);
    let last = separator.trimmed(head[head.len() - 1].text);
    let value = |row: &[&[u8]], column: usize| {
        Position::parse(row.get(column)?).map(Position::in_base_pairs)
    };
    let is_number = |column: usize| value(&first, column).is_some();
    let (columns, unit): (&[Role], _) = match first.len() {
        _ if has_header => (&named, unit(&first, &named)),
        // Positions are the larger numbers.
        3 if value(&last, 1) > value(&last, 2) && is_number(1) => {
            (&[Role::Marker, Role::Position, Role::Chromosome], Unit::Unknown)
        }
        3 if is_number(2) => (&[Role::Marker, Role::Chromosome, Role::Position], Unit::Unknown),
        4 | 6 if is_number(2) && is_number(3) => (&BIM[..first.len()], Unit::BasePairs),
        _ => {
            return Err(head[at].flaw("a map needs the columns marker, chr and pos").in_file(path));
        }
    };
    let width = separator.split(head[at].text).count();
    lines.skip(at + usize::from(has_header));
    read_sites(lines, separator, columns, width, unit)
}

/// The first allele of a .bim file is the one that is counted.
pub(super) const BIM: [Role; 6] =
    [Role::Chromosome, Role::Marker, Role::Other, Role::Position, Role::Alternate, Role::Reference];

/// `width` counts the `columns`, and any empty ones after them.
pub(super) fn read_sites(
    lines: Lines,
    separator: Separator,
    columns: &[Role],
    width: usize,
    unit: Unit,
) -> Result<Sites> {
    let path = lines.path;
    let parse = |rows: &[Row]| {
        let mut markers = Markers::default();
        for row in rows {
            let mut cells = separator.split(row.text);
            let marker =
                Description::read(columns, &mut cells).map_err(|problem| row.flaw(problem))?;
            marker.check_uncut(*row, separator, columns, width)?;
            cells.check_count(columns.len(), columns.len()).map_err(|problem| row.flaw(problem))?;
            let site = marker.site();
            let name = if site.name == "." { "" } else { site.name };
            markers.push(Site { name, ..site }, marker.position, Place::Line(row.line));
        }
        Ok(markers)
    };
    let mut all = Markers::default();
    lines.parse(1, parse, |markers| {
        all.append(markers);
        Ok(())
    })?;
    all.settle(unit, path)
}
