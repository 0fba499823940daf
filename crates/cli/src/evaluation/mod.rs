//! The commands that measure captions and answers, and the flags that they share.

pub mod eval;
pub mod explain;
mod log;
pub mod map;
pub mod merge;
pub mod pope;
mod report;
pub mod score;

use std::path::PathBuf;

use anyhow::Result;
use serde::de::DeserializeOwned;
use trace::score::{Counting, Inputs};

use crate::folder::file;

#[derive(clap::Args)]
#[command(next_help_heading = "Labels")]
struct LabelOptions {
    /// Reference captions, for HalFscore: COCO's JSON, JSON Lines, CSV or TSV.
    #[arg(long, visible_alias = "captions", value_name = "FILE")]
    refs: Option<PathBuf>,
    /// How HalFscore counts: published, or strict, which also charges for all that is said of an absent object.
    #[arg(long, default_value = "published", value_parser = by_name::<Counting>, value_name = "RULE")]
    counting: Counting,
    /// COCO instance annotations, for CHAIR.
    #[arg(long, value_name = "FILE")]
    instances: Option<PathBuf>,
    /// A synonym list for CHAIR in place of ours, such as the published one.
    #[arg(long, value_name = "FILE", requires = "instances")]
    synonyms: Option<PathBuf>,
    /// Questions with their right answers, POPE's included.
    #[arg(long, value_name = "FILE", conflicts_with_all = ["refs", "instances"])]
    questions: Option<PathBuf>,
}

impl LabelOptions {
    fn read(&self) -> Result<Inputs> {
        let read = |path: &Option<PathBuf>| path.as_deref().map(file).transpose();
        Ok(Inputs {
            references: read(&self.refs)?,
            instances: read(&self.instances)?,
            synonyms: read(&self.synonyms)?,
            questions: read(&self.questions)?,
            counting: self.counting,
            ..Inputs::default()
        })
    }
}

/// Reads a flag's value as the variant that bears this name in JSON.
fn by_name<T: DeserializeOwned>(name: &str) -> serde_json::Result<T> {
    serde_json::from_value(name.into())
}
