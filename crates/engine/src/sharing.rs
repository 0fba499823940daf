//! What links need of the engine: a picture small enough to travel, and a second run.

use jpeg_encoder::{ColorType, Encoder, SamplingFactor};
use models::picture::SIDE;
use trace::{MAX_JPEG, Run, Verdict};

use crate::{Engine, Error, Features, Flow, Session, Tile};

/// Above this a JPEG grows quickly and looks no better.
const BEST_QUALITY: u8 = 92;

/// Any picture file as the model's tile, in the best JPEG that fits a link. Only pixels are kept,
/// so there is no EXIF or location. Run on this, not on the original, and sharing changes nothing.
pub fn shareable(file: &[u8]) -> Result<Vec<u8>, Error> {
    let tile = Tile::decode(file)?;
    let compress = |quality| {
        let mut jpeg = Vec::new();
        let mut encoder = Encoder::new(&mut jpeg, quality);
        encoder.set_sampling_factor(SamplingFactor::R_4_2_0);
        encoder.set_optimized_huffman_tables(true);
        let written = encoder.encode(tile.pixels(), SIDE as u16, SIDE as u16, ColorType::Rgb);
        written.expect("a tile has its size, and memory takes any bytes");
        jpeg
    };
    let qualities: Vec<u8> = (1..=BEST_QUALITY).collect();
    let fitting = qualities.partition_point(|&quality| compress(quality).len() <= MAX_JPEG);
    // Even pure noise fits at the lowest quality.
    Ok(compress(qualities[fitting.saturating_sub(1)]))
}

impl Engine {
    /// Makes `run` again on the features of its picture, and says how the two compare.
    pub async fn reproduce(
        &self,
        features: &Features,
        run: &Run,
        pause: impl AsyncFnMut() -> Flow,
    ) -> Result<Verdict, Error> {
        self.with_session(features, pause, async |session| {
            session.reproduce(run).await
        })
        .await
    }
}

impl Session<'_> {
    /// See [`Engine::reproduce`].
    pub async fn reproduce(&mut self, run: &Run) -> Result<Verdict, Error> {
        self.prepare_for(&run.settings);
        Ok(decode::reproduce(self, run, self.engine().source()).await?)
    }
}
