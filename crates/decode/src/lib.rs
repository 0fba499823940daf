//! Decoding methods over a small model trait.

mod model;

pub use model::{Input, Model, ModelError, Output, Row};
