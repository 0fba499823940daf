//! The verifier: a small head that reads the frozen model's state at a token and gives the
//! probability that the picture does not support the token's phrase.

use burn::tensor::{Device, Tensor, TensorData};
use kernels::int8::{BLOCK, PANEL};
use kernels::{Activation, Linear, Workload};
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};

use crate::card::Format;
use crate::pack::{self, Stored};
use crate::smolvlm::Reading;
use crate::{Error, Weights};

const FORMAT: Format = Format {
    key: "verifier",
    version: 1,
    error: Error::Verifier,
};
const MATRIX: &str = "hidden.weight";
/// Far above any fitted value.
const LARGEST: f32 = 1e9;
/// Standardised inputs are clipped to this, so that an odd picture cannot swing the head.
pub const CLIP: f32 = 6.0;

/// What a verifier's file says about it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Card {
    /// The model whose states it reads.
    pub model: String,
    /// The SHA-256 of that model's `model.safetensors`.
    pub model_sha256: String,
    /// The default threshold for rewinding.
    pub tau: f64,
    /// The states that it reads, each as the number of blocks before it.
    pub taps: Vec<usize>,
    /// A multiple of 32.
    pub inputs: usize,
    /// A multiple of 16.
    pub hidden: usize,
}

/// What the head needs of the model's reading at one position.
#[derive(Clone, Debug, PartialEq)]
pub struct Signals {
    /// `[taps, width]`
    states: Vec<f32>,
    /// `[blocks * heads, 2]`: the roots of a head's attention on the picture, and on its
    /// most attended part. Most shares are tiny, and the root spreads them.
    attention: Vec<f32>,
}

impl Signals {
    pub fn new(reading: &Reading, image_tokens: usize) -> Self {
        let summary = |head: &[f32]| {
            let peak = head.iter().fold(
                0.0,
                |peak, &weight| if weight > peak { weight } else { peak },
            );
            [head.iter().sum::<f32>().sqrt(), peak.sqrt()]
        };
        Self {
            attention: reading
                .focus
                .chunks(image_tokens)
                .flat_map(summary)
                .collect(),
            states: reading.states.clone(),
        }
    }

    /// The head's input for a token: the signals once it has been fed back, and the attention at
    /// the step before, which chose it. Zeros fill the last block.
    pub fn features(&self, before: &Self) -> Vec<f32> {
        let mut features = [&self.states[..], &self.attention, &before.attention].concat();
        features.resize(features.len().next_multiple_of(BLOCK), 0.0);
        features
    }
}

/// A fitted head: `sigmoid(output · gelu(hidden · clip((features - mean) * scale) + hidden_bias) + output_bias)`.
pub struct Parameters {
    /// `[inputs]`
    pub mean: Vec<f32>,
    /// `[inputs]`
    pub scale: Vec<f32>,
    /// `[hidden, inputs]`
    pub hidden: Vec<f32>,
    /// `[hidden]`
    pub hidden_bias: Vec<f32>,
    /// `[hidden]`
    pub output: Vec<f32>,
    pub output_bias: f32,
}

impl Parameters {
    /// The bytes of a safetensors file, with the large matrix in int8.
    pub fn save(&self, card: &Card) -> Result<Vec<u8>, Error> {
        let matrix = bytemuck::cast_slice(&self.hidden);
        let mut tensors = Vec::from(pack::quantized(
            MATRIX.into(),
            matrix,
            Dtype::F32,
            card.inputs,
        )?);
        for (name, values) in [
            ("mean", &self.mean[..]),
            ("scale", &self.scale),
            ("hidden.bias", &self.hidden_bias),
            ("output.weight", &self.output),
            ("output.bias", &[self.output_bias]),
        ] {
            let bytes = bytemuck::cast_slice(values).to_vec();
            tensors.push(Stored {
                name: name.into(),
                dtype: Dtype::F32,
                columns: 1,
                bytes,
            });
        }
        pack::serialize(&tensors, Some(FORMAT.write(card)))
    }
}

/// A head, ready to run. It runs on the CPU, on the signals that each step reads back anyway.
pub struct Verifier {
    pub card: Card,
    mean: Vec<f32>,
    scale: Vec<f32>,
    hidden: Linear,
    output: Vec<f32>,
    output_bias: f32,
}

fn unusable(error: impl ToString) -> Error {
    FORMAT.unusable(error)
}

impl Card {
    pub fn read(file: &[u8]) -> Result<Self, Error> {
        FORMAT.read::<Self>(file)?.checked()
    }

    fn checked(self) -> Result<Self, Error> {
        let fits = |size: usize, step| size > 0 && size.is_multiple_of(step);
        if !fits(self.inputs, BLOCK) || !fits(self.hidden, PANEL) {
            return Err(unusable(format!(
                "its sizes must be multiples of {BLOCK} and {PANEL}"
            )));
        }
        if !(0.0..=1.0).contains(&self.tau) {
            return Err(unusable(format!("its τ is {}, not from 0 to 1", self.tau)));
        }
        Ok(self)
    }
}

/// Only the matrix is in int8, and no value is undefined or large enough to overflow a sum.
fn check_tensors(file: &[u8]) -> Result<(), Error> {
    for (name, tensor) in SafeTensors::deserialize(file)?.iter() {
        let is_sound = match (name, tensor.dtype()) {
            (MATRIX, dtype) => dtype == Dtype::I8,
            (_, dtype) => pack::floats(tensor.data(), dtype)
                .is_ok_and(|values| values.iter().all(|value| value.abs() < LARGEST)),
        };
        if !is_sound {
            return Err(unusable(format!("{name} is damaged")));
        }
    }
    Ok(())
}

impl Verifier {
    pub fn open(file: &[u8]) -> Result<Self, Error> {
        let card = Card::read(file)?;
        check_tensors(file)?;
        let mut weights = Weights::default();
        weights.add(file)?;
        let mut loader = weights.loader(&Device::flex(), Workload::Decoder);
        Ok(Self {
            mean: loader.floats("mean", card.inputs, 1)?,
            scale: loader.floats("scale", card.inputs, 1)?,
            hidden: Linear {
                activation: Activation::Gelu,
                ..loader.linear("", &[("hidden", card.hidden)], card.inputs)?
            },
            output: loader.floats("output.weight", card.hidden, 1)?,
            output_bias: loader.floats("output.bias", 1, 1)?[0],
            card,
        })
    }

    /// ⟨UN⟩ for the output of [`Signals::features`].
    pub fn un(&self, features: &[f32]) -> Result<f32, Error> {
        if features.len() != self.card.inputs {
            return Err(unusable(format!(
                "it takes {} inputs, not {}",
                self.card.inputs,
                features.len()
            )));
        }
        let standard = features.iter().zip(&self.mean).zip(&self.scale);
        let standard = standard.map(|((x, mean), scale)| ((x - mean) * scale).clamp(-CLIP, CLIP));
        let x = Tensor::from_data(
            TensorData::new(standard.collect(), [1, features.len()]),
            &Device::flex(),
        );
        let hidden: Vec<f32> = self
            .hidden
            .forward(x, None)
            .into_data()
            .try_into_vec()
            .map_err(unusable)?;
        let logit = hidden
            .iter()
            .zip(&self.output)
            .map(|(x, weight)| x * weight)
            .sum::<f32>()
            + self.output_bias;
        Ok(1.0 / (1.0 + libm::expf(-logit)))
    }
}
