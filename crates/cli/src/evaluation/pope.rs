//! `doubletake pope`

use std::io::Write;
use std::path::PathBuf;

use anyhow::Result;
use trace::batch::Pope;

use crate::folder::{file, pictures};

/// Write POPE questions about annotated pictures to standard output, for `eval --questions`.
#[derive(clap::Args)]
pub struct Args {
    /// COCO instance annotations.
    #[arg(long, value_name = "FILE")]
    instances: PathBuf,
    /// Ask only about the pictures in this folder.
    #[arg(long, value_name = "DIR")]
    images: Option<PathBuf>,
    /// Which absent objects to ask about: random, popular or adversarial.
    #[arg(long, default_value = "random", value_parser = super::by_name::<Pope>)]
    kind: Pope,
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub fn run(args: Args) -> Result<()> {
    let pictures = args
        .images
        .as_deref()
        .map(pictures)
        .transpose()?
        .unwrap_or_default();
    let questions =
        score::pope::questions(&file(&args.instances)?, &pictures, args.kind, args.seed)?;
    Ok(std::io::stdout().write_all(&questions.bytes)?)
}
