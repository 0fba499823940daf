//! The fused operations as a Burn backend extension. All tensors are row-major.

use burn::backend::tensor::{FloatTensor, IntTensor};
use burn::backend::{Backend, ExtensionType, backend_extension};

use crate::{Activation, AttentionSpec, LookSpec, Workload};

/// A bias, a residual or a mask, if there is one.
#[derive(ExtensionType)]
pub enum Addend<B: Backend> {
    Absent,
    Present(FloatTensor<B>),
}

/// A normalisation of each row: `[width]` weight and bias, and epsilon.
#[derive(ExtensionType)]
pub enum RowNorm<B: Backend> {
    Absent,
    Rms(FloatTensor<B>, f32),
    Layer(FloatTensor<B>, FloatTensor<B>, f32),
}

/// A matrix in the layout of [`crate::int8`].
#[derive(ExtensionType)]
pub struct Int8Matrix<B: Backend> {
    /// `[matrix rows, inputs / 4]`, four values to an i32.
    pub values: IntTensor<B>,
    /// `[matrix rows, inputs / 32]`
    pub scales: FloatTensor<B>,
}

/// Where each row of a step belongs.
#[derive(ExtensionType)]
pub struct RowPlaces<B: Backend> {
    /// `[rows, columns]`, as [`crate::place::column`] names them.
    pub indices: IntTensor<B>,
    /// `[rows, head width]`: cosines, then sines, of the position's rotary angles.
    pub rotation: FloatTensor<B>,
}

#[backend_extension(Flex, Cube: cfg(feature = "gpu"))]
pub trait Fused: Backend {
    /// Normalises each row of `[rows, width]`.
    fn fused_norm(x: FloatTensor<Self>, #[extension_type] norm: RowNorm<Self>)
    -> FloatTensor<Self>;

    /// `activation(norm(x) · matrixᵀ + bias) + residual`, from `[rows, inputs]` to `[rows, outputs]`.
    fn fused_linear(
        x: FloatTensor<Self>,
        #[extension_type] norm: RowNorm<Self>,
        #[extension_type] matrix: Int8Matrix<Self>,
        #[extension_type] bias: Addend<Self>,
        #[extension_type] residual: Addend<Self>,
        activation: Activation,
        workload: Workload,
    ) -> FloatTensor<Self>;

    /// See [`crate::self_attention`].
    fn fused_self_attention(qkv: FloatTensor<Self>, heads: usize) -> FloatTensor<Self>;

    /// See [`crate::causal_attention`]. Returns the output, the cache and the focus; the last two
    /// are written in place. `chained` says that some sequence has several rows, so that a row
    /// reads keys which this call writes.
    fn fused_causal_attention(
        qkv: FloatTensor<Self>,
        cache: FloatTensor<Self>,
        focus: FloatTensor<Self>,
        #[extension_type] hidden: Addend<Self>,
        #[extension_type] places: RowPlaces<Self>,
        spec: AttentionSpec,
        chained: bool,
    ) -> (FloatTensor<Self>, FloatTensor<Self>, FloatTensor<Self>);

    /// See [`crate::hide_most_attended`].
    fn fused_hide(
        focus: FloatTensor<Self>,
        places: IntTensor<Self>,
        spec: AttentionSpec,
    ) -> FloatTensor<Self>;

    /// See [`crate::note_uncertainty`]. The record is written in place.
    fn fused_uncertainty(
        logits: FloatTensor<Self>,
        record: FloatTensor<Self>,
        places: IntTensor<Self>,
        spec: LookSpec,
    ) -> FloatTensor<Self>;

    /// See [`crate::look_again`].
    fn fused_look_again(
        x: FloatTensor<Self>,
        normed: FloatTensor<Self>,
        mlp: FloatTensor<Self>,
        pictures: FloatTensor<Self>,
        record: FloatTensor<Self>,
        places: IntTensor<Self>,
        spec: LookSpec,
    ) -> FloatTensor<Self>;
}
