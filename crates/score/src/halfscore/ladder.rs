//! How far one word supports another: by lemma, then synonym, then kind, then the encoder.

use std::collections::HashMap;

use concepts::lexicon::{Link, Part, relate};
use trace::score::Rung;

pub(super) struct Ladder<'a> {
    pub vectors: &'a HashMap<String, Vec<f32>>,
}

impl Ladder<'_> {
    /// The share of `claim` that `evidence` bears out, and the rung on which they met.
    pub fn credit(&self, claim: &str, evidence: &str, part: Part) -> (f64, Rung) {
        match relate(claim, evidence, part) {
            Link::Same => (1.0, Rung::Lemma),
            Link::Synonym => (1.0, Rung::Synonym),
            Link::Broader(_) => (1.0, Rung::Hypernym),
            Link::Narrower(_) => (0.5, Rung::Hypernym),
            Link::Opposite => (0.0, Rung::Similar),
            Link::Unrelated => (
                ((self.cosine(claim, evidence) - 0.5) / 0.3).clamp(0.0, 1.0),
                Rung::Similar,
            ),
        }
    }

    fn cosine(&self, a: &str, b: &str) -> f64 {
        self.vectors[a]
            .iter()
            .zip(&self.vectors[b])
            .map(|(a, b)| a * b)
            .sum::<f32>()
            .into()
    }
}
