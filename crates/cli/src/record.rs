//! `doubletake record`

use std::collections::{BTreeMap, btree_map::Entry::Vacant};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use engine::{Batch, Engine, Scoring, Tile, go_on};
use serde::de::DeserializeOwned;
use trace::batch::line;
use trace::method::{BASES, TAU, WHOLE_SENTENCES};
use trace::probe::{Probes, Weight, misleading};
use trace::recordings::{self, Index, Point};
use trace::{Method, Run, Settings};

use crate::download::text_encoder;
use crate::gallery::{Entry, GALLERY};
use crate::options::{ModelOptions, read};
use crate::output::{print, progress};

/// The verifier's own τ takes the place of the nearest of these.
const TAUS: [f64; 4] = [0.15, 0.3, 0.5, 0.8];
/// The curve of a sweep needs more, at temperature 0.
const SWEEP_TAU: f64 = 0.07;
const ANSWER_TOKENS: usize = 48;
const SAMPLE_TEMPERATURES: [f64; 3] = [0.3, 0.7, 1.2];
const REVERSE_TEMPERATURES: [f64; 2] = [0.0, 0.7];

/// Make the recordings that the page plays until the model is loaded.
#[derive(clap::Args)]
pub struct Args {
    /// Where they go. Its featured.json, if it has one, names further runs to make, and its
    /// passages.json has a misleading passage and a question for each picture's probes.
    #[arg(long, default_value = "www/recordings", value_name = "DIR")]
    out: PathBuf,
    /// Record the grid for this gallery picture only. May be repeated.
    #[arg(long, value_name = "ID")]
    picture: Vec<String>,
    #[command(flatten)]
    model: ModelOptions,
}

/// A run that the page or a lesson asks for by name.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Featured {
    picture: String,
    #[serde(default)]
    method: Method,
    prompt: Option<String>,
    #[serde(default)]
    seed: u64,
    /// As after `--set`.
    #[serde(default)]
    set: Vec<String>,
}

/// The misleading probe of one picture.
#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields)]
struct Passage {
    passage: String,
    question: String,
}

struct Take {
    file: String,
    entry: &'static Entry,
    settings: Settings,
}

pub async fn run(args: Args, as_json: bool) -> Result<()> {
    let entries: Vec<&Entry> = match args.picture.is_empty() {
        true => GALLERY.iter().collect(),
        false => args
            .picture
            .iter()
            .map(|id| Entry::find(id))
            .collect::<Result<_>>()?,
    };
    let featured = featured(&args.out.join("featured.json"))?;
    let mut passages: BTreeMap<String, Passage> = wishes(&args.out.join("passages.json"))?;
    let mut scoring = Scoring::with_encoder(text_encoder().await?);
    let engine = args.model.load().await?;

    let default_tau = engine.resolve(&Settings::default())?.get(&TAU);
    let index = Index {
        default_tau,
        pictures: entries.iter().map(|entry| entry.id.clone()).collect(),
        grid: grid(default_tau),
        featured: featured
            .iter()
            .map(|(name, take)| (name.clone(), take.file.clone()))
            .collect(),
    };
    let mut takes: Vec<Take> = featured.into_values().collect();
    let mut probes = BTreeMap::new();
    for entry in entries {
        if let Some(Passage { passage, question }) = passages.remove(&entry.id) {
            let prompts = [
                ("asked", question.clone()),
                ("misled", misleading(&passage, &question)),
            ];
            let greedy = base(Method::Greedy)?;
            let [asked, misled] = prompts.map(|(name, prompt)| {
                let file = format!("{}/{name}.run", entry.id);
                let settings = Settings {
                    prompt,
                    max_tokens: ANSWER_TOKENS,
                    ..greedy.clone()
                };
                takes.push(Take {
                    file: file.clone(),
                    entry,
                    settings,
                });
                file
            });
            probes.insert(
                &entry.id,
                Probes {
                    passage,
                    question,
                    asked,
                    misled,
                    weights: Vec::new(),
                },
            );
        }
        for point in &index.grid {
            let mut settings = base(point.method)?;
            point
                .values()
                .try_for_each(|(key, value)| settings.set(key, value))?;
            takes.push(Take {
                file: point.file(&entry.id),
                entry,
                settings,
            });
        }
    }

    let mut bytes = 0;
    for (take, mut run) in perform(&engine, &args.model, &takes).await? {
        let references = [&take.entry.reference];
        run.score = Some(
            scoring
                .score(&run.view().text(), &references, text_encoder)
                .await?,
        );
        bytes += write(&args.out.join(&take.file), &recordings::pack(&run))?;
        if take.file == index.grid[0].file(&take.entry.id)
            && let Some(mut probes) = probes.remove(&take.entry.id)
        {
            probes.weights = weigh(&engine, &args.model, take.entry, &run).await?;
            bytes += write(
                &args.out.join(Probes::file(&take.entry.id)),
                line(&probes).as_bytes(),
            )?;
        }
    }
    write(&args.out.join("index.json"), line(&index).as_bytes())?;
    match as_json {
        true => print(serde_json::json!({ "recordings": takes.len(), "bytes": bytes })),
        false => print(format_args!(
            "{} recordings, {} KB, in {}",
            takes.len(),
            bytes / 1000,
            args.out.display()
        )),
    }
}

