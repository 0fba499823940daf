//! `doubletake bench`

use anyhow::Result;
use engine::go_on;
use trace::{Benchmark, Speed};

use crate::options::ModelOptions;
use crate::output::print;

/// Times the model on this machine.
#[derive(clap::Args)]
pub struct Args {
    /// Time random weights in the sizes of SmolVLM-256M, both fused and in stock Burn. Needs no download.
    #[arg(long, conflicts_with_all = ["model", "precision", "verifier"])]
    random_weights: bool,
    #[command(flatten)]
    model: ModelOptions,
}

pub async fn run(args: Args, json: bool) -> Result<()> {
    let processor = args.model.processor().await?;
    eprintln!("Timing on {}", processor.name);
    // A software adapter would take many minutes over real weights.
    let benchmark = if args.random_weights || processor.software {
        engine::benchmark_random(&processor, true, go_on).await?
    } else {
        args.model
            .load_on(&processor)
            .await?
            .benchmark(&processor, go_on)
            .await?
    };
    if json {
        print(serde_json::to_string_pretty(&benchmark)?)
    } else {
        print(table(&benchmark))
    }
}

fn table(benchmark: &Benchmark) -> String {
    let line = |label: &str, cell: fn(&Speed) -> String| {
        let stock = benchmark.stock.as_ref().map(cell).unwrap_or_default();
        format!("{label:<22}{:>12}{stock:>12}", cell(&benchmark.speed))
            .trim_end()
            .to_owned()
    };
    let mut lines = vec![format!("{}\n", benchmark.subject)];
    if benchmark.stock.is_some() {
        lines.push(format!("{:>34}{:>12}", "fused", "stock f32"));
    }
    lines.push(line("First token, s", |speed| {
        format!("{:.2}", speed.first_token_s)
    }));
    lines.push(line("Tokens a second", |speed| {
        format!("{:.1}", speed.tokens_per_s)
    }));
    if benchmark.speed.enqueue_ms.is_some() {
        lines.push(line("Host time a token, ms", |speed| {
            format!("{:.2}", speed.enqueue_ms.unwrap_or(0.0))
        }));
        lines.push(line("Dispatches a token", |speed| {
            format!("{:.0}", speed.dispatches_per_token)
        }));
        lines.push(line("Readbacks a token", |speed| {
            format!("{:.0}", speed.readbacks_per_token)
        }));
    }
    if benchmark.scaled_down {
        lines.push(format!("\n{}", Benchmark::SCALED_DOWN));
    }
    lines.join("\n")
}
