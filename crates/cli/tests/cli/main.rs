//! Runs the built `doubletake` command.

mod download;
mod evaluation;
mod graph;
mod link;
mod verifier;
