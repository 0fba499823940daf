//! Random weights in a model's shapes, to time it without a download.

use safetensors::Dtype;

use super::{Config, TextConfig, VisionConfig};
use crate::pack::{self, Stored};
use crate::picture::SIDE;
use crate::{Error, Precision, Weights};

impl Config {
    /// The sizes of SmolVLM-256M-Instruct.
    pub fn smolvlm_256m() -> Self {
        Self {
            scale_factor: 4,
            text_config: TextConfig {
                hidden_size: 576,
                intermediate_size: 1536,
                head_dim: 64,
                num_attention_heads: 9,
                num_key_value_heads: 3,
                num_hidden_layers: 30,
                max_position_embeddings: 8192,
                rms_norm_eps: 1e-5,
                rope_theta: 100_000.0,
                vocab_size: 49_280,
            },
            vision_config: VisionConfig {
                hidden_size: 768,
                intermediate_size: 3072,
                num_attention_heads: 12,
                num_hidden_layers: 12,
                image_size: SIDE,
                patch_size: 16,
                layer_norm_eps: 1e-6,
            },
        }
    }

    /// The name, rows and columns of each tensor of the checkpoint.
    fn tensors(&self) -> Vec<(String, usize, usize)> {
        let (text, vision) = (&self.text_config, &self.vision_config);
        let mut tensors = Vec::new();

        let (width, inner) = (vision.hidden_size, vision.intermediate_size);
        let mut biased = |name: &str, rows, columns| {
            tensors.push((format!("model.vision_model.{name}.weight"), rows, columns));
            tensors.push((format!("model.vision_model.{name}.bias"), rows, 1));
        };
        biased(
            "embeddings.patch_embedding",
            width,
            3 * vision.patch_size.pow(2),
        );
        biased("post_layernorm", width, 1);
        for block in 0..vision.num_hidden_layers {
            for (name, rows, columns) in [
                ("layer_norm1", width, 1),
                ("self_attn.q_proj", width, width),
                ("self_attn.k_proj", width, width),
                ("self_attn.v_proj", width, width),
                ("self_attn.out_proj", width, width),
                ("layer_norm2", width, 1),
                ("mlp.fc1", inner, width),
                ("mlp.fc2", width, inner),
            ] {
                biased(&format!("encoder.layers.{block}.{name}"), rows, columns);
            }
        }

        let mut plain =
            |name: &str, rows, columns| tensors.push((format!("{name}.weight"), rows, columns));
        plain(
            "model.vision_model.embeddings.position_embedding",
            (SIDE / vision.patch_size).pow(2),
            width,
        );
        plain(
            "model.connector.modality_projection.proj",
            text.hidden_size,
            width * self.scale_factor.pow(2),
        );
        let (width, inner) = (text.hidden_size, text.intermediate_size);
        let queries = text.num_attention_heads * text.head_dim;
        let keys = text.num_key_value_heads * text.head_dim;
        plain("model.text_model.embed_tokens", text.vocab_size, width);
        plain("model.text_model.norm", width, 1);
        plain("lm_head", text.vocab_size, width);
        for block in 0..text.num_hidden_layers {
            for (name, rows, columns) in [
                ("input_layernorm", width, 1),
                ("self_attn.q_proj", queries, width),
                ("self_attn.k_proj", keys, width),
                ("self_attn.v_proj", keys, width),
                ("self_attn.o_proj", width, queries),
                ("post_attention_layernorm", width, 1),
                ("mlp.gate_proj", inner, width),
                ("mlp.up_proj", inner, width),
                ("mlp.down_proj", width, inner),
            ] {
                plain(
                    &format!("model.text_model.layers.{block}.{name}"),
                    rows,
                    columns,
                );
            }
        }
        tensors
    }

    /// Weights of these sizes, the same on every call.
    pub fn random_weights(&self, precision: Precision) -> Result<Weights, Error> {
        let mut state = 1u32;
        let mut weights = Weights::default();
        for (name, rows, columns) in self.tensors() {
            // This size keeps a layer's outputs about as large as its inputs.
            let size = 1.0 / (columns as f32).sqrt() / 2f32.powi(31);
            let next = |_| {
                state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
                (state.cast_signed() as f32 * size).to_le_bytes()
            };
            let bytes = (0..rows * columns)
                .map(next)
                .collect::<Vec<_>>()
                .into_flattened();
            let piece = if precision == Precision::Int8 && columns > 1 {
                pack::serialize(&pack::quantized(name, &bytes, Dtype::F32, columns)?, None)
            } else {
                pack::serialize(
                    &[Stored {
                        name,
                        dtype: Dtype::F32,
                        columns,
                        bytes,
                    }],
                    None,
                )
            };
            weights.add(&piece?)?;
        }
        Ok(weights)
    }
}
