//! DoLa, from *Decoding by Contrasting Layers Improves Factuality in Large Language Models*.
//!
//! Several early states go through the output head as if they were the last. The one that
//! disagrees most with the last is subtracted, which rewards what the later blocks added.

use trace::method::{EXITS, FIRST_EXIT, PENALTY};
use trace::{Rival, Settings};

use crate::base::{Base, Outputs};
use crate::contrast::{self, Weights};
use crate::{DecodeError, Output, Sight, prediction::Prediction};

pub struct Dola {
    weights: Weights,
    /// Each as the number of blocks before it.
    exits: Vec<usize>,
}

impl Dola {
    pub fn new(settings: &Settings) -> Self {
        let exits = (settings.get(&FIRST_EXIT) as usize..).step_by(2);
        Self {
            exits: exits.take(settings.get(&EXITS) as usize).collect(),
            weights: Weights {
                own: 1.0,
                against: 1.0,
                reach: contrast::reach(settings),
                penalty: settings.get(&PENALTY) as f32,
            },
        }
    }
}

impl Base for Dola {
    fn sights(&self) -> Vec<Sight> {
        vec![Sight::WithExits(self.exits.clone())]
    }

    fn predict(&mut self, said: &[u32], mut outputs: Outputs) -> Result<Prediction, DecodeError> {
        let exits = std::mem::take(&mut outputs.own.exits);
        let last = Prediction::new(outputs.own)?;
        let mut furthest: Option<(f64, usize, Prediction)> = None;
        for (&blocks, logits) in self.exits.iter().zip(exits) {
            let early = Prediction::new(Output {
                logits,
                ..Output::default()
            })?;
            // The paper names the Jensen-Shannon divergence. Its code reverses both terms, as this does.
            let divergence = last.divergence_from_mean(&early);
            if furthest
                .as_ref()
                .is_none_or(|(most, ..)| divergence > *most)
            {
                furthest = Some((divergence, blocks, early));
            }
        }
        let (_, blocks, early) = furthest.ok_or(DecodeError::NotANumber)?;
        Ok(self.weights.apply(last, early, Rival::Exit(blocks), said))
    }
}
