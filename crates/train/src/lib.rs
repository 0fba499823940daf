//! Trains and measures the verifier head.

pub mod baseline;
mod corpus;
pub mod premises;
pub mod statistics;
pub mod verifier;

pub use corpus::{Corpus, Labels};

/// Told the name of the stage under way, how much of it is done, and its size.
pub type Progress<'a> = &'a dyn Fn(&'static str, usize, usize);
