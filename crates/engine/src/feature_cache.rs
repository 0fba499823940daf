//! Image features on disk, so that evaluations and training runs encode each picture once.

use std::fs;
use std::path::{Path, PathBuf};

use trace::Settings;

use crate::{Engine, Error, Features, Shown, Tile, go_on};

pub struct FeatureCache {
    folder: Option<PathBuf>,
}

impl FeatureCache {
    /// Without a folder nothing is kept.
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder }
    }

    /// The features of a picture file.
    pub async fn of_file(&self, engine: &Engine, path: &Path) -> Result<Features, Error> {
        self.of_tile(engine, &read_tile(path)?).await
    }

    /// All that a run with these settings looks at.
    pub async fn for_run(
        &self,
        engine: &Engine,
        tile: &Tile,
        settings: &Settings,
    ) -> Result<Features, Error> {
        let encode = async |noise_step| self.of_tile(engine, Shown { tile, noise_step }).await;
        Features::for_run(settings, encode).await
    }

    pub async fn of_tile(
        &self,
        engine: &Engine,
        tile: impl Into<Shown<'_>>,
    ) -> Result<Features, Error> {
        let tile = tile.into();
        let Some(folder) = &self.folder else {
            return engine.encode(tile, go_on).await;
        };
        // Devices differ in the last bits, and a run must not depend on which came first.
        let path = folder.join(format!(
            "{}.{}",
            engine.features_key(tile),
            engine.source().device
        ));
        if let Some(features) = fs::read(&path)
            .ok()
            .and_then(|bytes| engine.read_features(&bytes))
        {
            return Ok(features);
        }
        let features = engine.encode(tile, go_on).await?;
        // A failed or cut write costs only time: the file is then too short, and is made again.
        let _ = fs::create_dir_all(folder).and_then(|()| fs::write(&path, features.as_bytes()));
        Ok(features)
    }
}

/// Reads a picture file, and names it in any error.
pub fn read_tile(path: &Path) -> Result<Tile, Error> {
    let named = |source| Error::File {
        path: path.display().to_string(),
        source,
    };
    let size = fs::metadata(path).map_err(|error| named(error.into()))?;
    trace::SizeLimit::FILE
        .check(size.len())
        .map_err(|error| named(error.into()))?;
    let file = fs::read(path).map_err(|error| named(error.into()))?;
    Tile::decode(&file).map_err(|error| named(error.into()))
}
