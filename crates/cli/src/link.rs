//! `doubletake link`

mod check;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;
use trace::{Picture, link};

use crate::options::{ModelOptions, read};
use crate::output::print;

/// Make a link to a run, or check that links reproduce.
#[derive(clap::Args)]
pub struct Args {
    /// From `caption --save` or from the page. A PNG that the page exported will do.
    #[arg(required_unless_present = "check", conflicts_with = "check")]
    run_file: Option<PathBuf>,
    /// Reproduce each link in this file: a list, or a CSV with names.
    #[arg(long, value_name = "FILE")]
    check: Option<PathBuf>,
    /// Where the page is served.
    #[arg(
        long,
        env = "DOUBLETAKE_SITE",
        default_value = "http://127.0.0.1:8080/",
        value_name = "URL"
    )]
    site: String,
    #[command(flatten)]
    model: ModelOptions,
}

pub async fn run(args: Args, as_json: bool) -> Result<()> {
    match &args.run_file {
        Some(path) => make(path, &args.site, as_json),
        None => {
            let links = args.check.context("no file of links")?;
            check::run(&links, &args.model, as_json).await
        }
    }
}

fn make(path: &Path, site: &str, as_json: bool) -> Result<()> {
    let run = trace::file::open(&read(path)?)
        .with_context(|| format!("cannot open {}", path.display()))?;
    let url = link::url(site, &run);
    if matches!(run.picture, Picture::Own { .. }) {
        eprintln!("the picture is included in this link");
    }
    if url.len() > link::CHAT_LIMIT {
        eprintln!(
            "this link has {} characters, and chat programs may cut it at {}",
            url.len(),
            link::CHAT_LIMIT
        );
    }
    if as_json {
        print(json!({ "url": url }))
    } else {
        print(url)
    }
}
