//! The columns that describe a marker, known by their names.

use std::borrow::Cow;

use super::cells::{self, Separator, is_unknown, number};
use super::lines::{Flaw, Row};
use super::position::{Position, Unit};
use crate::Site;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Marker,
    Chromosome,
    Position,
    Reference,
    Alternate,
    /// Both alleles: HapMap's `A/G`, or DArT's `10:A>G`.
    Alleles,
    Dr2,
    /// Known to be no sample, and not needed.
    Other,
}

/// Headings over the names of samples. They take the marker's role, as the name of the row.
pub(super) const SAMPLE_WORDS: [&str; 20] = [
    "accession",
    "accessionname",
    "clone",
    "entry",
    "genotype",
    "germplasm",
    "germplasmname",
    "gid",
    "iid",
    "ind",
    "individual",
    "line",
    "lines",
    "sample",
    "sampleid",
    "samplename",
    "samples",
    "taxa",
    "taxon",
    "variety",
];

const BASE_PAIR_WORDS: [&str; 4] = ["bp", "posbp", "positionbp", "physicalposition"];
const CENTIMORGAN_WORDS: [&str; 3] = ["cm", "poscm", "positioncm"];

/// A name without case or punctuation.
pub(super) fn key(name: &[u8]) -> String {
    let letters = name.iter().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii());
    letters.map(|byte| char::from(byte.to_ascii_lowercase())).collect()
}

/// The role of a column, and its rank among columns with that role, the best first.
fn ranked_role(name: &[u8]) -> Option<(Role, u8)> {
    let key = key(name);
    // DArT appends the name of the reference genome.
    let stem = name.split(|&byte| byte == b'_').next().map(self::key).unwrap_or_default();
    let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| key.starts_with(prefix));
    Some(match (key.as_str(), stem.as_str()) {
        ("marker" | "markers" | "markerid" | "markername" | "alleleid" | "rs" | "rsid", _) => {
            (Role::Marker, 0)
        }
        ("snp" | "snps" | "snpid" | "snpname" | "locus" | "variant" | "cloneid", _) => {
            (Role::Marker, 1)
        }
        ("id" | "name", _) => (Role::Marker, 2),
        (word, _) if SAMPLE_WORDS.contains(&word) => (Role::Marker, 3),
        ("chr" | "chromosome" | "lg" | "linkagegroup" | "contig", _) | (_, "chrom") => {
            (Role::Chromosome, 0)
        }
        ("pos" | "position", _) | (_, "chrompossnp") => (Role::Position, 0),
        (word, _) if BASE_PAIR_WORDS.contains(&word) => (Role::Position, 0),
        (word, _) if CENTIMORGAN_WORDS.contains(&word) => (Role::Position, 1),
        (_, "chrompos" | "chrompostag") => (Role::Position, 1),
        ("ref" | "reference" | "refallele", _) => (Role::Reference, 0),
        ("counted", _) => (Role::Alternate, 0),
        ("alt" | "alternate" | "altallele", _) => (Role::Alternate, 1),
        ("alleles" | "allele", _) => (Role::Alleles, 0),
        ("dr2", _) => (Role::Dr2, 0),
        (
            "strand" | "assembly" | "center" | "protlsid" | "assaylsid" | "panel" | "panellsid"
            | "qccode",
            _,
        )
        | (
            "snpposition" | "callrate" | "repavg" | "reproducibility" | "maf" | "qual" | "filter",
            _,
        )
        | ("picref" | "picsnp" | "avgpic" | "freqhomref" | "freqhomsnp" | "freqhets", _)
        | ("af" | "info" | "fid" | "pat" | "mat" | "sex" | "phenotype", _)
        | (_, "alncnt" | "alnevalue" | "strand") => (Role::Other, 0),
        _ if starts(&["allelesequence", "trimmedsequence", "oneratio", "avgcount"]) => {
            (Role::Other, 0)
        }
        _ => return None,
    })
}

/// The role of each of these column names. No role but `Other` is given twice.
pub fn roles(names: &[&[u8]]) -> Vec<Option<Role>> {
    let ranked: Vec<_> = names.iter().map(|name| ranked_role(name)).collect();
    let mut roles: Vec<_> = ranked.iter().map(|found| found.map(|_| Role::Other)).collect();
    let mut order: Vec<_> =
        ranked.iter().zip(0..).filter_map(|(found, at)| Some(((*found)?, at))).collect();
    order.sort_by_key(|&((_, rank), _)| rank);
    let mut given = Vec::new();
    for ((role, _), at) in order {
        if !given.contains(&role) {
            given.push(role);
            roles[at] = Some(role);
        }
    }
    roles
}

