//! `doubletake merge`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use score::run::Run;

use crate::folder::file;

/// Join the files of `eval --shard` into one run, on standard output, for `score`.
#[derive(clap::Args)]
pub struct Args {
    #[arg(required = true)]
    shards: Vec<PathBuf>,
    /// Merge even if some jobs are in no file.
    #[arg(long)]
    partial: bool,
}

pub fn run(args: Args) -> Result<()> {
    let files: Vec<_> = args
        .shards
        .iter()
        .map(|path| file(path))
        .collect::<Result<_>>()?;
    let run = Run::merge(&files[0], &files[1..])?;
    let (done, jobs) = (run.outputs.len(), run.header.jobs);
    if done < jobs {
        let cause = format!("these files hold {done} of the run's {jobs} jobs");
        ensure!(
            args.partial,
            "{cause}: add the other shards, finish them, or pass --partial"
        );
        eprintln!("note: {cause}");
    }
    Ok(std::io::stdout().write_all(&run.to_file("").bytes)?)
}
