//! `cargo xtask`: the project's chores. Each installs what it lacks.

mod checks;
mod serve;
mod shell;
mod site;
mod tools;

use std::path::{PathBuf, absolute};

use anyhow::Result;
use clap::{Args, Parser};

use crate::{shell::root, site::Part};

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Build the site and serve it on this machine
    Serve {
        #[command(flatten)]
        build: Build,
        #[arg(long, default_value_t = 8080)]
        port: u16,
    },
    /// Write the static site
    Build(Build),
    /// Run every test, those in the browser included
    Test,
    /// Run browser tests on the site as last built
    Browser {
        /// Passed to Playwright, such as part of a file name
        #[arg(allow_hyphen_values = true)]
        filter: Vec<String>,
    },
    /// Run the formatters, linters and type checkers
    Lint,
    /// Time the page in Chromium and print the figures as JSON
    Bench {
        /// The peer's prepared folder, to time in the same run (see docs/performance.md)
        #[arg(long, value_name = "DIR")]
        peer: Option<PathBuf>,
        /// Also time the 500M model, a 1,024-token answer and a 48-megapixel photograph
        #[arg(long)]
        extremes: bool,
        /// Accepted for symmetry with `doubletake`: the output is always JSON
        #[arg(long, hide = true)]
        json: bool,
    },
}

#[derive(Args)]
struct Build {
    /// Rebuild only these parts, and keep the others as they are
    parts: Vec<Part>,
    /// Where the site goes [default: dist]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Skip wasm-opt, for a larger page sooner
    #[arg(long)]
    quick: bool,
}

impl Build {
    fn run(self) -> Result<PathBuf> {
        let out = absolute(self.out.unwrap_or_else(dist))?;
        let parts = if self.parts.is_empty() {
            &Part::ALL[..]
        } else {
            &self.parts
        };
        site::build(&out, parts, self.quick)?;
        Ok(out)
    }
}

fn dist() -> PathBuf {
    root().join("dist")
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Serve { build, port } => serve::serve(&build.run()?, port),
        Task::Build(build) => build.run().map(drop),
        Task::Test => {
            checks::native_tests()?;
            site::build(&dist(), &Part::ALL, false)?;
            checks::browser_tests(&[])
        }
        Task::Browser { filter } => checks::browser_tests(&filter),
        Task::Lint => checks::lint(),
        Task::Bench { peer, extremes, .. } => {
            let peer = peer.as_deref().map(checks::prepared_peer).transpose()?;
            site::build(&dist(), &Part::ALL, false)?;
            checks::bench(peer.as_deref(), extremes)
        }
    }
}