/// Methods compare fairly only if the budget ends them all alike.
fn base(method: Method) -> Result<Settings> {
    let mut settings = Settings::new(method);
    settings.set(WHOLE_SENTENCES.key, 1.0)?;
    Ok(settings)
}

/// Greedy first.
fn grid(default_tau: f64) -> Vec<Point> {
    let point = |method, tau, temperature| Point {
        method,
        base: None,
        tau,
        temperature,
    };
    let mut grid = vec![point(Method::Greedy, None, None)];
    grid.extend(
        SAMPLE_TEMPERATURES.map(|temperature| point(Method::Sample, None, Some(temperature))),
    );
    let mut taus = TAUS;
    let gap = |tau: f64| (tau - default_tau).abs();
    if let Some(nearest) = taus.iter_mut().min_by(|a, b| gap(**a).total_cmp(&gap(**b))) {
        *nearest = default_tau;
    }
    for tau in taus {
        grid.extend(
            REVERSE_TEMPERATURES
                .map(|temperature| point(Method::Reverse, Some(tau), Some(temperature))),
        );
        grid.push(point(Method::Posthoc, Some(tau), None));
    }
    grid.push(point(Method::Reverse, Some(SWEEP_TAU), Some(0.0)));
    for &base in &BASES[1..] {
        grid.push(point(base, None, None));
        grid.push(Point {
            base: Some(base),
            ..point(Method::Reverse, Some(default_tau), Some(0.0))
        });
    }
    grid
}

/// The weight of each kept token, rounded to suit a picture of it.
async fn weigh(
    engine: &Engine,
    model: &ModelOptions,
    entry: &Entry,
    run: &Run,
) -> Result<Vec<Weight>> {
    let (cache, tile) = (model.feature_cache(), Tile::decode(entry.bytes())?);
    let pictures = [
        cache.of_tile(engine, &tile).await?,
        cache.of_tile(engine, &Tile::blank()).await?,
    ];
    let tokens: Vec<u32> = run.view().kept.ids();
    let weights = engine
        .weigh(pictures, &run.settings.prompt, &tokens, go_on)
        .await?;
    let round = |log: f32| (log * 1000.0).round() / 1000.0;
    Ok(weights
        .into_iter()
        .map(|Weight { seen, blank }| Weight {
            seen: round(seen),
            blank: round(blank),
        })
        .collect())
}

/// The entries of a JSON object, if the file is there.
fn wishes<T: DeserializeOwned>(path: &Path) -> Result<BTreeMap<String, T>> {
    match path.exists() {
        true => serde_json::from_slice(&read(path)?).with_context(|| path.display().to_string()),
        false => Ok(BTreeMap::new()),
    }
}

fn featured(path: &Path) -> Result<BTreeMap<String, Take>> {
    let wishes: BTreeMap<String, Featured> = wishes(path)?;
    let take = |name: &str, wish: Featured| -> Result<Take> {
        let is_plain = name
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
        anyhow::ensure!(is_plain, "a name may hold only letters, digits, - and _");
        let mut settings = Settings {
            seed: wish.seed,
            ..base(wish.method)?
        };
        settings.prompt = wish.prompt.unwrap_or(settings.prompt);
        settings.assign_all(&wish.set)?;
        Ok(Take {
            file: format!("featured/{name}.run"),
            entry: Entry::find(&wish.picture)?,
            settings,
        })
    };
    let named = wishes.into_iter().map(|(name, wish)| {
        let take =
            take(&name, wish).with_context(|| format!("\"{name}\" in {}", path.display()))?;
        Ok((name, take))
    });
    named.collect()
}

async fn perform<'t>(
    engine: &Engine,
    model: &ModelOptions,
    takes: &'t [Take],
) -> Result<Vec<(&'t Take, Run)>> {
    let (cache, mut features) = (model.feature_cache(), BTreeMap::new());
    let seen = |take: &'t Take| (&take.entry.id, take.settings.noise_step());
    for take in takes {
        if let Vacant(place) = features.entry(seen(take)) {
            let tile = Tile::decode(take.entry.bytes())?;
            place.insert(cache.for_run(engine, &tile, &take.settings).await?);
        }
    }
    let (batch, bar, mut runs) = (
        Batch::new(engine),
        progress("recording", takes.len()),
        Vec::new(),
    );
    let job = async |take: &'t Take| -> Result<(&'t Take, Run)> {
        let mut run = Run::new(
            take.entry.picture(),
            engine.source().clone(),
            engine.resolve(&take.settings)?,
        );
        let mut session = batch.session(features[&seen(take)].clone());
        session
            .caption(&run.settings, |event| run.events.push(event))
            .await?;
        Ok((take, run))
    };
    let done = |result: Result<_>| {
        bar.inc(1);
        result.map(|finished| runs.push(finished))
    };
    batch.run(takes.iter().map(job), go_on, done).await?;
    bar.finish_and_clear();
    Ok(runs)
}

fn write(path: &Path, bytes: &[u8]) -> Result<usize> {
    let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
    folder
        .and_then(|()| fs::write(path, bytes))
        .with_context(|| format!("cannot write {}", path.display()))?;
    Ok(bytes.len())
}
