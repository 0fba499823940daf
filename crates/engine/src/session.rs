//! The model looking at one picture: what decoding methods see as their [`Model`].

use std::collections::BTreeMap;

use decode::{Input, Model, ModelError, Output, Row};
use models::smolvlm::{Reading, StepRow};
use models::verifier::Signals;
use trace::{Event, Settings};

use crate::batch::PASS_ROWS;
use crate::{Batch, Engine, Error, Features};

pub struct Session<'a> {
    batch: &'a Batch<'a>,
    features: Features,
    sequences: BTreeMap<usize, Sequence>,
}

struct Sequence {
    /// Its place in the cache.
    slot: usize,
    /// The prompt's tokens after the image. Empty until the image is in the cache.
    question: Vec<u32>,
    /// For the prompt's last position, then for each token of the answer.
    signals: Vec<Signals>,
}

fn failed(error: impl ToString) -> ModelError {
    ModelError::Failed(error.to_string())
}

impl<'a> Session<'a> {
    pub(crate) fn new(batch: &'a Batch<'a>, features: Features) -> Self {
        Self {
            batch,
            features,
            sequences: BTreeMap::new(),
        }
    }

    fn engine(&self) -> &'a Engine {
        self.batch.engine
    }

    /// See [`Engine::caption`].
    pub async fn caption(
        &mut self,
        settings: &Settings,
        on_event: impl FnMut(Event),
    ) -> Result<(), Error> {
        let settings = self.engine().resolve(settings)?;
        Ok(decode::run(self, &settings, on_event).await?)
    }

    /// See [`Engine::check`].
    pub async fn check(
        &mut self,
        prompt: &str,
        text: &str,
        on_event: impl FnMut(Event),
    ) -> Result<(), Error> {
        let tokens = self.engine().vocabulary.encode_answer(text)?;
        Ok(decode::check(self, prompt, &tokens, on_event).await?)
    }

    /// Feeds sequence 0 an answer's tokens from `length` on, for [`Self::verifier_input`] alone.
    pub async fn read(&mut self, length: usize, tokens: &[u32]) -> Result<(), ModelError> {
        let row = |(length, &token)| Row {
            sequence: 0,
            length,
            input: Input::Token(token),
        };
        self.advance((length..).zip(tokens).map(row).collect(), false)
            .await
            .map(drop)
    }

    /// What the verifier is given for token `index` of sequence 0, if that has been fed.
    pub fn verifier_input(&self, index: usize) -> Option<Vec<f32>> {
        let signals = &self.sequences.get(&0)?.signals;
        Some(signals.get(index + 1)?.features(&signals[index]))
    }

    fn image_end(&self) -> usize {
        self.engine().vocabulary.before_image().len() + self.engine().config().image_tokens()
    }

    fn embed(&self, tokens: &[u32], inputs: &mut Vec<f32>) -> Result<(), ModelError> {
        for &token in tokens {
            if token as usize >= self.engine().config().text_config.vocab_size {
                return Err(failed(format!("this model has no token {token}")));
            }
            self.engine().model.decoder.embed(token, inputs);
        }
        Ok(())
    }

    /// Takes `[rows, width]` inputs through the decoder, in as many passes as they need.
    async fn feed(
        &self,
        rows: &[StepRow],
        inputs: &[f32],
        logits: bool,
    ) -> Result<Vec<Reading>, ModelError> {
        let config = &self.engine().config().text_config;
        if rows
            .iter()
            .any(|row| row.position >= config.max_position_embeddings)
        {
            let limit = config.max_position_embeddings;
            return Err(failed(format!(
                "picture, prompt and answer exceed the model's {limit} tokens"
            )));
        }
        if inputs.len() != rows.len() * config.hidden_size {
            return Err(failed(format!(
                "an embedding must have {} values",
                config.hidden_size
            )));
        }
        let mut readings = Vec::new();
        for (rows, inputs) in rows
            .chunks(PASS_ROWS)
            .zip(inputs.chunks(PASS_ROWS * config.hidden_size))
        {
            readings.extend(
                self.batch
                    .request(rows.to_vec(), inputs.to_vec(), logits)
                    .await?,
            );
        }
        Ok(readings)
    }

    async fn advance(&mut self, rows: Vec<Row>, logits: bool) -> Result<Vec<Output>, ModelError> {
        let (mut places, mut inputs) = (Vec::new(), Vec::new());
        for rows in rows.chunk_by(|a, b| a.sequence == b.sequence) {
            let sequence = self.sequences.get(&rows[0].sequence);
            let follows = |sequence: &&Sequence| {
                rows[0].length < sequence.signals.len()
                    && rows
                        .iter()
                        .zip(rows[0].length..)
                        .all(|(row, length)| row.length == length)
            };
            let sequence = sequence
                .filter(follows)
                .ok_or_else(|| failed("a step leaves a gap in its sequence"))?;
            for row in rows {
                let position = self.image_end() + sequence.question.len() + row.length;
                places.push(StepRow {
                    slot: sequence.slot,
                    position,
                    read: true,
                });
                match &row.input {
                    Input::Token(token) => self.embed(&[*token], &mut inputs)?,
                    Input::Embedding(embedding) => inputs.extend(embedding),
                }
            }
        }
        let readings = self.feed(&places, &inputs, logits).await?;
        let output = |(row, reading): (&Row, _)| self.record(row.sequence, row.length + 1, reading);
        rows.iter().zip(readings).map(output).collect()
    }

    /// Keeps a reading's signals as those after `length` answer tokens, and verifies the last one.
    fn record(
        &mut self,
        sequence: usize,
        length: usize,
        mut reading: Reading,
    ) -> Result<Output, ModelError> {
        let (engine, image_tokens) = (self.engine(), self.engine().config().image_tokens());
        let logits = std::mem::take(&mut reading.logits);
        let attention = attention_map(&reading.focus, image_tokens);
        let signals = &mut self
            .sequences
            .get_mut(&sequence)
            .expect("it has started")
            .signals;
        signals.truncate(length);
        signals.push(Signals::new(reading, image_tokens));
        let un = match (engine.verifier(), signals.last_chunk()) {
            (Some(verifier), Some([before, now])) => {
                Some(verifier.un(&now.features(before)).map_err(failed)?)
            }
            _ => None,
        };
        Ok(Output {
            logits,
            un,
            attention,
        })
    }
}