/// The roles of the columns that describe a marker. Unless another names it, the first does.
pub(super) fn describing_roles(names: &[&[u8]]) -> Vec<Role> {
    let mut roles: Vec<_> =
        roles(names).into_iter().map(|role| role.unwrap_or(Role::Other)).collect();
    if !roles.contains(&Role::Marker) && roles.first() == Some(&Role::Other) {
        roles[0] = Role::Marker;
    }
    roles
}

/// The unit that the heading of the positions gives, among `names` with these `roles`.
pub(super) fn unit(names: &[&[u8]], roles: &[Role]) -> Unit {
    let heading = names.iter().zip(roles).find(|(_, role)| **role == Role::Position);
    match heading.map(|(name, _)| key(name)).unwrap_or_default().as_str() {
        word if BASE_PAIR_WORDS.contains(&word) || word.starts_with("chrompos") => Unit::BasePairs,
        word if CENTIMORGAN_WORDS.contains(&word) => Unit::Centimorgans,
        _ => Unit::Unknown,
    }
}

/// The number of leading names that have a role, the first counting whatever it is.
pub(super) fn leading_columns(names: &[&[u8]]) -> usize {
    let described = |name: &&&[u8]| ranked_role(name).is_some();
    names.len().min(1 + names.iter().skip(1).take_while(described).count())
}

/// What the leading cells of a row say about its marker.
#[derive(Default)]
pub(super) struct Description<'a> {
    name: Cow<'a, str>,
    chromosome: Cow<'a, str>,
    pub position: Option<Position>,
    dr2: Option<f64>,
    /// The reference first.
    pub alleles: Vec<&'a [u8]>,
}

impl<'a> Description<'a> {
    /// Takes one of `cells` for each of `roles`.
    pub fn read(
        roles: &[Role],
        cells: &mut impl Iterator<Item = &'a [u8]>,
    ) -> Result<Self, String> {
        let mut found = Self { alleles: vec![b""; 2], ..Self::default() };
        for (index, role) in roles.iter().enumerate() {
            let cell = cells.next().ok_or_else(|| format!("it ends after {index} values"))?;
            match role {
                Role::Marker => found.name = cells::text(cell)?,
                Role::Reference | Role::Alternate if cell == b"-" => {
                    found.alleles[usize::from(*role == Role::Alternate)] = cell;
                }
                _ if is_unknown(cell) => {}
                Role::Chromosome => {
                    // A column of numbers with a gap is often saved as 1.0, 2.0.
                    let whole = cell
                        .strip_suffix(b".0")
                        .filter(|digits| digits.iter().all(u8::is_ascii_digit));
                    found.chromosome = cells::text(whole.unwrap_or(cell))?;
                }
                Role::Position => found.position = Position::read(cell)?,
                Role::Reference => found.alleles[0] = cell,
                Role::Alternate => found.alleles[1] = cell,
                Role::Alleles if found.alleles.iter().all(|allele| allele.is_empty()) => {
                    let change = cell.rsplit(|&byte| byte == b':').next().unwrap_or(cell);
                    found.alleles = change.split(|byte| b"/>".contains(byte)).take(10).collect();
                    found.alleles.resize(found.alleles.len().max(2), b"");
                }
                Role::Dr2 => found.dr2 = number(cell),
                Role::Alleles | Role::Other => {}
            }
        }
        if found.name.is_empty() && (found.chromosome.is_empty() || found.position.is_none()) {
            return Err("the name is empty".into());
        }
        Ok(found)
    }

    /// Fails if the row has more than `width` cells because a comma in its position was not quoted.
    /// The count of values alone would miss that where the row ends in empty cells.
    pub fn check_uncut(
        &self,
        row: Row,
        separator: Separator,
        roles: &[Role],
        width: usize,
    ) -> Result<(), Flaw> {
        let is_short = self.position.is_some_and(|position| position.value < 1000.0);
        if separator != Separator(b',') || !is_short {
            return Ok(());
        }
        let before = roles.iter().take_while(|&&role| role != Role::Position).count();
        let mut cells = separator.split(row.text).skip(before);
        let is_digits = |cell: &[u8]| cell.iter().all(u8::is_ascii_digit);
        match (cells.next(), cells.next()) {
            (Some(first), Some(next @ [_, _, _]))
                if is_digits(first) && is_digits(next) && before + 2 + cells.count() > width =>
            {
                Err(row.flaw("a thousands separator cuts the position in two. Write it without"))
            }
            _ => Ok(()),
        }
    }

    pub fn site(&self) -> Site<'_> {
        let allele = |index: usize| match self.alleles[index] {
            bytes if bytes == b"0" || bytes.contains(&0) => "",
            bytes => std::str::from_utf8(bytes).unwrap_or(""),
        };
        Site {
            name: &self.name,
            chromosome: &self.chromosome,
            position: self.position.map(|position| position.value),
            reference: allele(0),
            alternate: allele(1),
            dr2: self.dr2,
            ..Site::default()
        }
    }
}
