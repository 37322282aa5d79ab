//! Maps in a file of their own.

use std::path::Path;

use monitor::Monitor;

use super::cells::{Separator, number};
use super::columns::{Description, Role, roles};
use super::input::Input;
use super::lines::{Lines, Row};
use crate::{Result, Sites};

/// Reads a table with named columns, or without a header BIMBAM's marker, position and
/// chromosome, or PLINK's .map or .bim.
pub fn read_map(path: &Path, monitor: &Monitor) -> Result<Sites> {
    let mut lines = Lines::new(Input::open(path, monitor)?)?;
    let head = lines.head()?;
    let (separator, width) = Separator::detect(&head);
    let at = separator.first_full_row(&head, width);
    let first = separator.trimmed(head[at].text);
    let mut named: Vec<_> =
        roles(&first).into_iter().map(|role| role.unwrap_or(Role::Other)).collect();
    let has_header = named.contains(&Role::Chromosome) && named.contains(&Role::Position);
    let last = separator.trimmed(head[head.len() - 1].text);
    let value = |column: usize| number(last.get(column)?);
    let columns = match first.len() {
        _ if has_header => {
            if !named.contains(&Role::Marker) && named[0] == Role::Other {
                named[0] = Role::Marker;
            }
            named.as_slice()
        }
        // Positions are the larger numbers.
        3 if value(1) > value(2) && number(first[1]).is_some() => {
            &[Role::Marker, Role::Position, Role::Chromosome]
        }
        3 if number(first[2]).is_some() => &[Role::Marker, Role::Chromosome, Role::Position],
        4 | 6 if first[2..4].iter().all(|cell| number(cell).is_some()) => &BIM[..first.len()],
        _ => {
            return Err(head[at].flaw("a map needs the columns marker, chr and pos").in_file(path));
        }
    };
    lines.skip(at + usize::from(has_header));
    read_sites(lines, separator, columns)
}

/// The first allele of a .bim file is the one that is counted.
pub(super) const BIM: [Role; 6] =
    [Role::Chromosome, Role::Marker, Role::Other, Role::Position, Role::Alternate, Role::Reference];

pub(super) fn read_sites(lines: Lines, separator: Separator, columns: &[Role]) -> Result<Sites> {
    let parse = |rows: &[Row]| {
        let mut sites = Sites::default();
        for row in rows {
            let mut cells = separator.split(row.text);
            let marker =
                Description::read(columns, &mut cells).map_err(|problem| row.flaw(problem))?;
            cells.check_count(columns.len(), columns.len()).map_err(|problem| row.flaw(problem))?;
            let site = marker.site();
            sites.push(crate::Site { name: if site.name == "." { "" } else { site.name }, ..site });
        }
        Ok(sites)
    };
    let mut all = Sites::default();
    lines.parse(1, parse, |sites| {
        all.append(&sites);
        Ok(())
    })?;
    Ok(all)
}
