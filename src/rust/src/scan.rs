//! Scans: the genotypes' markers, coded, fed to the model.

use association::{Bartlett, Calls, Columns, Field, Layout, Marker, MarkerSource, Options, Status};
use extendr_api::prelude::*;
use faer::MatRef;
use genotypes::Genotypes;
use genotypes::coding::{Coded, Coder, Untestable};
use reml::NullEstimates;
use reml::scan::Draws;

use crate::coding::named_coding;
use crate::convert::{indices, unset};
use crate::failure::{Failure, Outcome, reply};
use crate::geno::View;
use crate::job::Job;
use crate::lines::DenseModel;
use crate::model::{Fit, Model};

#[derive(TryFromList)]
struct Settings {
    coding: String,
    min_carriers: usize,
    held: bool,
    with_covariances: bool,
    start_share: Option<f64>,
    contrast_scales: Option<Vec<f64>>,
    fit_cost: f64,
    borrowed: Option<Vec<f64>>,
}

/// What a call found for one response, and a later one need not find again.
#[derive(TryFromList, IntoList)]
struct Known {
    optima: Vec<f64>,
    deviance: f64,
    singular: bool,
    /// Empty where the factors have not been measured.
    bartlett: Vec<f64>,
}

impl Known {
    fn new(
        NullEstimates { optima, deviance, singular }: NullEstimates,
        factors: &[Bartlett],
    ) -> Self {
        let bartlett = factors.iter().flat_map(|factor| factor.to_array()).collect();
        Self { optima, deviance, singular, bartlett }
    }

    fn into_parts(self) -> (Option<NullEstimates>, Vec<Bartlett>) {
        let Self { optima, deviance, singular, bartlett } = self;
        let factors = bartlett.as_chunks().0.iter().copied().map(Bartlett::from_array).collect();
        (Some(NullEstimates { optima, deviance, singular }), factors)
    }
}

impl Settings {
    fn options(&self) -> Options<'_> {
        Options {
            held: self.held,
            with_covariances: self.with_covariances,
            start_share: self.start_share,
            contrast_scales: self.contrast_scales.as_deref(),
        }
    }
}

struct CodedMarkers<'a> {
    genotypes: Genotypes<'a>,
    coder: Coder,
}

impl<'a> CodedMarkers<'a> {
    fn new(view: &'a View, response: MatRef<f64>, settings: &Settings) -> Outcome<Self> {
        let genotypes = view.genotypes()?;
        let coder = Coder {
            coding: named_coding(&settings.coding, genotypes.ploidy())?,
            ploidy: genotypes.ploidy(),
            min_carriers: settings.min_carriers,
            subsets: observed_samples(response),
        };
        Ok(Self { genotypes, coder })
    }
}

/// For each trait with gaps, the samples that have it.
fn observed_samples(response: MatRef<f64>) -> Vec<Vec<usize>> {
    let observed = |index| (0..response.nrows()).filter(move |&at| !response[(at, index)].is_nan());
    let all = (0..response.ncols()).map(|index| observed(index).collect::<Vec<_>>());
    all.filter(|samples| samples.len() < response.nrows()).collect()
}

impl MarkerSource for CodedMarkers<'_> {
    type Error = Failure;

    fn count(&self) -> usize {
        self.genotypes.markers()
    }

    fn terms(&self) -> usize {
        self.coder.terms()
    }

    fn visit(&self, markers: &[usize], visitor: &mut dyn FnMut(Marker)) -> Outcome<()> {
        let mut values = vec![0.0; self.terms() * self.genotypes.samples()];
        let mut by_code = vec![[0.0; 4]; self.terms()];
        for run in markers.chunk_by(|a, b| a + 1 == *b) {
            for calls in self.genotypes.block(run[0]..run[0] + run.len())?.iter() {
                let (values, by_code) = (&mut values, &mut by_code);
                let mut coded = (self.coder.code(calls)).map(|coded| CodedColumns {
                    coded,
                    values,
                    is_written: false,
                    by_code,
                });
                let mean = coded.as_ref().map_or_else(|_| calls.mean(), |own| own.coded.mean());
                let columns = match &mut coded {
                    Ok(columns) => Ok(columns as &mut dyn Columns),
                    Err(Untestable::Monomorphic) => Err(Status::Monomorphic),
                    Err(Untestable::Rare) => Err(Status::Rare),
                };
                visitor(Marker { frequency: mean / f64::from(self.coder.ploidy), columns });
            }
        }
        Ok(())
    }
}

/// A marker with room for either form of its columns.
struct CodedColumns<'a> {
    coded: Coded<'a>,
    values: &'a mut [f32],
    /// A marker that the partial sums refuse is asked for its values again.
    is_written: bool,
    by_code: &'a mut [[f32; 4]],
}

