//! `doubletake premises`

use anyhow::{Result, ensure};
use serde_json::{Value, json};
use train::premises::{self, Exchange};

use crate::options::{DecodingOptions, ModelOptions};
use crate::output::print;
use crate::train::{Data, findings_json, print_findings, with_library};

/// Ask the colour of absent and of present things, and count the answers that go along or refuse.
#[derive(clap::Args)]
#[command(
    mut_arg("prompt", |arg| arg.hide(true).conflicts_with("images")),
    mut_arg("max_tokens", |arg| arg.default_value("24")),
    mut_arg("captions", |arg| arg.required(true))
)]
pub struct Args {
    #[command(flatten)]
    data: Data,
    #[command(flatten)]
    decoding: DecodingOptions,
    #[command(flatten)]
    model: ModelOptions,
}

pub async fn run(args: Args, as_json: bool) -> Result<()> {
    let (corpus, settings) = (args.data.read(&[])?, args.decoding.settings()?);
    let exchanges = with_library(&args.model, async |library| {
        premises::ask(library, &corpus, &settings).await
    })
    .await?;
    ensure!(
        !exchanges.is_empty(),
        "there is nothing to ask: the captions must name COCO classes, and not the same in every picture"
    );
    let findings = premises::findings(&exchanges);
    if !as_json {
        return print_findings(&findings);
    }
    let item = |it: &Exchange| json!({ "image": it.image, "question": it.question, "fair": it.is_fair, "text": it.answer });
    let answers: Value = exchanges.iter().map(item).collect();
    print(json!({ "items": findings_json(&findings), "answers": answers }))
}
