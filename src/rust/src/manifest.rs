//! Manifests: JSON objects of strings and whole numbers that describe a folder's files.

use std::fs;

use extendr_api::prelude::*;
use serde_json::{Map, Value};

use crate::failure::{Failure, reply};
use crate::job::Job;

#[extendr]
fn rs_write_manifest(fields: List, path: &str, job: Job) -> List {
    reply(|| {
        let mut object = Map::new();
        for (name, value) in fields.iter() {
            let value = match value.as_str() {
                Some(text) => Value::from(text),
                None => Value::from(i64::try_from(&value)?),
            };
            object.insert(name.into(), value);
        }
        let text = format!("{:#}\n", Value::Object(object));
        let failed = |error| Failure::new("file", format!("Cannot write '{path}': {error}."));
        job.run(|_| fs::write(path, text).map_err(failed))
    })
}

#[extendr]
fn rs_read_manifest(path: &str, job: Job) -> List {
    reply(|| {
        let read = || -> std::io::Result<Map<String, Value>> {
            Ok(serde_json::from_slice(&fs::read(path)?)?)
        };
        let failed = |error| Failure::new("file", format!("Cannot read '{path}': {error}."));
        let object = job.run(|_| read().map_err(failed))?;
        let values = object.values().map(|value| match value.as_str() {
            Some(text) => Robj::from(text),
            None => Robj::from(value.as_f64()),
        });
        Ok(List::from_names_and_values(object.keys(), values)?)
    })
}

extendr_module! {
    mod manifest;
    fn rs_write_manifest;
    fn rs_read_manifest;
}
