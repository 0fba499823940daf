//! all-MiniLM-L6-v2, a small BERT whose mean state places similar short texts near each other.

use std::collections::BTreeMap;

use burn::tensor::{Device, Tensor, TensorData};
use kernels::{Activation, Form, Linear, Norm, Workload, self_attention};
use serde::Deserialize;
use tokenizers::{EncodeOptions, Tokenizer};

use crate::weights::{Loader, Table};
use crate::{Error, Weights, vocabulary};

/// Longer texts are cut. The scorer embeds words and short terms.
const MAX_TOKENS: usize = 64;
/// Tokens in one pass: enough to pay for reading the weights, few enough to stay in cache.
const PASS_TOKENS: usize = 512;

#[derive(Deserialize)]
struct Config {
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    max_position_embeddings: usize,
    type_vocab_size: usize,
    vocab_size: usize,
    layer_norm_eps: f32,
}

/// Runs on the CPU: its inputs are too small to gain from a GPU, and scores stay the same everywhere.
pub struct TextEncoder {
    config: Config,
    form: Form,
    tokenizer: Tokenizer,
    word_embeddings: Table,
    /// `[positions, width]`, with the first token type's embedding added.
    position_embeddings: Vec<f32>,
    embedding_norm: Norm,
    blocks: Vec<Block>,
}

struct Block {
    qkv: Linear,
    attention_output: Linear,
    attention_norm: Norm,
    intermediate: Linear,
    output: Linear,
    output_norm: Norm,
}

impl Block {
    fn new(index: usize, config: &Config, loader: &mut Loader) -> Result<Self, Error> {
        let at = &format!("encoder.layer.{index}.");
        let (width, inner, epsilon) = (
            config.hidden_size,
            config.intermediate_size,
            config.layer_norm_eps,
        );
        let qkv = [
            "attention.self.query",
            "attention.self.key",
            "attention.self.value",
        ];
        Ok(Self {
            qkv: loader.linear(at, &qkv.map(|name| (name, width)), width)?,
            attention_output: loader.linear(at, &[("attention.output.dense", width)], width)?,
            attention_norm: loader.norm(at, "attention.output.LayerNorm", width, epsilon)?,
            intermediate: Linear {
                // BERT's GELU is the exact one, from which this differs by less than 0.001.
                activation: Activation::Gelu,
                ..loader.linear(at, &[("intermediate.dense", inner)], width)?
            },
            output: loader.linear(at, &[("output.dense", width)], inner)?,
            output_norm: loader.norm(at, "output.LayerNorm", width, epsilon)?,
        })
    }
}

impl TextEncoder {
    /// Takes `config.json`, `tokenizer.json` and the weights.
    pub fn new(config: &[u8], tokenizer: &[u8], weights: Weights) -> Result<Self, Error> {
        let config: Config =
            serde_json::from_slice(config).map_err(|error| Error::Config(error.to_string()))?;
        let (width, loader) = (
            config.hidden_size,
            &mut weights.loader(&Device::flex(), Workload::Encoder),
        );
        let mut embedding = |name, rows| {
            loader.floats(&format!("embeddings.{name}_embeddings.weight"), rows, width)
        };
        let mut position_embeddings = embedding("position", config.max_position_embeddings)?;
        let types = embedding("token_type", config.type_vocab_size)?;
        for (position, first_type) in position_embeddings
            .iter_mut()
            .zip(types[..width].iter().cycle())
        {
            *position += first_type;
        }
        Ok(Self {
            form: loader.form,
            tokenizer: vocabulary::load(tokenizer, config.vocab_size)?,
            word_embeddings: loader.table(
                "embeddings.word_embeddings.weight",
                config.vocab_size,
                width,
            )?,
            position_embeddings,
            embedding_norm: loader.norm(
                "embeddings.",
                "LayerNorm",
                width,
                config.layer_norm_eps,
            )?,
            blocks: (0..config.num_hidden_layers)
                .map(|index| Block::new(index, &config, loader))
                .collect::<Result<_, _>>()?,
            config,
        })
    }

    /// Gives a unit vector for each text. It does not depend on the other texts.
    pub fn embed(&self, texts: &[impl AsRef<str>]) -> Result<Vec<Vec<f32>>, Error> {
        let options = EncodeOptions::default()
            .without_padding()
            .with_encode_special_tokens(true);
        // Texts of one length share a pass, so nothing needs padding or a mask.
        let mut by_length: BTreeMap<usize, Vec<(usize, Vec<u32>)>> = BTreeMap::new();
        for (index, text) in texts.iter().enumerate() {
            let mut tokens = vocabulary::encode(&self.tokenizer, text.as_ref(), &options)?;
            tokens.truncate(MAX_TOKENS);
            by_length
                .entry(tokens.len())
                .or_default()
                .push((index, tokens));
        }
        let (width, mut vectors) = (self.config.hidden_size, vec![Vec::new(); texts.len()]);
        for (length, texts) in by_length {
            for texts in texts.chunks(PASS_TOKENS / length) {
                let tokens = texts
                    .iter()
                    .flat_map(|(_, tokens)| tokens)
                    .copied()
                    .collect();
                let states = self.forward(tokens, length)?;
                for ((index, _), states) in texts.iter().zip(states.chunks(length * width)) {
                    vectors[*index] = unit_mean(states, width);
                }
            }
        }
        Ok(vectors)
    }

    /// Takes `[texts, length]` tokens to `[texts * length, width]`.
    fn forward(&self, tokens: Vec<u32>, length: usize) -> Result<Vec<f32>, Error> {
        let (rows, width, mut inputs) = (tokens.len(), self.config.hidden_size, Vec::new());
        for token in tokens {
            self.word_embeddings.read_row(token as usize, &mut inputs);
        }
        for (input, position) in inputs
            .iter_mut()
            .zip(self.position_embeddings[..length * width].iter().cycle())
        {
            *input += position;
        }
        let x = Tensor::from_data(TensorData::new(inputs, [rows, width]), &Device::flex());
        let mut x = self.embedding_norm.forward(x, self.form);
        for block in &self.blocks {
            let qkv =
                block
                    .qkv
                    .forward(x.clone(), None)
                    .reshape([rows / length, length, 3 * width]);
            let mixed = self_attention(qkv, self.config.num_attention_heads, self.form)
                .reshape([rows, width]);
            x = block
                .attention_norm
                .forward(block.attention_output.forward(mixed, Some(x)), self.form);
            let inner = block.intermediate.forward(x.clone(), None);
            x = block
                .output_norm
                .forward(block.output.forward(inner, Some(x)), self.form);
        }
        x.into_data()
            .try_into_vec()
            .map_err(|error| Error::Device(error.to_string()))
    }
}

/// The direction of the mean of `[tokens, width]`.
fn unit_mean(states: &[f32], width: usize) -> Vec<f32> {
    let sums: Vec<f32> = (0..width)
        .map(|column| states[column..].iter().step_by(width).sum())
        .collect();
    let length = sums.iter().map(|sum| sum * sum).sum::<f32>().sqrt();
    sums.iter().map(|sum| sum / length).collect()
}
