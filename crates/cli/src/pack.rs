//! `doubletake pack` and `doubletake features`: the files that spare a site's visitors work.

use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use engine::read_tile;
use engine::{Precision, Tile};
use serde_json::json;
use trace::catalog::{DEFAULT_MODEL, features_file};

use crate::download::Model;
use crate::options::ModelOptions;
use crate::output::print;

/// Write converted models for a site to serve, in pieces under 25 MB.
#[derive(clap::Args)]
pub struct Args {
    /// The `models` folder beside the page.
    #[arg(long, default_value = "dist/models", value_name = "DIR")]
    out: PathBuf,
    /// A name, or a folder with a model's files.
    #[arg(long, default_value = DEFAULT_MODEL.name, value_name = "NAME_OR_DIR")]
    model: String,
    /// int8 or f32.
    #[arg(long, default_value = "int8")]
    precision: Precision,
    /// Pack the scorer's text encoder too, so that the site never needs the hub.
    #[arg(long)]
    with_scorer: bool,
}

pub async fn run(args: Args, as_json: bool) -> Result<()> {
    let mut folders = vec![
        Model::find(&args.model, args.precision)?
            .pack(&args.out)
            .await?,
    ];
    if args.with_scorer {
        folders.push(Model::text_encoder()?.pack(&args.out).await?);
    }
    print_paths("folders", &folders, as_json)
}

/// Encode pictures in advance, so that the page need not. For the gallery.
#[derive(clap::Args)]
pub struct FeaturesArgs {
    #[arg(required = true)]
    images: Vec<PathBuf>,
    /// The site's folder, in which `features` is written.
    #[arg(long, default_value = "www", value_name = "DIR")]
    site: PathBuf,
    #[command(flatten)]
    model: ModelOptions,
}

pub async fn features(args: FeaturesArgs, as_json: bool) -> Result<()> {
    let engine = args.model.load().await?;
    let mut files = Vec::new();
    let tiles = args.images.iter().map(|image| read_tile(image));
    // The probe of language bias compares every picture with the blank one.
    for tile in tiles.chain([Ok(Tile::blank())]) {
        let tile = tile?;
        let features = args.model.feature_cache().of_tile(&engine, &tile).await?;
        let file = args.site.join(features_file(engine.features_key(&tile)));
        fs::create_dir_all(file.parent().unwrap_or(&args.site))
            .and_then(|()| fs::write(&file, features.as_bytes()))
            .with_context(|| format!("cannot write {}", file.display()))?;
        files.push(file);
    }
    print_paths("files", &files, as_json)
}

fn print_paths(key: &str, paths: &[PathBuf], as_json: bool) -> Result<()> {
    let paths: Vec<_> = paths
        .iter()
        .map(|path| path.display().to_string())
        .collect();
    if as_json {
        print(json!({ key: paths }))
    } else {
        print(paths.join("\n"))
    }
}
