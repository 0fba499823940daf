//! `doubletake eval`

use std::fs;
use std::io::Write;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use engine::{Batch, Engine, Scoring, go_on};
use score::run::Run;
use trace::Settings;
use trace::batch::{Header, Job, Output, Shard, line};

use super::LabelOptions;
use super::report::{ExportOptions, measure, warn};
use crate::download::text_encoder;
use crate::folder::{file, pictures};
use crate::options::{DecodingOptions, ModelOptions};
use crate::output::stages;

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

    let unreadable = work(&args, &engine, &settings, &plan.jobs, &mut log).await?;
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

/// Does the unfinished jobs, and returns how many it had to skip.
async fn work(
    args: &Args,
    engine: &Engine,
    settings: &Settings,
    jobs: &[Job],
    log: &mut Log,
) -> Result<usize> {
    let unfinished: Vec<usize> = log.run.unfinished().collect();
    let (batch, features) = (&Batch::new(engine), &args.model.feature_cache());
    let answer = async |index: usize| {
        let (job, mut events) = (&jobs[index], Vec::new());
        let features = features
            .of_file(engine, &args.images.join(&job.image))
            .await?;
        batch
            .session(features)
            .caption(&job.settings(settings), |event| events.push(event))
            .await?;
        Ok::<_, engine::Error>(Output::new(index, job, &events))
    };
    let (progress, total) = (stages(), unfinished.len());
    let (mut done, mut unreadable) = (0, 0);
    let keep = |result| {
        done += 1;
        progress("generating", done, total);
        match result {
            Ok(output) => log.add(output),
            Err(error @ engine::Error::File { .. }) => {
                unreadable += 1;
                eprintln!("skipped {error}");
                Ok(())
            }
            Err(error) => Err(error.into()),
        }
    };
    batch
        .run(unfinished.into_iter().map(answer), go_on, keep)
        .await?;
    Ok(unreadable)
}

/// A run, and the file to which it is appended.
struct Log {
    run: Run,
    file: Option<fs::File>,
}

impl Log {
    fn open(path: Option<&Path>, header: Header) -> Result<Self> {
        let mut run = Run {
            header,
            outputs: Default::default(),
        };
        let Some(path) = path else {
            return Ok(Self { run, file: None });
        };
        let failed = || format!("cannot write {}", path.display());
        let mut out = fs::File::options()
            .create(true)
            .append(true)
            .open(path)
            .with_context(failed)?;
        let saved = file(path)?;
        if !saved.bytes.is_empty() {
            run = Run::resume(&saved, &run.header)
                .context("cannot resume, so choose another --out")?;
            eprintln!(
                "resuming {}: {} jobs are done",
                saved.name,
                run.outputs.len()
            );
        }
        // A kill may have left part of a line.
        let whole = Run::whole_lines(&saved.bytes);
        fs::File::options()
            .write(true)
            .open(path)
            .and_then(|file| file.set_len(whole as u64))
            .with_context(failed)?;
        if whole == 0 {
            out.write_all(line(&run.header).as_bytes())
                .with_context(failed)?;
        }
        Ok(Self {
            run,
            file: Some(out),
        })
    }

    fn add(&mut self, output: Output) -> Result<()> {
        if let Some(file) = &mut self.file {
            file.write_all(line(&output).as_bytes())
                .context("cannot write to --out")?;
        }
        self.run.outputs.insert(output.job, output);
        Ok(())
    }
}
