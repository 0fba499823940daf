//! Image features, computed only for a picture that is neither recent nor in the gallery.

use std::collections::VecDeque;

use engine::{Engine, Features, Tile};
use trace::{Fingerprint, catalog::features_file, protocol::Input};

use crate::caller::{Caller, Error};
use crate::host::{self, settle};
use crate::storage::body_of;

/// Features take about 150 KB a picture.
const KEPT: usize = 32;

#[derive(Default)]
pub struct Pictures {
    /// By the picture file's fingerprint, oldest first.
    recent: VecDeque<(Fingerprint, Features)>,
}

impl Pictures {
    pub async fn features(
        &mut self,
        engine: &Engine,
        picture: &Input,
        site: &str,
        caller: &Caller,
    ) -> Result<Features, Error> {
        let file = Fingerprint::of(&picture.file);
        if let Some((_, features)) = self.recent.iter().find(|(each, _)| *each == file) {
            return Ok(features.clone());
        }
        let tile = Tile::decode(&picture.file)?;
        let ready = match picture.in_gallery {
            true => {
                caller
                    .until_stopped(async { Ok(shipped(engine, &tile, site).await) })
                    .await?
            }
            false => None,
        };
        let features = match ready {
            Some(features) => features,
            None => engine.encode(&tile, async || caller.pause().await).await?,
        };
        if self.recent.len() == KEPT {
            self.recent.pop_front();
        }
        self.recent.push_back((file, features.clone()));
        Ok(features)
    }
}

async fn shipped(engine: &Engine, tile: &Tile, site: &str) -> Option<Features> {
    let url = format!("{site}{}", features_file(engine.features_key(tile)));
    let response = settle(host::scope().fetch_with_str(&url)).await.ok()?;
    engine.read_features(&body_of(&response).await?)
}