impl Model for Session<'_> {
    fn bytes(&self, token: u32) -> &[u8] {
        self.engine().vocabulary.bytes(token)
    }

    fn end_token(&self) -> u32 {
        self.engine().vocabulary.end_token()
    }

    async fn start(&mut self, sequence: usize, question: &str) -> Result<Output, ModelError> {
        let vocabulary = &self.engine().vocabulary;
        let question = vocabulary.after_image(question).map_err(failed)?;
        let end = self.image_end() + question.len();
        let new = || Sequence {
            slot: self.batch.take_slot(),
            question: Vec::new(),
            signals: Vec::new(),
        };
        let state = self.sequences.entry(sequence).or_insert_with(new);
        state.signals.clear();
        let (slot, cached) = (state.slot, std::mem::take(&mut state.question));

        // The picture, and the words shared with the last question, are still in the cache.
        let shared = cached
            .iter()
            .zip(&question)
            .take_while(|(a, b)| a == b)
            .count();
        let mut inputs = Vec::new();
        if cached.is_empty() {
            self.embed(vocabulary.before_image(), &mut inputs)?;
            inputs.extend_from_slice(&self.features.0);
        }
        self.embed(&question[shared.min(question.len() - 1)..], &mut inputs)?;
        let first = end - inputs.len() / self.engine().config().text_config.hidden_size;
        let rows: Vec<_> = (first..end)
            .map(|position| StepRow {
                slot,
                position,
                read: position + 1 == end,
            })
            .collect();

        let reading = self.feed(&rows, &inputs, true).await?.remove(0);
        self.sequences
            .entry(sequence)
            .and_modify(|state| state.question = question);
        self.record(sequence, 0, reading)
    }

    async fn step(&mut self, rows: Vec<Row>) -> Result<Vec<Output>, ModelError> {
        self.advance(rows, true).await
    }
}

impl Drop for Session<'_> {
    fn drop(&mut self) {
        for sequence in self.sequences.values() {
            self.batch.free_slot(sequence.slot);
        }
    }
}

/// The mean of `[blocks * heads, image tokens]` over the later half of the blocks. The earlier
/// ones spread their attention evenly, whatever the word.
fn attention_map(focus: &[f32], image_tokens: usize) -> Vec<f32> {
    let heads = focus.len() / image_tokens;
    let mut map = vec![0.0; image_tokens];
    for head in focus.chunks(image_tokens).skip(heads / 2) {
        map.iter_mut()
            .zip(head)
            .for_each(|(sum, weight)| *sum += weight);
    }
    map.iter()
        .map(|sum| sum / (heads - heads / 2) as f32)
        .collect()
}
