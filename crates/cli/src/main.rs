//! `doubletake`: the page's engine on the command line.

mod baseline;
mod bench;
mod caption;
mod check;
mod download;
mod engines;
mod evaluation;
mod folder;
mod gallery;
mod graph;
mod link;
mod options;
mod output;
mod pack;
mod probe;
mod record;
mod train;
mod trials;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Describes pictures with a small vision-language model that doubts and rewinds, and scores captions.
#[derive(Parser)]
#[command(name = "doubletake", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print the result as JSON.
    #[arg(long, global = true)]
    json: bool,
    /// CPU threads [default: one a core].
    #[arg(long, global = true, env = "DOUBLETAKE_THREADS", value_name = "N")]
    threads: Option<std::num::NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    Caption(caption::Args),
    Check(check::Args),
    Probe(probe::Args),
    Score(evaluation::score::Args),
    Explain(evaluation::explain::Args),
    Eval(evaluation::eval::Args),
    Merge(evaluation::merge::Args),
    Map(evaluation::map::Args),
    Pope(evaluation::pope::Args),
    Graph(graph::Args),
    Bench(bench::Args),
    Pack(pack::Args),
    Features(pack::FeaturesArgs),
    Link(link::Args),
    Record(record::Args),
    Train(train::Args),
    Audit(train::AuditArgs),
    Premises(trials::PremisesArgs),
    Mislead(trials::MisleadArgs),
    Baseline(baseline::Args),
}

fn main() -> ExitCode {
    let Cli {
        command,
        json,
        threads,
    } = Cli::parse();
    let threads = threads.or_else(|| std::thread::available_parallelism().ok());
    kernels::threads::start(threads.map_or(1, usize::from));
    let result = pollster::block_on(async {
        match command {
            Command::Caption(args) => caption::run(args, json).await,
            Command::Check(args) => check::run(args, json).await,
            Command::Probe(args) => probe::run(args, json).await,
            Command::Map(args) => evaluation::map::run(args, json).await,
            Command::Graph(args) => graph::run(args, json),
            Command::Bench(args) => bench::run(args, json).await,
            Command::Pack(args) => pack::run(args, json).await,
            Command::Features(args) => pack::features(args, json).await,
            Command::Score(args) => evaluation::score::run(args, json).await,
            Command::Explain(args) => evaluation::explain::run(args, json).await,
            Command::Eval(args) => evaluation::eval::run(args, json).await,
            Command::Merge(args) => evaluation::merge::run(args),
            Command::Pope(args) => evaluation::pope::run(args),
            Command::Link(args) => link::run(args, json).await,
            Command::Record(args) => record::run(args, json).await,
            Command::Train(args) => train::run(args, json).await,
            Command::Audit(args) => train::audit(args, json).await,
            Command::Premises(args) => trials::premises(args, json).await,
            Command::Mislead(args) => trials::mislead(args, json).await,
            Command::Baseline(args) => baseline::run(args).await,
        }
    });
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
