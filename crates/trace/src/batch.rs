//! A run of one method over many pictures. Its file is JSON Lines: a [`Header`], then an [`Output`]
//! for each finished job. Lines are only appended, so a killed run resumes, and shards merge.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::score::Note;
use crate::{Event, Fingerprint, Settings, ShownPhrase, Source, View};

/// How POPE picks the absent objects that it asks about.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pope {
    Random,
    /// The most frequent classes.
    Popular,
    /// The classes most often seen with the picture's own.
    Adversarial,
}

/// What a run over a folder of pictures has to do.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    pub jobs: Vec<Job>,
    /// Pictures without labels, and labels without pictures.
    pub notes: Vec<Note>,
}

/// One caption to write, or one answer to give.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Job {
    /// One of the folder's pictures.
    pub image: String,
    pub question_id: Option<String>,
    /// Replaces the run's prompt.
    pub question: Option<String>,
    /// Which of several answers to the question, from 0. It is added to the run's seed.
    pub sample: u32,
}

impl Job {
    /// The run's settings, with this job's question and seed.
    pub fn settings(&self, run: &Settings) -> Settings {
        Settings {
            prompt: self.question.clone().unwrap_or_else(|| run.prompt.clone()),
            seed: run.seed.wrapping_add(self.sample.into()),
            ..run.clone()
        }
    }
}

/// Every `count`-th job, starting from job `number`. Written `2/8`, and counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    number: usize,
    count: usize,
}

impl Shard {
    pub const WHOLE: Self = Self {
        number: 1,
        count: 1,
    };

    pub fn holds(self, job: usize) -> bool {
        job % self.count == self.number - 1
    }
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers = text
            .split_once('/')
            .and_then(|(i, n)| i.parse().ok().zip(n.parse().ok()));
        match numbers {
            Some((number, count)) if (1..=count).contains(&number) => Ok(Self { number, count }),
            _ => Err(format!(
                "a shard is I/N with I from 1 to N, such as 1/4, not {text:?}"
            )),
        }
    }
}

impl TryFrom<String> for Shard {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.number, self.count)
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Header {
    /// One flat object of all that decides the outputs: method, settings, model and jobs.
    pub settings: Value,
    pub shard: Shard,
    /// In all shards together.
    pub jobs: usize,
}

impl Header {
    /// `settings` should have its defaults written out: see [`Settings::resolved`].
    pub fn new(source: &Source, settings: &Settings, jobs: &[Job], shard: Shard) -> Self {
        let jobs_hash = Fingerprint::of(line(&jobs).as_bytes());
        let parts = [
            json!(settings),
            json!(source),
            json!({ "jobs_hash": jobs_hash }),
        ];
        let fields = parts
            .iter()
            .filter_map(Value::as_object)
            .flat_map(Clone::clone);
        Self {
            settings: Value::Object(fields.collect()),
            shard,
            jobs: jobs.len(),
        }
    }
}

/// One finished job.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Output {
    /// Counted from 0, over all shards.
    pub job: usize,
    pub image: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub question_id: Option<String>,
    pub text: String,
    /// The checked phrases, as bytes of the text, with their ⟨UN⟩.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<(Range<usize>, f32)>,
    pub decoder_steps: usize,
    pub kept_tokens: usize,
}

impl Output {
    /// The result of job number `index`, from the events of its run.
    pub fn new(index: usize, job: &Job, events: &[Event]) -> Self {
        let view = View::of(events);
        let offset = |position| {
            view.kept.tokens[..position]
                .iter()
                .map(|token| token.text.len())
                .sum()
        };
        let doubt = |phrase: &ShownPhrase| {
            (
                offset(phrase.tokens.start)..offset(phrase.tokens.end),
                phrase.un,
            )
        };
        Self {
            job: index,
            image: job.image.clone(),
            question_id: job.question_id.clone(),
            text: view.text().trim().to_owned(),
            doubts: view.kept.phrases.iter().map(doubt).collect(),
            decoder_steps: view.end.as_ref().map_or(0, |end| end.decoder_steps),
            kept_tokens: view.kept.tokens.len(),
        }
    }
}

/// One line of a JSON Lines file, with its line break.
pub fn line(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("plain data serialises") + "\n"
}
