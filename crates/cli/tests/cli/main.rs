//! Runs the built `doubletake` command.

mod graph;
mod verifier;
