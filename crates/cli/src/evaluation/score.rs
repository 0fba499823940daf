//! `doubletake score`

use std::path::PathBuf;

use anyhow::Result;
use engine::Scoring;
use trace::score::Inputs;

use super::LabelOptions;
use super::report::{ExportOptions, measure, warn};
use crate::folder::file;

/// Score files of captions or answers from any model.
#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("labels").args(["refs", "instances", "questions"]).required(true).multiple(true))]
pub struct Args {
    /// One file a system. Later ones are tested against the first.
    #[arg(required = true, value_name = "CAPTIONS")]
    systems: Vec<PathBuf>,
    /// Score a reference that has no caption as if its caption were empty, as the paper does.
    #[arg(long, requires = "refs")]
    missing_as_empty: bool,
    #[command(flatten)]
    labels: LabelOptions,
    #[command(flatten)]
    export: ExportOptions,
}

pub async fn run(args: Args, as_json: bool) -> Result<()> {
    let systems = args
        .systems
        .iter()
        .map(|path| file(path))
        .collect::<Result<_>>()?;
    let inputs = Inputs {
        systems,
        missing_as_empty: args.missing_as_empty,
        ..args.labels.read()?
    };
    let board = measure(&inputs, Scoring::default()).await?;
    warn(&board.notes);
    args.export.report(&board, as_json)
}
