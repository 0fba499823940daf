//! From what a method feeds to the decoder's `[width]` inputs.

use std::iter::repeat;

use decode::{Anchor, Input, ModelError};

use crate::{Engine, Features};

impl Engine {
    /// Appends each token's embedding to `inputs`.
    pub(crate) fn embed(&self, tokens: &[u32], inputs: &mut Vec<f32>) -> Result<(), ModelError> {
        for &token in tokens {
            if token as usize >= self.config().text_config.vocab_size {
                return Err(ModelError::Failed(format!(
                    "this model has no token {token}"
                )));
            }
            self.model.decoder.embed(token, inputs);
        }
        Ok(())
    }

    pub(crate) fn embed_input(
        &self,
        input: &Input,
        picture: &Features,
        inputs: &mut Vec<f32>,
    ) -> Result<(), ModelError> {
        let (tokens, anchor) = match input {
            Input::Token(token) => return self.embed(&[*token], inputs),
            Input::Blend { tokens, anchor } => (tokens, anchor),
        };
        let (tokens, weights): (Vec<u32>, Vec<f32>) = tokens.iter().copied().unzip();
        let mut rows = Vec::new();
        self.embed(&tokens, &mut rows)?;
        let mut blend = self.weighted_sum(&rows, weights);
        if let Some((anchor, share)) = *anchor {
            let rows = [blend, self.anchor(anchor, picture)?].concat();
            blend = self.weighted_sum(&rows, [1.0 - share, share]);
        }
        inputs.extend(blend);
        Ok(())
    }

    fn anchor(&self, anchor: Anchor, picture: &Features) -> Result<Vec<f32>, ModelError> {
        Ok(match anchor {
            Anchor::Markers => {
                let (markers, mut rows) = (self.vocabulary.image_markers(), Vec::new());
                self.embed(&markers, &mut rows)?;
                self.weighted_sum(&rows, repeat(1.0 / markers.len() as f32))
            }
            Anchor::Picture => {
                let sum = self.weighted_sum(&picture.own, repeat(1.0));
                let length = sum.iter().map(|x| x * x).sum::<f32>().sqrt();
                self.weighted_sum(&sum, [self.model.decoder.mean_embedding_norm() / length])
            }
        })
    }

    /// Of `[rows, width]`, with a weight for each row.
    fn weighted_sum(&self, rows: &[f32], weights: impl IntoIterator<Item = f32>) -> Vec<f32> {
        let mut sums = vec![0.0; self.config().text_config.hidden_size];
        for (row, weight) in rows.chunks(sums.len()).zip(weights) {
            for (sum, value) in sums.iter_mut().zip(row) {
                *sum += weight * value;
            }
        }
        sums
    }
}
