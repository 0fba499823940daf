//! The plain values that select what an operation does.

/// Which implementation of an operation runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plain,
    Fused,
}

/// What follows a matrix product and its bias.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Activation {
    None,
    /// GELU in its tanh form.
    Gelu,
    /// The matrix holds gate rows, then as many up rows. The output is `silu(gate) * up`.
    SwiGlu,
}

impl Activation {
    /// The number of outputs that a matrix of `rows` rows gives.
    pub fn outputs(self, rows: usize) -> usize {
        if self == Self::SwiGlu { rows / 2 } else { rows }
    }
}

/// What a matrix product is tuned for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Workload {
    /// Often a single row, so reading the weights is the cost.
    Decoder,
    /// Hundreds of rows, so arithmetic is the cost.
    Encoder,
}

/// The sizes of one block's causal attention.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AttentionSpec {
    pub heads: usize,
    pub key_value_heads: usize,
    /// A multiple of 32.
    pub head_width: usize,
    /// The position of the first image token, the same in every sequence.
    pub image_start: usize,
    pub image_tokens: usize,
    /// Which part of the focus tensor this block fills.
    pub block: usize,
}

impl AttentionSpec {
    /// The width of the queries, and of the output.
    pub fn query_width(&self) -> usize {
        self.heads * self.head_width
    }

    /// The width of the keys, and of the values.
    pub fn key_width(&self) -> usize {
        self.key_value_heads * self.head_width
    }

    /// The columns of the focus tensor that one block fills.
    pub fn focus_width(&self) -> usize {
        self.heads * self.image_tokens
    }
}

/// One watched block of MemVR.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LookSpec {
    /// The block's place among the watched ones.
    pub column: usize,
    /// A greater uncertainty makes the next block look again.
    pub threshold: f32,
    /// The second look's share of the MLP's output.
    pub ratio: f32,
    pub image_tokens: usize,
}

impl LookSpec {
    /// Whether a noted value says that its block, or an earlier one, was unsure.
    pub(crate) fn is_settled(&self, noted: f32) -> bool {
        noted > self.threshold || noted < 0.0
    }
}

/// GELU's tanh form is `x · sigmoid(x · (linear + cubic · x²))`.
pub(crate) struct Gelu {
    pub linear: f32,
    pub cubic: f32,
}

pub(crate) const GELU: Gelu = Gelu {
    linear: 1.595_769,
    cubic: 0.071_354_814,
};
