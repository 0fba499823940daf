//! `doubletake baseline`

use std::path::PathBuf;

use anyhow::Result;
use engine::{Batch, go_on};
use serde_json::json;
use trace::View;
use train::baseline::{Baseline, Signal};

use crate::folder;
use crate::options::{DecodingOptions, ModelOptions};
use crate::output::{print, stages};

/// Caption pictures with the verifier replaced by entropy or by chance. Prints JSON Lines for `score`.
#[derive(clap::Args)]
pub struct Args {
    #[arg(value_parser = ["entropy", "random"])]
    signal: String,
    #[arg(long, value_name = "DIR")]
    images: PathBuf,
    #[command(flatten)]
    decoding: DecodingOptions,
    #[command(flatten)]
    model: ModelOptions,
}

pub async fn run(args: Args) -> Result<()> {
    let signal = if args.signal == "entropy" {
        Signal::Entropy
    } else {
        Signal::Random
    };
    let (settings, names) = (args.decoding.settings()?, folder::pictures(&args.images)?);
    let engine = args.model.load().await?;
    let (settings, batch, features) = (
        settings.resolved(None),
        Batch::new(&engine),
        args.model.feature_cache(),
    );
    let job = async |(index, name): (u64, &String)| {
        let session = batch.session(features.of_file(&engine, &args.images.join(name)).await?);
        let (mut model, mut events) = (
            Baseline::new(session, signal, settings.seed ^ index),
            Vec::new(),
        );
        decode::run(&mut model, &settings, |event| events.push(event)).await?;
        let view = View::of(&events);
        let (steps, kept) = (
            view.end.map(|end| end.decoder_steps),
            view.kept.tokens.len(),
        );
        anyhow::Ok(
            json!({ "image": name, "text": view.text(), "decoder_steps": steps, "kept_tokens": kept }),
        )
    };
    let (progress, mut done) = (stages(), 0);
    let show = |line: Result<_>| {
        done += 1;
        progress("Captioning", done, names.len());
        print(line?)
    };
    batch.run((0..).zip(&names).map(job), go_on, show).await
}
