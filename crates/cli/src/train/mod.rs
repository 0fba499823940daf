//! `doubletake train` and `doubletake audit`

mod recipes;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::json;
use train::statistics::{auroc, calibration_error};
use train::{Corpus, Labels, Library};

use crate::folder;
use crate::options::{ModelOptions, cache_folder, write};
use crate::output::{print, print_findings, stages};

/// Train the verifier or an adapter. Run it again after a kill and it goes on where it stopped.
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    recipe: Recipe,
}

#[derive(clap::Subcommand)]
enum Recipe {
    Verifier(VerifierArgs),
    #[command(flatten)]
    Adapter(recipes::Recipe),
}

/// The head that gives ⟨UN⟩.
#[derive(clap::Args)]
struct VerifierArgs {
    #[command(flatten)]
    data: Data,
    /// Where to write the head, for --verifier. With --adapter it is that adapter with the head inside.
    #[arg(long, default_value = "verifier.safetensors", value_name = "FILE")]
    out: PathBuf,
    /// Have the model caption only this many pictures, which is the slow part. Of the rest,
    /// only those that have pairs are used.
    #[arg(long, value_name = "N")]
    captioned: Option<NonZeroUsize>,
    /// The threshold that the head carries as its default.
    #[arg(long, default_value_t = trace::method::TAU.default)]
    tau: f64,
    /// COCO classes to leave out, to test how the head does on things it has not seen.
    #[arg(long, value_delimiter = ',', value_name = "CLASS,...")]
    withhold: Vec<String>,
    #[command(flatten)]
    model: ModelOptions,
}

/// Measure how well a verifier tells false phrases from true ones.
#[derive(clap::Args)]
pub struct AuditArgs {
    #[command(flatten)]
    data: Data,
    /// Count only mentions of these COCO classes.
    #[arg(long, value_delimiter = ',', value_name = "CLASS,...")]
    classes: Vec<String>,
    #[command(flatten)]
    model: ModelOptions,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Data")]
pub struct Data {
    #[arg(long, required = true, value_name = "DIR")]
    images: Option<PathBuf>,
    /// COCO instance annotations.
    #[arg(long, required = true, value_name = "FILE")]
    instances: Option<PathBuf>,
    /// Human captions of the pictures.
    #[arg(long, value_name = "FILE")]
    captions: Option<PathBuf>,
    /// True and false captions, as JSON Lines or CSV of filename, caption, negative_caption and kind.
    #[arg(long, value_name = "FILE")]
    pairs: Option<PathBuf>,
    /// Use only this many pictures, of a fixed shuffle.
    #[arg(long, value_name = "N")]
    limit: Option<NonZeroUsize>,
    /// Leave out this many from the start of that shuffle, such as those that a head was trained on.
    #[arg(long, default_value_t = 0, value_name = "N")]
    skip: usize,
}

impl Data {
    /// Also checks that `classes` are COCO's.
    pub fn read(&self, classes: &[String]) -> Result<Corpus> {
        let given = self.images.as_ref().zip(self.instances.as_ref());
        let (images, instances) = given.context("give --images and --instances")?;
        let labels = Labels {
            instances: folder::file(instances)?,
            captions: self.captions.as_deref().map(folder::file).transpose()?,
            pairs: self.pairs.as_deref().map(folder::file).transpose()?,
        };
        let mut corpus = Corpus::read(images, &labels)?;
        ensure!(
            self.skip < corpus.pictures.len(),
            "--skip leaves none of the {} pictures",
            corpus.pictures.len()
        );
        corpus.pictures.drain(..self.skip);
        corpus
            .pictures
            .truncate(self.limit.map_or(usize::MAX, usize::from));
        for class in classes {
            ensure!(
                corpus.synonyms.class(class) == Some(class),
                "\"{class}\" is not one of COCO's classes"
            );
        }
        Ok(corpus)
    }
}

pub async fn with_library<T>(
    model: &ModelOptions,
    work: impl AsyncFnOnce(&Library) -> Result<T>,
) -> Result<T> {
    let (engine, features) = (&model.load().await?, &model.feature_cache());
    let folder = cache_folder().map(|folder| folder.join("passages"));
    work(&Library {
        engine,
        features,
        folder,
        progress: &stages(),
    })
    .await
}

pub async fn run(args: Args, as_json: bool) -> Result<()> {
    match args.recipe {
        Recipe::Verifier(args) => verifier(args, as_json).await,
        Recipe::Adapter(recipe) => recipes::run(recipe, as_json).await,
    }
}

async fn verifier(args: VerifierArgs, as_json: bool) -> Result<()> {
    let VerifierArgs {
        data,
        out,
        captioned,
        tau,
        withhold,
        model,
    } = args;
    trace::Settings::default().set("tau", tau)?;
    let mut corpus = data.read(&withhold)?;
    let captioned = captioned
        .map_or(usize::MAX, usize::from)
        .min(corpus.pictures.len());
    let rest = corpus.pictures.split_off(captioned).into_iter();
    corpus
        .pictures
        .extend(rest.filter(|picture| !picture.pairs.is_empty()));
    let trained = with_library(&model, async |library| {
        train::verifier::train(library, &corpus, captioned, tau, &withhold).await
    })
    .await?;
    let file = match model.adapter_file()? {
        Some(file) => models::Adapter {
            verifier: Some(trained.file),
            ..models::Adapter::open(&file)?
        }
        .save()?,
        None => trained.file,
    };
    write(&out, &file)?;

    let (pictures, mentions) = (corpus.pictures.len(), &trained.first_mentions);
    let (auroc, error) = (auroc(mentions), calibration_error(mentions));
    match as_json {
        true => print(json!({
            "file": out, "pictures": pictures, "examples": trained.examples,
            "first_mentions": mentions.len(), "auroc": auroc, "calibration_error": error,
        })),
        false => print(format!(
            "Wrote {}: {} tokens of {pictures} pictures.\n\
             On {} first mentions, each judged without its picture in training: AUROC {auroc:.3}, calibration error {error:.3}.",
            out.display(),
            trained.examples,
            mentions.len(),
        )),
    }
}

pub async fn audit(args: AuditArgs, as_json: bool) -> Result<()> {
    let corpus = args.data.read(&args.classes)?;
    let findings = with_library(&args.model, async |library| {
        train::verifier::audit(library, &corpus, &args.classes).await
    })
    .await?;
    print_findings(&findings, None, as_json)
}
