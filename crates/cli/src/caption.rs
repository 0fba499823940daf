//! `doubletake caption`

use std::path::PathBuf;

use anyhow::{Context, Result};
use engine::{Tile, go_on};
use serde_json::{Value, json};
use trace::{Cause, CutReason, EndReason, Passage, View};

use crate::options::{DecodingOptions, ModelOptions, read};
use crate::output::print;

/// Describe a picture, or answer a question about it.
#[derive(clap::Args)]
pub struct Args {
    image: PathBuf,
    #[command(flatten)]
    decoding: DecodingOptions,
    #[command(flatten)]
    model: ModelOptions,
}

pub async fn run(args: Args, as_json: bool) -> Result<()> {
    let settings = args.decoding.settings()?;
    let tile =
        Tile::decode(&read(&args.image)?).with_context(|| args.image.display().to_string())?;
    let engine = args.model.load().await?;
    let settings = engine.resolve(&settings)?;
    let features = args.model.feature_cache().of_tile(&engine, &tile).await?;
    let mut events = Vec::new();
    engine
        .caption(&features, &settings, |event| events.push(event), go_on)
        .await?;

    let view = View::of(&events);
    let end = view.end.context("the run did not end")?;
    if !as_json {
        report_removals(&view);
        if end.reason == EndReason::OutOfAttempts {
            eprintln!(
                "out of attempts: the answer ends before the sentence that was still in doubt"
            );
        }
        return print(view.text());
    }
    let token = |token: &trace::ShownToken| json!({ "id": token.id, "text": token.text, "entropy": token.entropy, "un": token.un });
    let discarded = |gone: &trace::Discarded| json!({ "at": gone.at, "text": gone.passage.text(), "phrases": phrases(&gone.passage) });
    print(json!({
        "text": view.text(),
        "tokens": view.kept.tokens.iter().map(token).collect::<Value>(),
        "phrases": phrases(&view.kept),
        "discarded": view.discarded.iter().map(discarded).collect::<Value>(),
        "rewinds": view.rewinds(),
        "decoder_steps": end.decoder_steps,
        "end": end.reason,
        "settings": settings,
        "source": engine.source(),
    }))
}

/// Each checked phrase with its ⟨UN⟩.
pub fn phrases(passage: &Passage) -> Value {
    let phrase = |phrase: &trace::ShownPhrase| json!({ "text": phrase_text(passage, phrase), "un": phrase.un, "outcome": phrase.outcome });
    passage.phrases.iter().map(phrase).collect()
}

pub fn phrase_text(passage: &Passage, phrase: &trace::ShownPhrase) -> String {
    let text: String = passage.tokens[phrase.tokens.clone()]
        .iter()
        .map(|token| &*token.text)
        .collect();
    text.trim().to_owned()
}

fn report_removals(view: &View) {
    for gone in &view.discarded {
        let verb = match gone.cause {
            Cause::Rewind(_) => "took back",
            Cause::Cut(CutReason::Doubted) => "deleted the sentence with",
            Cause::Cut(CutReason::Unfinished) => continue,
        };
        for phrase in gone
            .passage
            .phrases
            .iter()
            .filter(|phrase| phrase.outcome.is_rejection())
        {
            eprintln!(
                "{verb} \"{}\" (⟨UN⟩ {:.2})",
                phrase_text(&gone.passage, phrase),
                phrase.un
            );
        }
    }
}
