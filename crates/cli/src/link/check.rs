//! `doubletake link --check`

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use engine::{Batch, Scoring, Tile, go_on};
use indicatif::ProgressBar;
use serde_json::json;
use trace::{AdapterChoice, Fingerprint, Picture, Run, Verdict, link};

use crate::download::text_encoder;
use crate::engines::Engines;
use crate::gallery::{self, Entry};
use crate::options::{Device, ModelOptions, read};
use crate::output::{print, progress};

/// The links that are open at once. It bounds memory, and the wait for the first verdict.
const TOGETHER: usize = 48;

/// A verdict's name, and its explanation.
type Finding = (&'static str, String);

/// One link of the file, or a line that has none.
struct Line<'a> {
    number: usize,
    name: &'a str,
    url: &'a str,
}

impl<'a> Line<'a> {
    /// The name stands before the addresses, or else after them. The line may be a spreadsheet's row.
    fn all((number, line): (usize, &'a str)) -> Vec<Self> {
        let is_gap = |letter: char| letter.is_whitespace() || ",;\"".contains(letter);
        let mut urls: Vec<_> = line.split(is_gap).filter(|it| it.contains("#/")).collect();
        if urls.is_empty() {
            urls.push(line);
        }
        let before = line.split(urls[0]).next();
        let after = line.rsplit(urls[urls.len() - 1]).next();
        let name = [before, after]
            .map(|text| text.unwrap_or_default().trim_matches(is_gap))
            .into_iter()
            .find(|text| !text.is_empty());
        let name = name.unwrap_or_default().trim_end_matches(':');
        let link = |url| Self { number, name, url };
        urls.into_iter().map(link).collect()
    }

    fn open(&self) -> Result<(Run, Tile)> {
        let run = link::from_url(self.url)?;
        let tile = Tile::decode(gallery::file_of(&run.picture)?)?;
        Ok((run, tile))
    }
}

pub async fn run(path: &Path, model: &ModelOptions, as_json: bool) -> Result<()> {
    let file = read(path)?;
    let text = encoding_rs::UTF_8.decode(&file).0.replace("\r\n", "\n");
    let lines: Vec<_> = (1..)
        .zip(text.split(['\n', '\r']).map(str::trim))
        .filter(|(_, line)| !line.is_empty())
        .flat_map(Line::all)
        .collect();
    ensure!(!lines.is_empty(), "{} holds no links", path.display());
    let mut checker = Checker {
        engines: Engines::new(model),
        given: model.adapter_file()?.map(|file| Fingerprint::of(&file)),
        scoring: Scoring::default(),
        bar: progress("checking", lines.len()),
    };
    let mut items = Vec::new();
    for lines in lines.chunks(TOGETHER) {
        let findings = checker.check(lines).await?;
        for (Line { number, name, .. }, (verdict, detail)) in lines.iter().zip(findings) {
            if !as_json {
                let row = format!("{number}\t{name}\t{verdict}\t{detail}");
                checker.bar.suspend(|| print(row))?;
            }
            items.push(
                json!({ "line": number, "name": name, "verdict": verdict, "detail": detail }),
            );
        }
        checker.bar.set_position(items.len() as u64);
    }
    checker.bar.finish_and_clear();
    if as_json {
        print(json!({ "items": items }))?;
    }
    Ok(())
}

/// Loads each model when a link first needs it.
struct Checker<'a> {
    engines: Engines<'a>,
    /// The hash of `--adapter`.
    given: Option<Fingerprint>,
    scoring: Scoring,
    bar: ProgressBar,
}

impl<'a> Checker<'a> {
    /// A finding for each line, in order.
    async fn check(&mut self, lines: &[Line<'_>]) -> Result<Vec<Finding>> {
        let (mut findings, mut batches) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new());
        for (index, line) in lines.iter().enumerate() {
            let finding = match line.open() {
                Ok((run, _)) if let Some(lack) = self.lack(&run) => ("differs", lack),
                Ok((run, tile)) => {
                    let adapter = self.adapter_for(&run).await?;
                    let alone = self.must_run_alone(&run).then_some(index);
                    let batch = batches.entry((adapter, alone)).or_default();
                    batch.push((index, run, tile));
                    continue;
                }
                Err(error) => ("invalid", format!("This link cannot be opened: {error:#}.")),
            };
            findings.insert(index, finding);
        }
        for ((adapter, _), links) in batches {
            for (index, run, verdict) in self.reproduce(adapter, links).await? {
                let finding = match verdict {
                    Ok(verdict) => {
                        let verdict = self.with_score(verdict, &run).await?;
                        (verdict.name(), verdict.to_string())
                    }
                    Err(error) => ("invalid", format!("This link cannot be run: {error}.")),
                };
                findings.insert(index, finding);
            }
        }
        Ok(findings.into_values().collect())
    }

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

    /// A GPU's rounding depends on how many rows share a pass, and the CPU's does not.
    fn must_run_alone(&self, run: &Run) -> bool {
        self.engines.options.device == Device::Gpu || !run.settings.is_short()
    }

    async fn adapter_for(&mut self, run: &Run) -> Result<Option<&'a str>> {
        let wanted = AdapterChoice::of(&run.source);
        let model_hash = self.engines.with(None).await?.source().model_hash;
        Ok(match wanted.shipped() {
            // The verdict then names the weights, which the adapter would not fit.
            _ if wanted.is_none() || run.source.model_hash != model_hash => None,
            Some(shipped) => Some(shipped.name),
            None => self.engines.options.adapter.as_deref(),
        })
    }

    /// Gives the links back as they end, each with its verdict in place of its picture.
    async fn reproduce(
        &mut self,
        adapter: Option<&str>,
        links: Vec<(usize, Run, Tile)>,
    ) -> Result<Vec<(usize, Run, Result<Verdict, engine::Error>)>> {
        let cache = self.engines.options.feature_cache();
        let engine = self.engines.with(adapter).await?;
        let (batch, mut ended) = (Batch::new(engine), Vec::new());
        let job = async |(index, run, tile): (usize, Run, Tile)| {
            let features = cache.for_run(engine, &tile, &run.settings).await?;
            let verdict = batch.session(features).reproduce(&run).await;
            anyhow::Ok((index, run, verdict))
        };
        let keep = |link: Result<_>| {
            self.bar.inc(1);
            link.map(|link| ended.push(link))
        };
        batch.run(links.into_iter().map(job), go_on, keep).await?;
        Ok(ended)
    }

    async fn with_score(&mut self, verdict: Verdict, run: &Run) -> Result<Verdict> {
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
