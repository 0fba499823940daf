//! The flags that several commands share.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use engine::{Engine, FeatureCache, Precision, Processor};
use include_dir::{Dir, include_dir};
use trace::adapter::{SHIPPED, Shipped};
use trace::{DEFAULT_MAX_TOKENS, DEFAULT_PROMPT, Method, Settings};

use crate::download::Model;

static ADAPTERS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../www/adapters");

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Model")]
pub struct ModelOptions {
    /// SmolVLM-256M-Instruct, SmolVLM-500M-Instruct, or a folder with a model's files.
    #[arg(
        long,
        default_value = "SmolVLM-256M-Instruct",
        value_name = "NAME_OR_DIR"
    )]
    model: String,
    /// reverse, perturb, ddpo, or a file from `doubletake train`.
    #[arg(long, value_name = "NAME_OR_FILE")]
    pub adapter: Option<String>,
    /// A head from `doubletake train verifier`, in place of the one that ships for the model.
    #[arg(long, value_name = "FILE")]
    verifier: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t = Device::Cpu)]
    pub device: Device,
    /// int8, or f32 for the checkpoint's exact weights.
    #[arg(long, default_value = "int8")]
    precision: Precision,
    /// Encode every picture afresh, and keep no image features on disk.
    #[arg(long)]
    no_feature_cache: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Device {
    Cpu,
    Gpu,
}

impl ModelOptions {
    pub async fn processor(&self) -> Result<Processor> {
        Ok(match self.device {
            Device::Cpu => Processor::cpu(),
            Device::Gpu => Processor::gpu().await?,
        })
    }

    /// Like [`Self::processor`], but it warns of one that is far too slow.
    pub async fn processor_for_work(&self) -> Result<Processor> {
        let processor = self.processor().await?;
        if processor.software {
            eprintln!("Running on {}. --device cpu is far faster.", processor.name);
        }
        Ok(processor)
    }

    pub async fn load(&self) -> Result<Engine> {
        self.load_on(&self.processor_for_work().await?).await
    }

    pub async fn load_on(&self, processor: &Processor) -> Result<Engine> {
        let adapter = self.adapter_file()?;
        let checkpoint = Model::find(&self.model, self.precision)?.load().await?;
        let engine = Engine::new(checkpoint, adapter.as_deref(), &processor.device);
        let mut engine =
            engine.with_context(|| self.adapter.as_ref().unwrap_or(&self.model).clone())?;
        if let Some(path) = &self.verifier {
            engine
                .set_verifier(&read(path)?)
                .with_context(|| path.display().to_string())?;
        }
        Ok(engine)
    }

    pub fn adapter_file(&self) -> Result<Option<Vec<u8>>> {
        let Some(name) = &self.adapter else {
            return Ok(None);
        };
        let shipped = Shipped::named(name).map(|shipped| format!("{}.safetensors", shipped.name));
        if let Some(file) = shipped.and_then(|file| ADAPTERS.get_file(file)) {
            return Ok(Some(file.contents().to_vec()));
        }
        let names = SHIPPED.map(|shipped| shipped.name).join(", ");
        let unknown = || format!("the adapter \"{name}\" is no file, and none of {names}");
        let size = fs::metadata(name).with_context(unknown)?.len();
        trace::SizeLimit::ADAPTER
            .check(size)
            .context(name.clone())?;
        read(name.as_ref()).map(Some)
    }

    pub fn feature_cache(&self) -> FeatureCache {
        FeatureCache::new(
            cache_folder()
                .filter(|_| !self.no_feature_cache)
                .map(|folder| folder.join("features")),
        )
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Decoding")]
pub struct DecodingOptions {
    /// greedy, sample, reverse, posthoc, lead, vcd, memvr, sid or dola.
    #[arg(long, default_value = "reverse", value_name = "NAME")]
    method: Method,
    /// One of the method's settings, such as tau=0.2. May be repeated.
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    #[arg(long, default_value = DEFAULT_PROMPT)]
    prompt: String,
    #[arg(long, default_value_t = DEFAULT_MAX_TOKENS, value_name = "N")]
    max_tokens: usize,
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

impl DecodingOptions {
    pub fn settings(&self) -> Result<Settings> {
        let mut settings = Settings {
            prompt: self.prompt.clone(),
            seed: self.seed,
            max_tokens: self.max_tokens,
            ..Settings::new(self.method)
        };
        settings.assign_all(&self.set)?;
        settings.validate()?;
        Ok(settings)
    }
}

/// Where converted models and image features are kept.
pub fn cache_folder() -> Option<PathBuf> {
    let chosen = std::env::var_os("DOUBLETAKE_CACHE").map(PathBuf::from);
    chosen.or_else(|| Some(dirs::cache_dir()?.join("doubletake")))
}

/// Reads a file, and names it in the error.
pub fn read(path: &Path) -> Result<Vec<u8>> {
    let read = || -> Result<_> {
        trace::SizeLimit::FILE.check(fs::metadata(path)?.len())?;
        Ok(fs::read(path)?)
    };
    read().with_context(|| format!("cannot read {}", path.display()))
}

/// Writes a file, and names it in the error.
pub fn write(path: &Path, bytes: impl AsRef<[u8]>) -> Result<()> {
    fs::write(path, bytes).with_context(|| format!("cannot write {}", path.display()))
}
