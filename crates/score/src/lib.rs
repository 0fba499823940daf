//! HalFscore, CHAIR, POPE and pass@k, and the files that they read.
//!
//! This crate does no I/O and runs no model: it is handed bytes and embeddings.

pub mod answers;
pub mod bootstrap;
pub mod chair;
pub mod counts;
pub mod export;
pub mod files;
pub mod halfscore;
pub mod images;
pub mod leaderboard;
pub mod plan;
pub mod pope;
pub mod run;