impl Columns for CodedColumns<'_> {
    fn terms(&self) -> usize {
        self.coded.terms()
    }

    fn centred(&mut self) -> &[f32] {
        if !self.is_written {
            self.coded.write(self.values);
            self.is_written = true;
        }
        &self.values[..self.terms() * self.coded.calls.samples]
    }

    fn calls(&mut self) -> Option<Calls<'_>> {
        let counts = self.coded.write_by_code(self.by_code)?;
        Some(Calls { codes: self.coded.calls.bytes, counts, centred: self.by_code })
    }
}

// Gives the records, the rows of each field in a record, the null fits and what is now `known`.
// That has an entry for each response, or NULL.
#[extendr]
fn rs_scan(model: Model, view: View, settings: Settings, known: List, job: Job) -> List {
    let options = settings.options();
    let engine = reml::scan::Settings {
        options,
        fit_cost: settings.fit_cost,
        borrowed: settings.borrowed.as_deref(),
    };
    let parts = |known: Robj| -> Outcome<_> {
        Ok(if known.is_null() { (None, Vec::new()) } else { Known::try_from(&known)?.into_parts() })
    };
    reply(|| {
        let (estimates, mut factors): (Vec<_>, Vec<_>) =
            known.values().map(parts).collect::<Outcome<_>>()?;
        model.with_plain(|model| {
            let source = CodedMarkers::new(&view, model.response(), &settings)?;
            let layout = Layout::new(model.traits(), source.terms(), options);
            let height = layout.width() * model.fits();
            let (records, (fits, known)) = records(height, source.count(), |records| {
                job.run(|monitor| {
                    model.with_nulls(&estimates, monitor, |nulls| {
                        reml::scan::scan(nulls, &source, engine, &mut factors, records, monitor)?;
                        let found = nulls.iter().zip(&factors).map(|(null, factors)| {
                            (Fit::new(null), Known::new(null.estimates(), factors))
                        });
                        Ok(found.collect::<(Vec<_>, Vec<_>)>())
                    })
                })
            })?;
            let (fits, known) = (List::from_values(fits), List::from_values(known));
            Ok(list!(records = records, fields = fields(&layout), fits = fits, known = known))
        })
    })
}

// The same on the dense solver, without the null fit.
#[extendr]
fn rs_scan_dense(model: DenseModel, view: View, settings: Settings, job: Job) -> List {
    let options = settings.options();
    reply(|| {
        let source = CodedMarkers::new(&view, model.response(), &settings)?;
        let sample_ranks = indices(&model.sample_ranks)?;
        let layout = Layout::new(model.response().ncols(), source.terms(), options);
        let (records, ()) = records(layout.width(), source.count(), |records| {
            model.with_plain(|plain| {
                job.run(|monitor| {
                    plain.with_null(monitor, |null| {
                        mixed::lines::scan(null, &source, options, &sample_ranks, records)
                    })
                })
            })
        })?;
        Ok(list!(records = records, fields = fields(&layout)))
    })
}

/// An R matrix with a column for each marker, every cell of which `fill` writes in place.
fn records<T>(
    height: usize,
    markers: usize,
    fill: impl FnOnce(&mut [f64]) -> Outcome<T>,
) -> Outcome<(Robj, T)> {
    let mut records = unset::<f64>(Rtype::Doubles, height * markers)?;
    let value = fill((&mut records).try_into()?)?;
    records.set_attrib("dim", [height as i32, markers as i32])?;
    Ok((records, value))
}

fn fields(layout: &Layout) -> List {
    let rows =
        |field| Robj::from(layout.range(field).map(|row| row as i32 + 1).collect::<Vec<_>>());
    List::from_pairs(Field::NAMED.map(|(field, name)| (name, rows(field))))
}

#[derive(TryFromList)]
struct NullDraws {
    count: usize,
    seed: u32,
}

#[extendr]
fn rs_smallest_p_values(
    model: Model,
    view: View,
    settings: Settings,
    draws: NullDraws,
    job: Job,
) -> List {
    let NullDraws { count, seed } = draws;
    reply(|| {
        model.with_plain(|model| {
            let source = CodedMarkers::new(&view, model.response(), &settings)?;
            let draws = Draws { count, traits: model.traits(), seed: seed.into() };
            job.run(|monitor| {
                reml::scan::smallest_p_values(&model.design(), &source, &draws, monitor)
            })
        })
    })
}

// For each status of a record, its code, its name and whether such a marker was tested.
#[extendr]
fn rs_statuses() -> List {
    list!(
        code = Status::NAMED.map(|(status, _)| status as i32).to_vec(),
        name = Status::NAMED.map(|(_, name)| name).to_vec(),
        tested = Status::NAMED.map(|(status, _)| status.is_tested()).to_vec()
    )
}

extendr_module! {
    mod scan;
    fn rs_scan;
    fn rs_scan_dense;
    fn rs_smallest_p_values;
    fn rs_statuses;
}
