//! A text that the model has read about a picture, with the verifier's input at each token.

use std::fs;
use std::ops::Range;
use std::path::Path;

use anyhow::Result;
use concepts::{Phrase, Span};
use half::f16;
use serde::{Deserialize, Serialize};

/// Where a text comes from, which decides what is known of its phrases.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Origin {
    /// The model's own caption.
    Own,
    /// A person's caption of this picture.
    Human,
    /// A caption of another picture, by its name.
    Borrowed(String),
    /// These bytes were changed to make the text false.
    Falsified(Span),
    /// The model's answer to a question that takes a thing for granted.
    Premise { thing: String, is_there: bool },
    /// Its answer to a question that names nothing.
    Open,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Passage {
    pub origin: Origin,
    pub text: String,
    /// The byte at which each token ends.
    pub ends: Vec<usize>,
    /// Of the step that chose each token, for the model's own caption only.
    pub entropies: Vec<f32>,
    /// The first token that has features.
    pub first: usize,
    /// The number of features a token.
    pub width: usize,
    /// `[tokens from first, width]`
    #[serde(skip)]
    pub features: Vec<f16>,
}

impl Passage {
    /// The tokens that overlap these bytes.
    pub fn tokens(&self, span: &Span) -> Range<usize> {
        let first = self.ends.partition_point(|&end| end <= span.start);
        first..self.ends.partition_point(|&end| end < span.end) + 1
    }

    pub fn features(&self, token: usize) -> &[f16] {
        &self.features[(token - self.first) * self.width..][..self.width]
    }

    /// Those from which a phrase's ⟨UN⟩ is read.
    pub fn last_features(&self, phrase: &Phrase) -> &[f16] {
        self.features(self.tokens(&phrase.span).end - 1)
    }
}

/// Writes a line of JSON, then the features.
pub fn save(passages: &[Passage], path: &Path) -> Result<()> {
    let mut bytes = serde_json::to_vec(passages)?;
    bytes.push(b'\n');
    for passage in passages {
        bytes.extend_from_slice(bytemuck::cast_slice(&passage.features));
    }
    Ok(fs::write(path, bytes)?)
}

/// `None` if the file is missing or was cut short.
pub fn load(path: &Path) -> Option<Vec<Passage>> {
    let bytes = fs::read(path).ok()?;
    let line = bytes.iter().position(|&byte| byte == b'\n')?;
    let mut passages: Vec<Passage> = serde_json::from_slice(&bytes[..line]).ok()?;
    let mut rest = &bytes[line + 1..];
    for passage in &mut passages {
        let size = (passage.ends.len() - passage.first) * passage.width * size_of::<f16>();
        passage.features = bytemuck::pod_collect_to_vec(rest.split_off(..size)?);
    }
    Some(passages)
}
