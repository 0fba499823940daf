//! Runs the built `doubletake` command.

mod bench;
mod download;
mod evaluation;
mod graph;
mod link;
mod map;
mod verifier;
