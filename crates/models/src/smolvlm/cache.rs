//! The keys and values of several sequences.
//!
//! The cache keeps no lengths. Each step says at which position it writes and reads only up to
//! there, so a rewind is a step at an earlier position.

use burn::tensor::{Device, Tensor};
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
    slots: usize,
    capacity: usize,
}

impl Cache {
    /// The row that holds position 0 of a slot.
    pub(super) fn start(&self, slot: usize) -> usize {
        slot * self.capacity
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
