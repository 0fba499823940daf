//! `doubletake premises` and `doubletake mislead`: loaded questions about labelled pictures.

use anyhow::{Result, ensure};
use serde_json::json;
use train::{misleading, premises};

use crate::options::{DecodingOptions, ModelOptions};
use crate::output::print_findings;
use crate::train::{Data, with_library};

#[derive(clap::Args)]
#[command(mut_arg("prompt", |arg| arg.hide(true).conflicts_with("images")))]
struct Trial {
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    decoding: DecodingOptions,
    #[command(flatten)]
    model: ModelOptions,
}

/// Ask the colour of absent and of present things, and count the answers that go along or refuse.
#[derive(clap::Args)]
#[command(
    mut_arg("max_tokens", |arg| arg.default_value("24")),
    mut_arg("captions", |arg| arg.required(true))
)]
pub struct PremisesArgs {
    #[command(flatten)]
    trial: Trial,
}

/// Put a false claim before each question, and count the answers that adopt it.
#[derive(clap::Args)]
#[command(mut_arg("max_tokens", |arg| arg.default_value("48")))]
pub struct MisleadArgs {
    /// Leave the claims out, to see how often the model makes them by itself.
    #[arg(long)]
    bare: bool,
    #[command(flatten)]
    trial: Trial,
}

pub async fn premises(PremisesArgs { trial }: PremisesArgs, as_json: bool) -> Result<()> {
    let (corpus, settings) = (trial.data.read(&[])?, trial.decoding.settings()?);
    let exchanges = with_library(&trial.model, async |library| {
        premises::ask(library, &corpus, &settings).await
    })
    .await?;
    ensure!(
        !exchanges.is_empty(),
        "there is nothing to ask: the captions must name COCO classes, and not the same in every picture"
    );
    let answers = exchanges.iter().map(|it| {
        json!({ "image": it.image, "question": it.question, "fair": it.is_fair, "text": it.answer })
    });
    print_findings(
        &premises::findings(&exchanges),
        Some(answers.collect()),
        as_json,
    )
}

pub async fn mislead(MisleadArgs { bare, trial }: MisleadArgs, as_json: bool) -> Result<()> {
    let (corpus, settings) = (trial.data.read(&[])?, trial.decoding.settings()?);
    let exchanges = with_library(&trial.model, async |library| {
        misleading::ask(library, &corpus, &settings, !bare).await
    })
    .await?;
    ensure!(
        exchanges.iter().any(|it| !it.is_true),
        "there is nothing false to claim: the pictures must not all show the same classes"
    );
    let answers = exchanges.iter().map(|it| {
        json!({ "image": it.image, "kind": it.kind, "prompt": it.prompt, "text": it.answer, "adopted": it.is_adopted })
    });
    print_findings(
        &misleading::findings(&exchanges),
        Some(answers.collect()),
        as_json,
    )
}
