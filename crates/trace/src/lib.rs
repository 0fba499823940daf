//! Settings, events, runs and worker messages as plain data.
pub mod score;
