//! VCD, from *Mitigating Object Hallucinations in Large Vision-Language Models through Visual
//! Contrastive Decoding*.
//!
//! A second branch reads the same text under a noised picture, so it leans on what words usually
//! follow. Subtracting it favours the tokens that needed the picture.

use trace::{Rival, Settings};

use crate::base::{Base, Outputs};
use crate::{DecodeError, Sight, contrast::Weights, prediction::Prediction};

pub struct Vcd(Weights);

impl Vcd {
    pub fn new(settings: &Settings) -> Self {
        Self(Weights::of_alpha(settings))
    }
}

impl Base for Vcd {
    /// The second picture is the first with [`trace::noise`], at [`Settings::noise_step`].
    fn sights(&self) -> Vec<Sight> {
        vec![Sight::Plain, Sight::SecondPicture]
    }

    fn predict(&mut self, said: &[u32], outputs: Outputs) -> Result<Prediction, DecodeError> {
        let (own, noised) = (
            Prediction::new(outputs.own)?,
            Prediction::new(outputs.rival)?,
        );
        Ok(self.0.apply(own, noised, Rival::Noised, said))
    }
}
