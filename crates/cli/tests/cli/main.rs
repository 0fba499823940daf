//! Runs the built `doubletake` command.

mod download;
mod graph;
mod verifier;
