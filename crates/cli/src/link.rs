//! `doubletake link`

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use engine::{Scoring, Tile, go_on};
use serde_json::{Value, json};
use trace::{AdapterChoice, Fingerprint, Picture, Run, Verdict, link};

use crate::download::text_encoder;
use crate::engines::Engines;
use crate::gallery::{self, Entry};
use crate::options::{ModelOptions, read};
use crate::output::{print, progress};

/// Make a link to a run, or check that links reproduce.
#[derive(clap::Args)]
pub struct Args {
    /// From `caption --save` or from the page. A PNG that the page exported will do.
    #[arg(required_unless_present = "check", conflicts_with = "check")]
    run_file: Option<PathBuf>,
    /// Reproduce each link in this file: one a line, after a name if you like.
    #[arg(long, value_name = "FILE")]
    check: Option<PathBuf>,
    /// Where the page is served.
    #[arg(
        long,
        env = "DOUBLETAKE_SITE",
        default_value = "http://127.0.0.1:8080/",
        value_name = "URL"
    )]
    site: String,
    #[command(flatten)]
    model: ModelOptions,
}

pub async fn run(args: Args, as_json: bool) -> Result<()> {
    match &args.run_file {
        Some(path) => make(path, &args.site, as_json),
        None => {
            check(
                &args.check.context("no file of links")?,
                &args.model,
                as_json,
            )
            .await
        }
    }
}

fn make(path: &Path, site: &str, as_json: bool) -> Result<()> {
    let run = trace::file::open(&read(path)?)
        .with_context(|| format!("cannot open {}", path.display()))?;
    let url = link::url(site, &run);
    if matches!(run.picture, Picture::Own { .. }) {
        eprintln!("the picture is included in this link");
    }
    if url.len() > link::CHAT_LIMIT {
        eprintln!(
            "this link has {} characters, and chat programs may cut it at {}",
            url.len(),
            link::CHAT_LIMIT
        );
    }
    if as_json {
        print(json!({ "url": url }))
    } else {
        print(url)
    }
}

async fn check(path: &Path, model: &ModelOptions, as_json: bool) -> Result<()> {
    let file = read(path)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&file);
    let lines: Vec<_> = (1..)
        .zip(text.lines().map(str::trim))
        .filter(|(_, line)| !line.is_empty())
        .collect();
    let mut checker = Checker {
        engines: Engines::new(model),
        given: model.adapter_file()?.map(|file| Fingerprint::of(&file)),
        scoring: Scoring::default(),
    };
    let (bar, mut items) = (progress("checking", lines.len()), Vec::new());
    for (number, line) in lines {
        let (name, url) = split_name(line);
        let (verdict, detail) = match open(url) {
            Ok((run, _)) if let Some(lack) = checker.lack(&run) => ("differs", lack),
            Ok((run, tile)) => {
                let verdict = checker
                    .verdict(&run, &tile)
                    .await
                    .with_context(|| format!("line {number}"))?;
                (verdict.name(), verdict.to_string())
            }
            Err(error) => ("invalid", format!("This link cannot be opened: {error:#}.")),
        };
        if !as_json {
            bar.suspend(|| print(format_args!("{number}\t{name}\t{verdict}\t{detail}")))?;
        }
        items.push(json!({ "line": number, "name": name, "verdict": verdict, "detail": detail }));
        bar.inc(1);
    }
    bar.finish_and_clear();
    if as_json {
        print(json!({ "items": Value::from(items) }))
    } else {
        Ok(())
    }
}

/// Whatever stands before the address, and the address. The line may be a row of a spreadsheet.
fn split_name(line: &str) -> (&str, &str) {
    let is_gap = |letter: char| letter.is_whitespace() || ",;\"".contains(letter);
    let fragment = line.rfind("#/").unwrap_or(0);
    let name = line[..fragment].trim_end_matches(|last| !is_gap(last));
    let url = line[name.len()..].split(is_gap).next().unwrap_or_default();
    (name.trim_matches(is_gap).trim_end_matches(':'), url)
}

fn open(url: &str) -> Result<(Run, Tile)> {
    let run = link::from_url(url)?;
    let tile = Tile::decode(gallery::file_of(&run.picture)?)?;
    Ok((run, tile))
}

/// Loads each model when a link first needs it.
struct Checker<'a> {
    engines: Engines<'a>,
    /// The hash of `--adapter`.
    given: Option<Fingerprint>,
    scoring: Scoring,
}

impl Checker<'_> {
    /// What to say of a run whose adapter is not at hand.
    fn lack(&self, run: &Run) -> Option<String> {
        let hash = run.source.adapter.as_ref()?.hash;
        let remedy = match self.given {
            _ if AdapterChoice(Some(hash)).shipped().is_some() => return None,
            Some(given) if given == hash => return None,
            Some(given) => format!("--adapter is another one, {given}"),
            None => "Give its file with --adapter".to_owned(),
        };
        Some(format!(
            "It was not run: it was made with the adapter {hash}, which does not come with Doubletake. {remedy}."
        ))
    }

    async fn verdict(&mut self, run: &Run, tile: &Tile) -> Result<Verdict> {
        let (options, wanted) = (self.engines.options, AdapterChoice::of(&run.source));
        let model_hash = self.engines.with(None).await?.source().model_hash;
        let adapter = match wanted.shipped() {
            // The verdict then names the weights, which the adapter would not fit.
            _ if wanted.is_none() || run.source.model_hash != model_hash => None,
            Some(shipped) => Some(shipped.name),
            None => options.adapter.as_deref(),
        };
        let engine = self.engines.with(adapter).await?;
        let features = options
            .feature_cache()
            .for_run(engine, tile, &run.settings)
            .await?;
        let verdict = engine.reproduce(&features, run, go_on).await?;
        if run.score.is_none() || matches!(verdict, Verdict::Differs(_)) {
            return Ok(verdict);
        }
        let reference = match (&run.reference, &run.picture) {
            (Some(reference), _) => reference,
            (None, Picture::Gallery { id, .. }) => &*Entry::find(id)?.reference,
            (None, Picture::Own { .. }) => "",
        };
        let score = self
            .scoring
            .score(&run.view().text(), &[reference], text_encoder)
            .await?;
        Ok(verdict.with_score(run, &score))
    }
}
