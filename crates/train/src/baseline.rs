//! Stand-ins for the verifier, to show how much of a gain is its own and how much is mere rewinding.

use decode::{Input, Model, ModelError, Output, Row, Sight};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

/// What takes the place of ⟨UN⟩.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    /// `1 - exp(-H)`, where H is the entropy at the step that began the token's word.
    Entropy,
    /// A number drawn evenly between 0 and 1.
    Random,
}

/// A model whose doubts come from a [`Signal`]. It serves methods with one sequence.
pub struct Baseline<M> {
    model: M,
    signal: Signal,
    random: ChaCha8Rng,
    /// For each length of the answer: the entropy of what comes next, and that of the word so far.
    entropies: Vec<(f32, f32)>,
}

impl<M: Model> Baseline<M> {
    pub fn new(model: M, signal: Signal, seed: u64) -> Self {
        Self {
            model,
            signal,
            random: ChaCha8Rng::seed_from_u64(seed),
            entropies: Vec::new(),
        }
    }
}

impl<M: Model> Model for Baseline<M> {
    fn bytes(&self, token: u32) -> &[u8] {
        self.model.bytes(token)
    }

    fn end_token(&self) -> u32 {
        self.model.end_token()
    }

    fn look(&mut self, sequence: usize, sight: Sight) -> Result<(), ModelError> {
        if sequence > 0 {
            return Err(ModelError::Failed(
                "a baseline takes no method with two branches".into(),
            ));
        }
        self.model.look(sequence, sight)
    }

    async fn start(&mut self, sequence: usize, question: &str) -> Result<Output, ModelError> {
        let output = self.model.start(sequence, question).await?;
        self.entropies = vec![(entropy(&output)?, 0.0)];
        Ok(output)
    }

    async fn step(&mut self, rows: Vec<Row>) -> Result<Vec<Output>, ModelError> {
        let mut outputs = self.model.step(rows.clone()).await?;
        for (row, output) in rows.iter().zip(&mut outputs) {
            self.entropies.truncate(row.length + 1);
            let (choice, word) = self.entropies[row.length];
            let continues = matches!(row.input, Input::Token(token) if self.bytes(token).first().is_some_and(u8::is_ascii_alphabetic));
            let word = if continues { word } else { choice };
            self.entropies.push((entropy(output)?, word));
            output.un = Some(match self.signal {
                Signal::Entropy => 1.0 - (-word).exp(),
                Signal::Random => self.random.random(),
            });
        }
        Ok(outputs)
    }
}

fn entropy(output: &Output) -> Result<f32, ModelError> {
    decode::entropy(output).map_err(|error| ModelError::Failed(error.to_string()))
}
