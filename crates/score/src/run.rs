//! Reads, resumes and merges the run files that `trace::batch` describes.

use std::collections::BTreeMap;

use serde_json::Value;
use trace::batch::{Header, Output, Shard, line};
use trace::score::File;

use crate::files::{self, Fault, FileError, Record};

#[derive(Clone, Debug, PartialEq)]
pub struct Run {
    pub header: Header,
    /// By job.
    pub outputs: BTreeMap<usize, Output>,
}

impl Run {
    /// Reads a run's file. A last line without its line break was cut by a kill, and is left out.
    pub fn read(file: &File) -> Result<Self, FileError> {
        let whole = match Self::whole_lines(&file.bytes) {
            0 => file.bytes.len(),
            whole => whole,
        };
        let file = File {
            name: file.name.clone(),
            bytes: file.bytes[..whole].to_vec(),
        };
        files::read(&file, |text| {
            let fault = |index: usize, error: serde_json::Error| {
                Fault::at(
                    index + 1,
                    format!("this is not part of a run that `eval --out` wrote: {error}"),
                )
            };
            let mut lines = text
                .lines()
                .enumerate()
                .filter(|(_, line)| !line.trim().is_empty());
            let (index, first) = lines.next().unwrap_or_default();
            let header = serde_json::from_str(first).map_err(|error| fault(index, error))?;
            let mut outputs = BTreeMap::new();
            for (index, line) in lines {
                let output: Output =
                    serde_json::from_str(line).map_err(|error| fault(index, error))?;
                outputs.insert(output.job, output);
            }
            Ok(Self { header, outputs })
        })
    }

    /// How many bytes belong to lines that were written to their end.
    pub fn whole_lines(bytes: &[u8]) -> usize {
        bytes
            .iter()
            .rposition(|&byte| byte == b'\n')
            .map_or(0, |at| at + 1)
    }

    /// Reads a run's file in order to continue it, which is right only under the same header.
    pub fn resume(file: &File, header: &Header) -> Result<Self, FileError> {
        let run = Self::read(file)?;
        let shard = run.header.shard;
        let other_shard = (shard != header.shard).then(|| format!("it is shard {shard}"));
        match difference(header, &run.header).or(other_shard) {
            Some(how) => {
                Err(Fault::whole(format!("this file holds another run: {how}")).in_file(&file.name))
            }
            None => Ok(run),
        }
    }

    /// Joins the shards of one run. Jobs that none of them finished are left in `unfinished`.
    pub fn merge(first: &File, others: &[File]) -> Result<Self, FileError> {
        let mut merged = Self::read(first)?;
        merged.header.shard = Shard::WHOLE;
        for file in others {
            let run = Self::read(file)?;
            let refuse = |cause: String| Err(Fault::whole(cause).in_file(&file.name));
            if let Some(how) = difference(&merged.header, &run.header) {
                return refuse(format!(
                    "this is not a shard of the run in {}: {how}",
                    first.name
                ));
            }
            for (job, output) in run.outputs {
                if let Some(twice) = merged.outputs.insert(job, output) {
                    return refuse(format!("{} is in an earlier shard too", twice.image));
                }
            }
        }
        Ok(merged)
    }

    /// The jobs of this shard that have no output yet.
    pub fn unfinished(&self) -> impl Iterator<Item = usize> {
        (0..self.header.jobs)
            .filter(|job| self.header.shard.holds(*job) && !self.outputs.contains_key(job))
    }

    /// The run's file, with its outputs in job order.
    pub fn to_file(&self, name: &str) -> File {
        let text: String = std::iter::once(line(&self.header))
            .chain(self.outputs.values().map(line))
            .collect();
        File {
            name: name.to_owned(),
            bytes: text.into_bytes(),
        }
    }
}

/// Says how another run's header differs from ours, shards aside.
fn difference(ours: &Header, other: &Header) -> Option<String> {
    let objects = [ours, other]
        .into_iter()
        .filter_map(|each| each.settings.as_object());
    let mut names = objects.flat_map(|object| object.keys());
    let name = names.find(|&name| ours.settings[name] != other.settings[name])?;
    Some(format!(
        "its \"{name}\" is {}, not {}",
        other.settings[name], ours.settings[name]
    ))
}

/// Takes a run's header off its records, and returns its settings. Other files give null.
pub(crate) fn take_settings(records: &mut Vec<Record>) -> Value {
    let Some(first) = records.first() else {
        return Value::Null;
    };
    let settings = first.value("settings").cloned().unwrap_or_default();
    if first.value("shard").is_some() && !settings.is_null() {
        records.remove(0);
    }
    settings
}
