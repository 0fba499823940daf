//! Image features on disk, so that evaluations and training runs encode each picture once.

use std::fs;
use std::path::{Path, PathBuf};

use crate::{Engine, Error, Features, Tile, go_on};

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
        let named = |source| Error::File {
            path: path.display().to_string(),
            source,
        };
        let file = fs::read(path).map_err(|error| named(error.into()))?;
        self.of_tile(
            engine,
            &Tile::decode(&file).map_err(|error| named(error.into()))?,
        )
        .await
    }

    pub async fn of_tile(&self, engine: &Engine, tile: &Tile) -> Result<Features, Error> {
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
