//! The sizes in the checkpoint's `config.json`, under its own names.

use kernels::int8::{BLOCK, PANEL};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::picture::SIDE;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Config {
    /// The side of the square of patches that becomes one image token.
    pub scale_factor: usize,
    pub text_config: TextConfig,
    pub vision_config: VisionConfig,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TextConfig {
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub head_dim: usize,
    pub num_attention_heads: usize,
    pub num_key_value_heads: usize,
    pub num_hidden_layers: usize,
    pub max_position_embeddings: usize,
    pub rms_norm_eps: f32,
    pub rope_theta: f32,
    pub vocab_size: usize,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct VisionConfig {
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_attention_heads: usize,
    pub num_hidden_layers: usize,
    pub image_size: usize,
    pub patch_size: usize,
    pub layer_norm_eps: f32,
}

impl Config {
    pub fn parse(json: &[u8]) -> Result<Self, Error> {
        let config: Self =
            serde_json::from_slice(json).map_err(|error| Error::Config(error.to_string()))?;
        let (text, vision) = (&config.text_config, &config.vision_config);
        if vision.image_size != SIDE {
            return Err(Error::Config(format!(
                "image_size is {}, not {SIDE}",
                vision.image_size
            )));
        }
        for (name, size, unit) in [
            ("hidden_size", text.hidden_size, BLOCK),
            ("intermediate_size", text.intermediate_size, BLOCK),
            ("head_dim", text.head_dim, BLOCK),
            ("vocab_size", text.vocab_size, PANEL),
            (
                "num_attention_heads",
                text.num_attention_heads,
                text.num_key_value_heads,
            ),
            ("num_hidden_layers", text.num_hidden_layers, 1),
            (
                "the encoder's hidden_size",
                vision.hidden_size,
                vision.num_attention_heads * BLOCK,
            ),
            (
                "the encoder's intermediate_size",
                vision.intermediate_size,
                BLOCK,
            ),
            ("patch_size", vision.patch_size, 8),
            ("image_size", SIDE, vision.patch_size * config.scale_factor),
        ] {
            if size == 0 || !size.is_multiple_of(unit) {
                return Err(Error::Config(format!(
                    "{name} is {size}, not a multiple of {unit}"
                )));
            }
        }
        Ok(config)
    }

    pub fn image_tokens(&self) -> usize {
        (SIDE / self.vision_config.patch_size / self.scale_factor).pow(2)
    }
}
