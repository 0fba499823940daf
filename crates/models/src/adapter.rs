//! An adapter: low-rank changes to the decoder's matrices, and whatever gives ⟨UN⟩ with them.

use std::collections::BTreeMap;

use burn::tensor::f16;
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};

use crate::Error;
use crate::card::Format;
use crate::pack::{self, Stored};

const FORMAT: Format = Format {
    key: "adapter",
    version: 1,
    error: Error::Adapter,
};
/// Only these may change, so that one set of image features serves every adapter.
const DECODER_BLOCKS: &str = "model.text_model.layers.";
const DOWN: &str = ".lora_A.weight";
const UP: &str = ".lora_B.weight";
const TAGS: [&str; 3] = ["tags.embed", "tags.head", "tags.bias"];
const VERIFIER: &str = "verifier";
/// `<SPAN>`, `</CN>` and `</UN>`.
pub const TAG_COUNT: usize = 3;

/// What an adapter's file says about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    pub recipe: String,
    /// The model that it changes.
    pub model: String,
    /// The SHA-256 of that model's `model.safetensors`.
    pub model_sha256: String,
    /// The default threshold for rewinding, if it has tags.
    pub tau: Option<f64>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Adapter {
    pub card: Card,
    /// By the checkpoint's name for a layer.
    pub updates: BTreeMap<String, Update>,
    pub tags: Option<TagHead>,
    /// The file of a verifier that was fitted to the changed model.
    pub verifier: Option<Vec<u8>>,
}

/// A layer's matrix grows by `up · down`.
#[derive(Clone, Debug, PartialEq)]
pub struct Update {
    pub rank: usize,
    /// `[rank, inputs]`
    pub down: Vec<f32>,
    /// `[outputs, rank]`
    pub up: Vec<f32>,
}

/// The rows that REVERSE's three tokens add to the embedding and to the output head.
///
/// A tag's logit is counted from the log-sum of all the other tokens' logits. That is still one
/// softmax over the longer vocabulary, but the other tokens' logits stay as they are.
#[derive(Clone, Debug, PartialEq)]
pub struct TagHead {
    /// `[tags, width]`
    pub embed: Vec<f32>,
    /// `[tags, width]`, for the last state divided by its root mean square.
    pub head: Vec<f32>,
    /// `[tags]`
    pub bias: Vec<f32>,
}

impl TagHead {
    pub fn width(&self) -> usize {
        self.embed.len() / TAG_COUNT
    }

    /// Each tag's probability of coming next, after a `[width]` state from the last block.
    pub fn chances(&self, state: &[f32]) -> [f32; TAG_COUNT] {
        let dot = |row: &[f32]| row.iter().zip(state).map(|(a, b)| a * b).sum::<f32>();
        let spread = (dot(state) / state.len() as f32).sqrt();
        let logits: [f32; TAG_COUNT] = std::array::from_fn(|tag| {
            dot(&self.head[tag * self.width()..]) / spread + self.bias[tag]
        });
        let top = logits.into_iter().fold(0.0, f32::max);
        let weights = logits.map(|logit| libm::expf(logit - top));
        let total = libm::expf(-top) + weights.iter().sum::<f32>();
        weights.map(|weight| weight / total)
    }
}

pub(crate) fn unusable(error: impl ToString) -> Error {
    FORMAT.unusable(error)
}

impl Adapter {
    /// Whether the updates fit a model shows when they are merged.
    pub fn open(file: &[u8]) -> Result<Self, Error> {
        let card: Card = FORMAT.read(file)?;
        let tensors = SafeTensors::deserialize(file).map_err(unusable)?;
        let floats = |name: &str| {
            let tensor = tensors.tensor(name).map_err(unusable)?;
            let values = pack::floats(tensor.data(), tensor.dtype()).map_err(unusable)?;
            match !values.is_empty() && values.iter().all(|value| value.is_finite()) {
                true => Ok(values),
                false => Err(unusable(format!("{name} is empty or not finite"))),
            }
        };

        let mut updates = BTreeMap::new();
        for (name, tensor) in tensors.iter() {
            let layer = name.strip_suffix(DOWN).or(name.strip_suffix(UP));
            match layer.filter(|layer| layer.starts_with(DECODER_BLOCKS)) {
                Some(layer) if name.ends_with(DOWN) => {
                    let update = Update {
                        rank: tensor.shape().first().copied().unwrap_or(1),
                        down: floats(name)?,
                        up: floats(&format!("{layer}{UP}"))?,
                    };
                    updates.insert(layer.to_owned(), update);
                }
                Some(layer) => _ = floats(&format!("{layer}{DOWN}"))?,
                None if TAGS.contains(&name) || name == VERIFIER => {}
                None => return Err(unusable(format!("{name} is no part of an adapter"))),
            }
        }

        let read_tags = |tau| {
            let [embed, head, bias] = TAGS.map(floats);
            let (embed, head, bias) = (embed?, head?, bias?);
            let fits = embed.len() == head.len()
                && embed.len() % TAG_COUNT == 0
                && bias.len() == TAG_COUNT
                && (0.0..=1.0).contains(&tau);
            fits.then_some(TagHead { embed, head, bias })
                .ok_or_else(|| unusable("its tags are malformed"))
        };
        let verifier = tensors.tensor(VERIFIER).ok();
        Ok(Self {
            tags: card.tau.map(read_tags).transpose()?,
            verifier: verifier.map(|bytes| bytes.data().to_vec()),
            updates,
            card,
        })
    }

    /// The bytes of a safetensors file, in f16.
    pub fn save(&self) -> Result<Vec<u8>, Error> {
        let halves = |name: String, values: &[f32], columns| Stored {
            name,
            dtype: Dtype::F16,
            columns,
            bytes: values
                .iter()
                .flat_map(|&value| f16::from_f32(value).to_le_bytes())
                .collect(),
        };
        let mut tensors = Vec::new();
        for (layer, Update { rank, down, up }) in &self.updates {
            tensors.push(halves(format!("{layer}{DOWN}"), down, down.len() / rank));
            tensors.push(halves(format!("{layer}{UP}"), up, *rank));
        }
        if let Some(TagHead { embed, head, bias }) = &self.tags {
            for (name, values) in TAGS.into_iter().zip([embed, head, bias]) {
                tensors.push(halves(name.into(), values, values.len() / TAG_COUNT));
            }
        }
        tensors.extend(self.verifier.clone().map(|bytes| Stored {
            name: VERIFIER.into(),
            dtype: Dtype::U8,
            columns: 1,
            bytes,
        }));
        pack::serialize(&tensors, Some(FORMAT.write(&self.card)))
    }
}
