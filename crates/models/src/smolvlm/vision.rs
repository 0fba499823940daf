//! The image encoder, and the connector that turns its patches into image tokens.

use burn::tensor::{Tensor, TensorData};
use kernels::{Activation, Form, Linear, Norm, self_attention};

use super::{Config, VisionConfig, read_back};
use crate::Error;
use crate::picture::{SIDE, Tile};
use crate::weights::Loader;

pub struct Vision {
    config: VisionConfig,
    scale_factor: usize,
    form: Form,
    patch_embedding: Linear,
    /// `[patches, width]`
    position_embedding: Tensor<2>,
    blocks: Vec<Block>,
    post_layernorm: Norm,
    modality_projection: Linear,
}

struct Block {
    qkv_proj: Linear,
    out_proj: Linear,
    fc1: Linear,
    fc2: Linear,
}

impl Block {
    fn new(index: usize, config: &VisionConfig, loader: &mut Loader) -> Result<Self, Error> {
        let at = &format!("model.vision_model.encoder.layers.{index}.");
        let (width, inner, epsilon) = (
            config.hidden_size,
            config.intermediate_size,
            config.layer_norm_eps,
        );
        let qkv =
            ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"].map(|name| (name, width));
        Ok(Self {
            qkv_proj: Linear {
                norm: Some(loader.norm(at, "layer_norm1", width, epsilon)?),
                ..loader.linear(at, &qkv, width)?
            },
            out_proj: loader.linear(at, &[("self_attn.out_proj", width)], width)?,
            fc1: Linear {
                norm: Some(loader.norm(at, "layer_norm2", width, epsilon)?),
                activation: Activation::Gelu,
                ..loader.linear(at, &[("mlp.fc1", inner)], width)?
            },
            fc2: loader.linear(at, &[("mlp.fc2", width)], inner)?,
        })
    }
}

impl Vision {
    pub(super) fn new(config: &Config, loader: &mut Loader) -> Result<Self, Error> {
        let vision = &config.vision_config;
        let (width, patches) = (vision.hidden_size, (SIDE / vision.patch_size).pow(2));
        let at = "model.vision_model.";
        let positions = loader.floats(
            &format!("{at}embeddings.position_embedding.weight"),
            patches,
            width,
        )?;
        Ok(Self {
            config: vision.clone(),
            scale_factor: config.scale_factor,
            form: loader.form,
            patch_embedding: loader.linear(
                at,
                &[("embeddings.patch_embedding", width)],
                3 * vision.patch_size.pow(2),
            )?,
            position_embedding: Tensor::from_data(
                TensorData::new(positions, [patches, width]),
                &loader.device,
            ),
            blocks: (0..vision.num_hidden_layers)
                .map(|index| Block::new(index, vision, loader))
                .collect::<Result<_, _>>()?,
            post_layernorm: loader.norm(at, "post_layernorm", width, vision.layer_norm_eps)?,
            modality_projection: loader.linear(
                "model.connector.",
                &[("modality_projection.proj", config.text_config.hidden_size)],
                width * config.scale_factor.pow(2),
            )?,
        })
    }

    /// Gives `[image tokens, decoder width]`. `pause` is awaited twice a block, and can end the work.
    /// `disturb` may change each normalised value, given with its index in the tile.
    pub async fn encode<E: From<Error>>(
        &self,
        tile: &Tile,
        disturb: impl Fn(f32, usize) -> f32,
        mut pause: impl AsyncFnMut() -> Result<(), E>,
    ) -> Result<Vec<f32>, E> {
        let device = self.position_embedding.device();
        let [patches, width] = self.position_embedding.dims();
        let pixels = Tensor::from_data(self.patches(tile, disturb), &device);
        let mut x = self
            .patch_embedding
            .forward(pixels, Some(self.position_embedding.clone())); // [patches, width]
        let mut rest = async || {
            // Short submissions keep an integrated GPU from being reset as hung.
            device
                .flush()
                .map_err(|error| Error::Device(error.to_string()))?;
            pause().await
        };
        for block in &self.blocks {
            rest().await?;
            let qkv = block.qkv_proj.forward(x.clone(), None).unsqueeze(); // [1, patches, 3 * width]
            let mixed = self_attention(qkv, self.config.num_attention_heads, self.form);
            x = block
                .out_proj
                .forward(mixed.reshape([patches, width]), Some(x));
            rest().await?;
            x = block
                .fc2
                .forward(block.fc1.forward(x.clone(), None), Some(x));
        }
        let x = self.post_layernorm.forward(x, self.form);

        // The pixel shuffle: each square of patches becomes one row.
        let (scale, side) = (
            self.scale_factor,
            SIDE / self.config.patch_size / self.scale_factor,
        );
        let squares = x
            .reshape([side, scale, side, scale * width])
            .swap_dims(1, 2);
        let squares = squares.reshape([side * side, scale * scale * width]);
        Ok(read_back(self.modality_projection.forward(squares, None)).await?)
    }

    /// `[patches, colour * y * x]` between -1 and 1, which makes the convolution a matrix product.
    fn patches(&self, tile: &Tile, disturb: impl Fn(f32, usize) -> f32) -> TensorData {
        let (size, pixels) = (self.config.patch_size, tile.pixels().as_chunks::<3>().0);
        let side = SIDE / size;
        let mut values = Vec::with_capacity(3 * pixels.len());
        for patch in 0..side * side {
            let corner = patch / side * size * SIDE + patch % side * size;
            for colour in 0..3 {
                for y in 0..size {
                    let first = corner + y * SIDE;
                    values.extend((first..).zip(&pixels[first..][..size]).map(|(at, pixel)| {
                        disturb(f32::from(pixel[colour]) / 127.5 - 1.0, 3 * at + colour)
                    }));
                }
            }
        }
        TensorData::new(values, [side * side, 3 * size * size])
    }
}
