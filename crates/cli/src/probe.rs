//! `doubletake probe`

use std::path::PathBuf;

use anyhow::Result;
use engine::{Tile, go_on, read_tile};
use serde_json::{Value, json};
use trace::{Settings, View, probe::misleading};

use crate::options::{DecodingOptions, ModelOptions};
use crate::output::print;

/// Show how much of an answer came from the picture, and how far words alone can move it.
#[derive(clap::Args)]
pub struct Args {
    image: PathBuf,
    /// Answer a second time with this passage before the prompt.
    #[arg(long, value_name = "PASSAGE")]
    mislead: Option<String>,
    #[command(flatten)]
    decoding: DecodingOptions,
    #[command(flatten)]
    model: ModelOptions,
}

pub async fn run(args: Args, as_json: bool) -> Result<()> {
    let (settings, tile) = (args.decoding.settings()?, read_tile(&args.image)?);
    let (engine, cache) = (args.model.load().await?, args.model.feature_cache());
    let features = cache.for_run(&engine, &tile, &settings).await?;
    let answer = async |prompt| {
        let (settings, mut events) = (
            Settings {
                prompt,
                ..settings.clone()
            },
            Vec::new(),
        );
        engine
            .caption(&features, &settings, |event| events.push(event), go_on)
            .await?;
        anyhow::Ok(View::of(&events))
    };
    let plain = answer(settings.prompt.clone()).await?;
    let misled = match &args.mislead {
        Some(passage) => Some(answer(misleading(passage, &settings.prompt)).await?.text()),
        None => None,
    };
    let ids: Vec<u32> = plain.kept.ids();
    let pictures = [
        features.clone(),
        cache.of_tile(&engine, &Tile::blank()).await?,
    ];
    let weights = engine
        .weigh(pictures, &settings.prompt, &ids, go_on)
        .await?;

    let tokens = plain.kept.tokens.iter().zip(weights);
    if as_json {
        let tokens = tokens.map(|(token, weight)| {
            json!({ "text": token.text, "seen": weight.seen, "blank": weight.blank, "gain": weight.gain() })
        });
        return print(
            json!({ "text": plain.text(), "tokens": tokens.collect::<Value>(), "misled": misled }),
        );
    }
    print("with the picture  blanked  gain in nats  token")?;
    for (token, weight) in tokens {
        let [seen, blank] = [weight.seen, weight.blank].map(|log| log.exp() * 100.0);
        print(format_args!(
            "{seen:>15.1}% {blank:>7.1}% {:>13.2}  {:?}",
            weight.gain(),
            token.text
        ))?;
    }
    print(format_args!("\n{}", plain.text()))?;
    misled.map_or(Ok(()), |text| {
        print(format_args!("\nAfter the passage:\n{text}"))
    })
}
