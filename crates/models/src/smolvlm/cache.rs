//! The keys and values of several sequences.
//!
//! The cache keeps no lengths. Each step says at which position it writes and reads only up to
//! there, so a rewind is a step at an earlier position.

use burn::tensor::{Device, Tensor, TensorData};
use kernels::Replay;

use super::TextConfig;

/// Positions that a sequence has room for at first: a prompt and a default caption.
const FIRST_CAPACITY: usize = 256;

#[derive(Default)]
pub struct Cache {
    /// For each block, `[slots * capacity, 2 * key width]`.
    pub(super) blocks: Vec<Tensor<2>>,
    /// Steps recorded over these very tensors.
    pub(super) replay: Replay,
    /// `[slots * image tokens, width]`, for [`super::Hook::LookAgain`].
    pub(super) pictures: Option<Tensor<2>>,
    /// The same, on the host.
    picture_values: Vec<f32>,
    slots: usize,
    capacity: usize,
}

impl Cache {
    /// The row that holds position 0 of a slot.
    pub(super) fn start(&self, slot: usize) -> usize {
        slot * self.capacity
    }

    /// Stores `[width]` image tokens, each at its row of [`Self::pictures`].
    pub(super) fn keep_image_tokens(
        &mut self,
        tokens: &[(usize, &[f32])],
        image_tokens: usize,
        device: &Device,
    ) {
        let Some((_, first)) = tokens.first() else {
            return;
        };
        let shape = [self.slots * image_tokens, first.len()];
        self.picture_values.resize(shape[0] * shape[1], 0.0);
        for (row, token) in tokens {
            self.picture_values[row * shape[1]..][..shape[1]].copy_from_slice(token);
        }
        self.replay = Replay::default();
        self.pictures = Some(Tensor::from_data(
            TensorData::new(self.picture_values.clone(), shape),
            device,
        ));
    }

    /// Makes room for `slots` sequences of `length`, keeping what is there.
    pub(super) fn reserve(
        &mut self,
        slots: usize,
        length: usize,
        config: &TextConfig,
        device: &Device,
    ) {
        if slots <= self.slots && length <= self.capacity {
            return;
        }
        let slots = slots.next_power_of_two().max(self.slots);
        let capacity = length
            .next_power_of_two()
            .max(self.capacity)
            .max(FIRST_CAPACITY);
        let width = 2 * config.num_key_value_heads * config.head_dim;
        self.replay = Replay::default();
        let mut old = std::mem::take(&mut self.blocks).into_iter();
        for _ in 0..config.num_hidden_layers {
            let mut block = Tensor::<3>::zeros([slots, capacity, width], device);
            if let Some(old) = old.next() {
                let old = old.reshape([self.slots, self.capacity, width]);
                block = block.slice_assign([0..self.slots, 0..self.capacity, 0..width], old);
            }
            self.blocks.push(block.reshape([slots * capacity, width]));
        }
        (self.slots, self.capacity) = (slots, capacity);
    }
}
