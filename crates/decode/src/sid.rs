//! SID, from *Self-Introspective Decoding*.
//!
//! A second branch sees only the patches to which an early block paid least attention, so it
//! makes the mistakes that the context invites. Those are subtracted, as in VCD.

use trace::method::{PATCHES, RANKING_BLOCK};
use trace::{Rival, Settings};

use crate::base::{Base, Outputs};
use crate::{DecodeError, Sight, contrast::Weights, prediction::Prediction};

pub struct Sid {
    weights: Weights,
    blinkered: Sight,
}

impl Sid {
    pub fn new(settings: &Settings) -> Self {
        Self {
            weights: Weights::of_alpha(settings),
            blinkered: Sight::LeastAttended {
                ranking_block: settings.get(&RANKING_BLOCK) as usize,
                kept: settings.get(&PATCHES) as usize,
            },
        }
    }
}

impl Base for Sid {
    fn sights(&self) -> Vec<Sight> {
        vec![Sight::Plain, self.blinkered.clone()]
    }

    fn predict(&mut self, said: &[u32], mut outputs: Outputs) -> Result<Prediction, DecodeError> {
        let patches = Rival::Patches(std::mem::take(&mut outputs.rival.kept));
        let (own, rival) = (
            Prediction::new(outputs.own)?,
            Prediction::new(outputs.rival)?,
        );
        Ok(self.weights.apply(own, rival, patches, said))
    }
}
