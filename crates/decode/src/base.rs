//! The decoder under a method: what the model is shown, what is made of its outputs, and what it
//! is fed. `reverse` can rewind over any of them.

use trace::{Insight, Method, Settings};

use crate::{DecodeError, Input, Output, Sight, prediction::Prediction};
use crate::{dola::Dola, lead::Lead, memvr::Memvr, sid::Sid, vcd::Vcd};

pub trait Base {
    /// How each branch sees the picture. The first is the model's own, which the verifier reads.
    fn sights(&self) -> Vec<Sight> {
        vec![Sight::Plain]
    }

    /// What follows `said`, from each branch's output there. After a rewind `said` is shorter
    /// than the last time, and anything kept for later positions is void.
    fn predict(&mut self, _said: &[u32], outputs: Outputs) -> Result<Prediction, DecodeError> {
        Prediction::new(outputs.own)
    }

    /// What the model reads for a token that was chosen freely at `position`.
    fn input(&self, _position: usize, _prediction: &Prediction, token: u32) -> Input {
        Input::Token(token)
    }

    /// What to show of the step at `position`. A contrast shows itself.
    fn insight(&self, _position: usize, _input: &Input) -> Option<Insight> {
        None
    }
}

pub struct Outputs {
    pub own: Output,
    /// Empty without a second branch.
    pub rival: Output,
}

struct Plain;

impl Base for Plain {}

pub fn of(settings: &Settings) -> Box<dyn Base> {
    match settings.base() {
        Method::Greedy | Method::Sample | Method::Reverse | Method::Posthoc => Box::new(Plain),
        Method::Lead => Box::new(Lead::new(settings)),
        Method::Vcd => Box::new(Vcd::new(settings)),
        Method::Memvr => Box::new(Memvr::new(settings)),
        Method::Sid => Box::new(Sid::new(settings)),
        Method::Dola => Box::new(Dola::new(settings)),
    }
}
