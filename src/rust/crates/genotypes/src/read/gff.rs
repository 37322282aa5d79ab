//! The genes of a GFF3 file (Sequence Ontology, Generic Feature Format version 3).

use std::path::Path;

use monitor::Monitor;
use percent_encoding::percent_decode;

use super::cells::shown;
use super::input::Input;
use super::lines::{Lines, Row};
use super::position::Position;
use crate::{Error, Place, Result};

/// A gene, or a transcript of one. Text that is not given is empty.
#[derive(Default)]
pub struct Feature {
    pub chromosome: String,
    pub kind: String,
    pub start: f64,
    pub end: f64,
    pub strand: String,
    pub id: String,
    pub name: String,
    pub parent: String,
    pub description: String,
    pub ontology: String,
}

/// Lines are parsed out of order, so whether a flaw lies among the sequences is settled later.
enum Entry {
    Feature(Box<Feature>),
    Sequences,
    Flaw(usize, String),
}

pub fn read_features(path: &Path, monitor: &Monitor) -> Result<Vec<Feature>> {
    let (mut features, mut in_sequences) = (Vec::new(), false);
    let parse = |rows: &[Row]| Ok(rows.iter().filter_map(entry).collect::<Vec<_>>());
    Lines::new(Input::open(path, monitor)?)?.parse(1, parse, |entries| {
        for entry in entries {
            match entry {
                _ if in_sequences => break,
                Entry::Feature(feature) => features.push(*feature),
                Entry::Sequences => in_sequences = true,
                Entry::Flaw(line, problem) => {
                    return Err(Error::invalid(path, Place::Line(line), problem));
                }
            }
        }
        Ok(())
    })?;
    Ok(features)
}

fn entry(row: &Row) -> Option<Entry> {
    if row.text.starts_with(b"##FASTA") || row.text.starts_with(b">") {
        return Some(Entry::Sequences);
    }
    if row.text.starts_with(b"#") {
        return None;
    }
    match feature(row.text) {
        Ok(feature) => feature.map(|feature| Entry::Feature(feature.into())),
        Err(problem) => Some(Entry::Flaw(row.line, problem)),
    }
}

fn feature(line: &[u8]) -> Result<Option<Feature>, String> {
    let mut fields: [&[u8]; 9] = Default::default();
    let mut cells = line.splitn(fields.len(), |&byte| byte == b'\t');
    for (found, field) in fields.iter_mut().enumerate() {
        let short = || format!("GFF3 has 9 fields between tabs, but this line has {found}");
        *field = cells.next().ok_or_else(short)?.trim_ascii();
    }
    let [chromosome, _, kind, start, end, _, strand, _, attributes] = fields;
    let kind_is = |name: &[u8]| kind.eq_ignore_ascii_case(name);
    let is_gene = kind_is(b"gene") || kind_is(b"pseudogene") || kind.ends_with(b"_gene");
    if !is_gene && !kind_is(b"mRNA") && !kind_is(b"transcript") {
        return Ok(None);
    }
    let mut feature = Feature {
        chromosome: unescaped(chromosome),
        kind: unescaped(kind),
        start: coordinate(start)?,
        end: coordinate(end)?,
        strand: if matches!(strand, b"+" | b"-") { unescaped(strand) } else { String::new() },
        ..Feature::default()
    };
    if feature.start > feature.end {
        return Err("the feature starts after it ends".into());
    }
    // A spreadsheet quotes a field that holds a comma.
    let unquoted = attributes.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\""));
    for attribute in unquoted.unwrap_or(attributes).split(|&byte| byte == b';') {
        let mut sides = attribute.splitn(2, |&byte| byte == b'=').map(<[u8]>::trim_ascii);
        let field = match sides.next().unwrap_or_default() {
            b"ID" => &mut feature.id,
            b"Name" => &mut feature.name,
            b"Parent" if !is_gene => &mut feature.parent,
            b"description" | b"product" => &mut feature.description,
            b"Note" if feature.description.is_empty() => &mut feature.description,
            b"Ontology_term" => &mut feature.ontology,
            _ => continue,
        };
        *field = unescaped(sides.next().unwrap_or_default());
    }
    if [&feature.id, &feature.name, &feature.parent].iter().all(|text| text.is_empty()) {
        return Err("the feature has no ID or Name. If the file is GTF, use the GFF3 one".into());
    }
    Ok(Some(feature))
}

fn unescaped(text: &[u8]) -> String {
    percent_decode(text).decode_utf8_lossy().replace('\0', "")
}

fn coordinate(field: &[u8]) -> Result<f64, String> {
    let number = Position::parse(field).map(Position::in_base_pairs);
    number
        .filter(|number| *number >= 0.0 && number.fract() == 0.0)
        .ok_or_else(|| format!("{} is not a position", shown(field)))
}
