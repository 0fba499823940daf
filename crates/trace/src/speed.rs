//! What the benchmark measures.

use serde::{Deserialize, Serialize};

/// The speed of the model's passes over one new picture. Choosing the tokens is not included.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Speed {
    /// Encoding the picture and reading the prompt.
    pub first_token_s: f64,
    pub tokens_per_s: f64,
    /// The median time that the host takes to hand a token's work to the GPU. `None` on the CPU.
    pub enqueue_ms: Option<f64>,
    /// Counted, and 0 on the CPU.
    pub dispatches_per_token: f64,
    /// Counted, and 0 on the CPU.
    pub readbacks_per_token: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Benchmark {
    #[serde(flatten)]
    pub speed: Speed,
    /// What was timed, and on which device, as a sentence.
    pub subject: String,
    /// See [`Self::SCALED_DOWN`].
    pub scaled_down: bool,
    /// The same sizes in f32, through Burn's own operations.
    pub stock: Option<Speed>,
}

impl Benchmark {
    /// To show when [`Self::scaled_down`] is set.
    pub const SCALED_DOWN: &str = "This adapter is a software one, so a far smaller model was timed. \
        The counts hold for a real GPU; the speeds say nothing about one.";
}
