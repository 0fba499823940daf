//! MemVR, from *Look Twice Before You Answer*.
//!
//! A middle block that is unsure of the next token may have lost sight of the picture. So the MLP
//! of the block after it mixes in a second look at the image tokens. That happens inside the
//! model's pass (`kernels::look_again`); the token is then chosen as usual.

use trace::method::{BLOCKS, FIRST_BLOCK, RATIO, UNCERTAINTY};
use trace::{Insight, Settings};

use crate::base::{Base, Outputs};
use crate::{DecodeError, Input, Sight, prediction::Prediction};

pub struct Memvr {
    first_block: usize,
    blocks: usize,
    threshold: f32,
    ratio: f32,
    /// For each position.
    insights: Vec<Insight>,
}

impl Memvr {
    pub fn new(settings: &Settings) -> Self {
        Self {
            first_block: settings.get(&FIRST_BLOCK) as usize,
            blocks: settings.get(&BLOCKS) as usize,
            threshold: settings.get(&UNCERTAINTY) as f32,
            ratio: settings.get(&RATIO) as f32,
            insights: Vec::new(),
        }
    }
}

impl Base for Memvr {
    fn sights(&self) -> Vec<Sight> {
        vec![Sight::LookingAgain {
            watched: self.first_block..self.first_block + self.blocks,
            threshold: self.threshold,
            ratio: self.ratio,
        }]
    }

    fn predict(&mut self, said: &[u32], mut outputs: Outputs) -> Result<Prediction, DecodeError> {
        let mut uncertainty = std::mem::take(&mut outputs.own.uncertainty);
        let unsure = uncertainty.iter().position(|&value| value > self.threshold);
        uncertainty.truncate(unsure.map_or(usize::MAX, |place| place + 1));
        self.insights.truncate(said.len());
        self.insights.push(Insight::Look {
            first_block: self.first_block,
            uncertainty,
            block: unsure.map(|place| self.first_block + place + 1),
        });
        Prediction::new(outputs.own)
    }

    fn insight(&self, position: usize, _: &Input) -> Option<Insight> {
        self.insights.get(position).cloned()
    }
}
