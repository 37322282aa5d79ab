//! Reading and writing genotype files, maps and kinships.

use std::collections::HashMap;
use std::path::Path;

use extendr_api::prelude::*;
use extendr_api::single_threaded;
use genotypes::read::{self, Options, Panel, Role};
use genotypes::write::{self, Named};
use genotypes::{OtherAlleles, Sites, Texts};

use crate::convert::element;
use crate::failure::{Failure, Outcome, reply};
use crate::geno::{View, store_of};
use crate::job::Job;
use crate::na::{borrowed, strings, with_na};

/// Texts that repeat, as `levels` and a code for each: R then makes each string only once.
fn coded<'a>(texts: &'a Texts) -> List {
    let (mut levels, mut known, mut last) = (Texts::default(), HashMap::new(), None);
    let code = |text: &'a str| match last {
        // glibc is very slow to compare two empty texts that point nowhere.
        _ if text.is_empty() => i32::na(),
        Some((previous, code)) if previous == text => code,
        _ => {
            let code = *known.entry(text).or_insert_with(|| {
                levels.push(text);
                levels.len() as i32
            });
            last = Some((text, code));
            code
        }
    };
    let codes: Vec<i32> = texts.iter().map(code).collect();
    list!(levels = strings(levels.iter()), codes = codes)
}

fn map_of(sites: &Sites) -> List {
    let column = |values: &[f64], is_wanted: bool| -> Robj {
        if is_wanted { with_na(values.iter().copied()).into() } else { ().into() }
    };
    list!(
        marker = strings(sites.names.iter()),
        chr = coded(&sites.chromosomes),
        pos = with_na(sites.positions.iter().copied()),
        reference = coded(&sites.references),
        alt = coded(&sites.alternates),
        dr2 = column(&sites.dr2, sites.dr2.iter().any(|dr2| !dr2.is_nan())),
        cm = column(&sites.centimorgans, sites.centimorgans.iter().any(|cm| cm.abs() > 0.0))
    )
}

/// extendr would take its lock again for each string.
fn sites_of(map: &List) -> Outcome<Sites> {
    let texts = |name| single_threaded(|| borrowed(&element(map, name)).collect());
    let positions: Vec<f64> = element(map, "pos").try_into()?;
    let numbers =
        |name| element(map, name).as_real_vector().unwrap_or(vec![f64::NAN; positions.len()]);
    Ok(Sites {
        names: texts("marker"),
        chromosomes: texts("chr"),
        references: texts("ref"),
        alternates: texts("alt"),
        centimorgans: numbers("cm"),
        dr2: numbers("dr2"),
        others: vec![OtherAlleles::None; positions.len()],
        positions,
    })
}

fn panel_to_r(panel: Panel, job: &Job) -> Outcome<List> {
    let from_one =
        |positions: &[usize]| -> Vec<i32> { positions.iter().map(|&at| at as i32 + 1).collect() };
    let markers_with = |fate| -> Vec<i32> {
        let others = panel.sites.others.iter().zip(1..);
        others.filter(|(others, _)| **others == fate).map(|(_, at)| at).collect()
    };
    Ok(list!(
        store = store_of(panel.calls, job)?,
        phase = panel
            .phases
            .map(|phases| store_of(phases, job))
            .transpose()?
            .map_or(().into(), Robj::from),
        samples = strings(panel.samples.iter()),
        laboratory_ids = strings(panel.laboratory_ids.iter()),
        map = map_of(&panel.sites),
        format = panel.format,
        notes = panel.notes,
        split = markers_with(OtherAlleles::Split),
        masked = markers_with(OtherAlleles::Masked),
        overruled = from_one(&panel.overruled),
        excluded = from_one(&panel.excluded),
        controls = from_one(&panel.controls),
        ploidy = panel.ploidy.sets as i32,
        inferred = panel.ploidy.inferred,
        mixed = panel.ploidy.mixed,
        largest = panel.ploidy.largest_dosage
    ))
}

fn three_paths(paths: &[String]) -> Outcome<[&Path; 3]> {
    let paths: &[String; 3] = paths.try_into().map_err(|error| Failure::new("internal", error))?;
    Ok(paths.each_ref().map(Path::new))
}

