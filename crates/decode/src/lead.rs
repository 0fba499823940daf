//! LEAD, from *Thinking in Uncertainty: Mitigating Hallucinations in MLRMs with Latent
//! Entropy-Aware Decoding*.
//!
//! While the model is unsure it is fed a blend of its likely tokens, not the one that is shown, so
//! that it need not commit. Each return to that latent mode mixes in a visual anchor. The paper
//! does this between `<think>` and `</think>`; SmolVLM has neither, so here it is the whole answer.

use trace::method::{ANCHOR, ANCHOR_WEIGHT, HIGH_ENTROPY, LOW_ENTROPY, SWITCHES, WINDOW};
use trace::{Insight, Settings};

use crate::base::{Base, Outputs};
use crate::{Anchor, DecodeError, Input, logits, prediction::Prediction};

/// The blend takes the likeliest tokens only. The rest would mean reading the whole table.
const BLENDED: usize = 512;

pub struct Lead {
    window: usize,
    switches: usize,
    low_entropy: f32,
    high_entropy: f32,
    anchor: Anchor,
    anchor_weight: f32,
    budget: usize,
    /// For each position.
    phases: Vec<Phase>,
}

#[derive(Clone, Copy)]
struct Phase {
    latent: bool,
    /// The entropy at the last switch.
    reference: f32,
    /// Steps since the last switch.
    age: usize,
    /// How often the latent mode has been left.
    exits: usize,
}

impl Lead {
    pub fn new(settings: &Settings) -> Self {
        Self {
            window: settings.get(&WINDOW) as usize,
            switches: settings.get(&SWITCHES) as usize,
            low_entropy: settings.get(&LOW_ENTROPY) as f32,
            high_entropy: settings.get(&HIGH_ENTROPY) as f32,
            anchor: [Anchor::Markers, Anchor::Picture][settings.get(&ANCHOR) as usize],
            anchor_weight: settings.get(&ANCHOR_WEIGHT) as f32,
            budget: settings.max_tokens,
            phases: Vec::new(),
        }
    }

    fn next_phase(&self, entropy: f32) -> Phase {
        let switch = |latent, exits| Phase {
            latent,
            reference: entropy,
            age: 0,
            exits,
        };
        let Some(&last) = self.phases.last() else {
            return switch(self.switches > 0, 0);
        };
        let age = last.age + 1;
        let may_enter = !last.latent && last.exits < self.switches && age >= self.window;
        if last.latent && entropy < last.reference && entropy < self.low_entropy {
            switch(false, last.exits + 1)
        } else if may_enter && entropy > last.reference && entropy > self.high_entropy {
            switch(true, last.exits)
        } else {
            Phase { age, ..last }
        }
    }
}

impl Base for Lead {
    fn predict(&mut self, said: &[u32], outputs: Outputs) -> Result<Prediction, DecodeError> {
        let prediction = Prediction::new(outputs.own)?;
        self.phases.truncate(said.len());
        self.phases.push(self.next_phase(prediction.entropy));
        Ok(prediction)
    }

    fn input(&self, position: usize, prediction: &Prediction, token: u32) -> Input {
        let phase = self.phases[position];
        if !phase.latent {
            return Input::Token(token);
        }
        let mut tokens = logits::highest(&prediction.logits, BLENDED);
        tokens
            .iter_mut()
            .for_each(|(_, value)| *value = prediction.probability(*value));
        let total: f32 = tokens.iter().map(|(_, probability)| probability).sum();
        tokens
            .iter_mut()
            .for_each(|(_, probability)| *probability /= total);
        let is_return = phase.age == 0 && position > 0;
        let fading = 1.0 - position as f32 / self.budget as f32;
        Input::Blend {
            tokens,
            anchor: is_return.then_some((self.anchor, self.anchor_weight * fading)),
        }
    }

    fn insight(&self, _: usize, input: &Input) -> Option<Insight> {
        Some(match input {
            Input::Token(_) => Insight::Mode {
                latent: false,
                anchor: 0.0,
            },
            Input::Blend { anchor, .. } => Insight::Mode {
                latent: true,
                anchor: anchor.map_or(0.0, |(_, share)| share),
            },
        })
    }
}
