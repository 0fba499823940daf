//! Feeds the model, and remembers what it said, so that no step is taken twice.
//!
//! A rewind costs nothing here. What was fed stays valid until the answer departs from it, so
//! tokens that a retry writes again are free too.

use crate::{DecodeError, Input, Model, Row, prediction::Prediction};

/// Logits are kept for this many positions back; they take 200 KB each.
const REMEMBERED: usize = 64;

pub struct Reader<'a, M> {
    pub model: &'a mut M,
    question: String,
    /// The tokens in the model's cache, and the verifier's reading of each.
    fed: Vec<(u32, Option<f32>)>,
    /// For each position up to the one after `fed`. Empty until the question has been read.
    predictions: Vec<Prediction>,
    pub steps: usize,
}

impl<'a, M: Model> Reader<'a, M> {
    pub fn new(model: &'a mut M, question: &str) -> Self {
        Self {
            model,
            question: question.to_owned(),
            fed: Vec::new(),
            predictions: Vec::new(),
            steps: 0,
        }
    }

    /// Another question makes the model read everything again.
    pub fn ask(&mut self, question: String) {
        if question != self.question {
            self.question = question;
            self.fed.clear();
            self.predictions.clear();
        }
    }

    /// Brings the model to the end of `tokens`, in one pass, with logits for what follows them.
    pub async fn read(&mut self, tokens: &[u32]) -> Result<(), DecodeError> {
        if self.predictions.is_empty() {
            let output = self.model.start(0, &self.question).await?;
            self.predictions.push(Prediction::new(output)?);
            self.steps += 1;
        }
        let agreeing = tokens
            .iter()
            .zip(&self.fed)
            .take_while(|(a, (b, _))| *a == b);
        let mut from = agreeing.count();
        if from == tokens.len() {
            if !self.predictions[from].logits.is_empty() {
                return Ok(());
            }
            from -= 1;
        }
        let vocabulary = self.predictions[0].logits.len();
        if let Some(&token) = tokens[from..]
            .iter()
            .find(|&&token| token as usize >= vocabulary)
        {
            return Err(DecodeError::UnknownToken(token));
        }
        self.fed.truncate(from);
        self.predictions.truncate(from + 1);
        for old in self
            .predictions
            .iter_mut()
            .take(from.saturating_sub(REMEMBERED))
            .skip(1)
        {
            old.logits = Vec::new();
        }

        let rows = (from..tokens.len()).map(|length| Row {
            sequence: 0,
            length,
            input: Input::Token(tokens[length]),
        });
        let outputs = self.model.step(rows.collect()).await?;
        for (&token, output) in tokens[from..].iter().zip(outputs) {
            self.fed
                .push((token, output.un.map(|un| un.clamp(0.0, 1.0))));
            self.predictions.push(Prediction::new(output)?);
            self.steps += 1;
        }
        Ok(())
    }

    /// What the model expected at a position that it has reached.
    pub fn prediction(&self, position: usize) -> &Prediction {
        &self.predictions[position]
    }

    /// ⟨UN⟩ of a token that has been read. `None` without a verifier.
    pub fn un(&self, position: usize) -> Option<f32> {
        self.fed[position].1
    }
}