// `paths` are one file, or those of PLINK's format in `settings`.
#[extendr]
fn rs_read_genotypes(
    paths: Vec<String>,
    settings: List,
    target: Option<String>,
    scratch: &str,
    job: Job,
) -> List {
    reply(|| {
        let [format, mapped, missing] =
            ["format", "mapped", "na"].map(|name| element(&settings, name));
        let options = Options {
            format: format.as_str(),
            ploidy: element(&settings, "ploidy").try_into()?,
            samples_in_rows: element(&settings, "samples_in").as_str().map(|side| side == "rows"),
            rows_by_default: element(&settings, "rows_by_default").as_bool().unwrap_or(false),
            mapped: borrowed(&mapped).collect(),
            missing: borrowed(&missing).collect(),
            centred: element(&settings, "centred").try_into()?,
            target: target.as_deref().map(Path::new),
            scratch: Path::new(scratch),
        };
        let paths: Vec<_> = paths.iter().map(Path::new).collect();
        let panel = job.run(|monitor| match (options.format, &paths[..]) {
            (Some("plink"), &[bed, bim, fam]) => {
                Ok(read::read_plink([bed, bim, fam], options.target, monitor)?)
            }
            (Some("ped"), &[ped, map]) => Ok(read::read_ped([ped, map], &options, monitor)?),
            (Some("tped"), &[tped, tfam]) => Ok(read::read_tped([tped, tfam], &options, monitor)?),
            (_, &[path]) => Ok(read::read(path, &options, monitor)?),
            _ => Err(Failure::new("internal", "The files do not fit their format.")),
        })?;
        panel_to_r(panel, &job)
    })
}

#[extendr]
fn rs_genotype_formats(job: Job) -> List {
    reply(|| job.run(|_| Outcome::Ok(read::format_names().collect::<Vec<_>>())))
}

#[extendr]
fn rs_read_map(path: &str, job: Job) -> List {
    reply(|| {
        let map = job.run(|monitor| read::read_map(Path::new(path), monitor))?;
        Ok(list!(map = map_of(&map.sites), columns = map.columns))
    })
}

#[extendr]
fn rs_find_separator(lines: Robj, job: Job) -> List {
    reply(|| {
        let lines: Vec<_> = borrowed(&lines).collect();
        Ok(job.run(|_| Outcome::Ok(read::find_separator(&lines)))?.to_string())
    })
}

// The names that a map's columns have in genotypes, or NA. A heading over samples is "sample".
#[extendr]
fn rs_map_columns(names: Robj, job: Job) -> List {
    reply(|| {
        let names: Vec<_> = borrowed(&names).map(str::as_bytes).collect();
        let name = |(role, heading): (_, &&[u8])| match role {
            Some(Role::Marker) if read::names_samples(heading) => "sample",
            Some(Role::Marker) => "marker",
            Some(Role::Chromosome) => "chr",
            Some(Role::Position | Role::Centimorgans) if read::names_centimorgans(heading) => "cm",
            Some(Role::Position) => "pos",
            Some(Role::Reference | Role::SecondAllele) => "ref",
            Some(Role::Alternate | Role::FirstAllele) => "alt",
            _ => "",
        };
        let roles = job.run(|_| Outcome::Ok(read::roles(&names)))?;
        Ok(strings(roles.into_iter().zip(&names).map(name)))
    })
}

// The sample and marker of the first dosage that is not whole, or NULL.
#[extendr]
fn rs_first_fraction(view: View, job: Job) -> List {
    reply(|| {
        let genotypes = view.genotypes()?;
        let found = job.run(|monitor| write::first_fraction(&genotypes, monitor))?;
        Ok(found.map_or(().into(), |cell| Robj::from(cell.map(|at| at as i32 + 1).to_vec())))
    })
}

// One path is a VCF, and three are PLINK's files.
#[extendr]
fn rs_write_genotypes(
    view: View,
    phase: Robj,
    samples: Robj,
    map: List,
    paths: Vec<String>,
    options: List,
    job: Job,
) -> List {
    reply(|| {
        let (genotypes, samples, sites) =
            (view.genotypes()?, borrowed(&samples).collect(), sites_of(&map)?);
        let phase_view = View::optional(&phase)?;
        let phases = phase_view.as_ref().map(View::genotypes).transpose()?;
        let named = Named {
            genotypes: &genotypes,
            phases: phases.as_ref(),
            samples: &samples,
            sites: &sites,
            replaces: element(&options, "replaces").try_into()?,
        };
        if let [path] = paths.as_slice() {
            let dosages = element(&options, "dosages").try_into()?;
            let compress = element(&options, "compress").try_into()?;
            return job.run(|monitor| named.write_vcf(Path::new(path), dosages, compress, monitor));
        }
        let paths = three_paths(&paths)?;
        job.run(|monitor| named.write_plink(paths, monitor))
    })
}

extendr_module! {
    mod files;
    fn rs_read_genotypes;
    fn rs_genotype_formats;
    fn rs_read_map;
    fn rs_find_separator;
    fn rs_map_columns;
    fn rs_first_fraction;
    fn rs_write_genotypes;
}
