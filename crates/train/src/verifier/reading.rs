//! Has the model write and read texts about each picture. This is the slow part, so each picture's
//! passages are kept on disk, and a run that was killed goes on where it stopped.

use std::path::PathBuf;

use anyhow::{Context, Result};
use decode::Model;
use engine::{Batch, Engine, FeatureCache, Session, go_on};
use half::f16;
use trace::{DEFAULT_PROMPT, Fingerprint, Method, Settings, View};

use super::passage::{self, Origin, Passage};
use crate::Progress;
use crate::corpus::Picture;

/// Raise this when the texts chosen for a stage, or the features, change.
const VERSION: u32 = 1;

/// A text for the model to read as its description of the picture.
pub struct Script {
    pub origin: Origin,
    pub text: String,
}

impl Script {
    pub fn caption(origin: Origin, text: &str) -> Self {
        Self {
            origin,
            text: spaced(text),
        }
    }
}

/// A text as the model would write it, after a space.
pub fn spaced(text: &str) -> String {
    format!(" {}", text.trim())
}

/// The model, and where its work is kept.
pub struct Library<'a> {
    pub engine: &'a Engine,
    pub features: &'a FeatureCache,
    /// For passages. Without it they are not kept.
    pub folder: Option<PathBuf>,
    pub progress: Progress<'a>,
}

impl Library<'_> {
    /// The blocks whose states the head reads: four, around the middle, where words are best judged.
    pub fn taps(&self) -> Vec<usize> {
        let blocks = self.engine.config().text_config.num_hidden_layers;
        let mut taps = [6, 8, 10, 12]
            .map(|part| (blocks * part).div_ceil(15))
            .to_vec();
        taps.dedup();
        taps
    }

    /// Runs `work` on each picture whose passages are not yet kept under its `key`.
    pub(super) async fn collect(
        &self,
        stage: &'static str,
        pictures: &[Picture],
        key: impl Fn(usize) -> String,
        work: impl AsyncFn(usize, &mut Reader) -> Result<()>,
    ) -> Result<Vec<Vec<Passage>>> {
        let batch = Batch::with_taps(self.engine, self.taps());
        let job = async |(index, picture): (usize, &Picture)| -> Result<_> {
            let path = self.path(picture, &format!("{stage} {}", key(index)))?;
            if let Some(passages) = path.as_deref().and_then(passage::load) {
                return Ok((index, passages));
            }
            let features = self.features.of_file(self.engine, &picture.path).await?;
            let mut reader = Reader {
                engine: self.engine,
                session: batch.session(features),
                question: None,
                fed: Vec::new(),
                passages: Vec::new(),
            };
            work(index, &mut reader)
                .await
                .with_context(|| picture.name.clone())?;
            if let Some(path) = path {
                passage::save(&reader.passages, &path)?;
            }
            Ok((index, reader.passages))
        };

        let (mut all, mut done) = (vec![Vec::new(); pictures.len()], 0);
        let keep = |result: Result<_>| {
            let (index, passages): (usize, _) = result?;
            all[index] = passages;
            done += 1;
            (self.progress)(stage, done, pictures.len());
            anyhow::Ok(())
        };
        batch
            .run(pictures.iter().enumerate().map(job), go_on, keep)
            .await?;
        Ok(all)
    }

    fn path(&self, picture: &Picture, key: &str) -> Result<Option<PathBuf>> {
        let Some(folder) = &self.folder else {
            return Ok(None);
        };
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        let file = std::fs::read(&picture.path).with_context(|| picture.name.clone())?;
        let source = self.engine.source();
        let key = format!(
            "{VERSION} {} {} {} {key}",
            source.model_hash,
            source.precision,
            Fingerprint::of(&file)
        );
        Ok(Some(
            folder.join(Fingerprint::of(key.as_bytes()).to_string()),
        ))
    }
}

/// The model at one picture, and the passages that it has given so far.
pub struct Reader<'a> {
    engine: &'a Engine,
    session: Session<'a>,
    question: Option<String>,
    /// The answer that is in the cache. A text that begins alike is read only from where it parts.
    fed: Vec<u32>,
    passages: Vec<Passage>,
}

impl Reader<'_> {
    /// Has the model answer greedily, and returns the text.
    pub async fn write(
        &mut self,
        origin: Origin,
        question: &str,
        max_tokens: usize,
    ) -> Result<String> {
        let (settings, mut events) = (
            Settings {
                prompt: question.to_owned(),
                max_tokens,
                ..Settings::new(Method::Greedy)
            },
            Vec::new(),
        );
        self.session
            .caption(&settings, |event| events.push(event))
            .await?;
        let kept = View::of(&events).kept.tokens;
        let tokens: Vec<u32> = kept.iter().map(|token| token.id).collect();
        self.question = Some(settings.prompt);
        // The last token may not have been fed.
        self.fed = tokens[..tokens.len().saturating_sub(1)].to_vec();
        let passage = self.feed(origin, tokens).await?;
        passage.entropies = kept.iter().map(|token| token.entropy).collect();
        Ok(passage.text.clone())
    }

    pub async fn read(&mut self, scripts: impl IntoIterator<Item = Script>) -> Result<()> {
        for Script { origin, text } in scripts {
            if self.question.as_deref() != Some(DEFAULT_PROMPT) {
                self.session.start(0, DEFAULT_PROMPT).await?;
                (self.question, self.fed) = (Some(DEFAULT_PROMPT.into()), Vec::new());
            }
            self.feed(origin, self.engine.vocabulary().encode(&text)?)
                .await?;
        }
        Ok(())
    }

    async fn feed(&mut self, origin: Origin, tokens: Vec<u32>) -> Result<&mut Passage> {
        let shared = self
            .fed
            .iter()
            .zip(&tokens)
            .take_while(|(a, b)| a == b)
            .count();
        self.session.read(shared, &tokens[shared..]).await?;

        let (mut bytes, mut ends) = (Vec::new(), Vec::new());
        for &token in &tokens {
            bytes.extend(self.session.bytes(token));
            ends.push(bytes.len());
        }
        let first = match &origin {
            Origin::Falsified(span) => ends.partition_point(|&end| end <= span.start),
            _ => 0,
        };
        let inputs: Option<Vec<_>> = (first..tokens.len())
            .map(|token| self.session.verifier_input(token))
            .collect();
        let inputs = inputs.context("a token was not read")?;
        self.fed = tokens;
        // A budget can cut a character in two.
        let text = bytes
            .utf8_chunks()
            .next()
            .map_or("", |chunk| chunk.valid())
            .to_owned();
        Ok(self.passages.push_mut(Passage {
            origin,
            text,
            ends,
            entropies: Vec::new(),
            first,
            width: inputs.first().map_or(0, Vec::len),
            features: inputs
                .iter()
                .flatten()
                .map(|&x| f16::from_f32(x.clamp(-6e4, 6e4)))
                .collect(),
        }))
    }
}
