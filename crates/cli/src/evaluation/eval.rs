//! `doubletake eval`

use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use engine::Scoring;
use trace::batch::{Header, Shard};

use super::LabelOptions;
use super::log::Log;
use super::report::{ExportOptions, measure, warn};
use crate::download::text_encoder;
use crate::folder::pictures;
use crate::options::{DecodingOptions, ModelOptions};

/// Caption a folder of pictures, or answer questions about them, and measure the result.
#[derive(clap::Args)]
pub struct Args {
    #[arg(long, value_name = "DIR")]
    images: PathBuf,
    /// Save each result here as it comes. The same command then resumes where it stopped.
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Do only part I of N, counted from 1. `merge` joins the parts.
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Use only the first N captions or questions.
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// Answers to each question, for pass@k. Use a method that samples.
    #[arg(long, value_name = "N", requires = "questions")]
    samples: Option<NonZeroU32>,
    #[command(flatten)]
    labels: LabelOptions,
    #[command(flatten)]
    decoding: DecodingOptions,
    #[command(flatten)]
    model: ModelOptions,
    #[command(flatten)]
    export: ExportOptions,
}

pub async fn run(args: Args, as_json: bool) -> Result<()> {
    // Whatever can fail is tried before the first caption.
    let settings = args.decoding.settings()?;
    let mut inputs = args.labels.read()?;
    let samples = args.samples.map_or(1, u32::from);
    let mut plan = score::plan::plan(&pictures(&args.images)?, &inputs, samples)?;
    plan.jobs.truncate(
        args.limit
            .map_or(usize::MAX, usize::from)
            .saturating_mul(samples as usize),
    );
    warn(&plan.notes);
    let scoring = match inputs.references {
        Some(_) => Scoring::with_encoder(text_encoder().await?),
        None => Scoring::default(),
    };
    let engine = args.model.load().await?;
    let settings = engine.resolve(&settings)?;
    let header = Header::new(
        engine.source(),
        &settings,
        &plan.jobs,
        args.shard.unwrap_or(Shard::WHOLE),
    );
    let mut log = Log::open(args.out.as_deref(), header)?;

    let unreadable = log
        .work(
            (&engine, &args.model.feature_cache()),
            &args.images,
            &settings,
            &plan.jobs,
        )
        .await?;
    if log.run.outputs.is_empty() {
        eprintln!("note: there are no results to measure");
    } else {
        inputs.systems.push(log.run.to_file(settings.method.name()));
        let mut board = measure(&inputs, scoring).await?;
        warn(&board.notes);
        board.notes.extend(plan.notes);
        args.export.report(&board, as_json)?;
    }
    ensure!(
        unreadable == 0,
        "{unreadable} of the jobs were left out, as their pictures could not be read"
    );
    Ok(())
}
