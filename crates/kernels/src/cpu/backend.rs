//! Hands the memory of Burn's CPU tensors to the kernels.

use burn::backend::TensorMetadata;
use burn::tensor::{Shape, TensorData};
use burn_flex::{Flex, FlexTensor};

use super::causal_attention::CausalAttention;
use super::linear::Linear;
use super::math::Norm;
use super::{self_attention, steering};
use crate::extension::{Addend, Fused, Int8Matrix, RowNorm, RowPlaces};
use crate::{Activation, AttentionSpec, LookSpec, Workload};

impl Fused for Flex {
    fn fused_norm(x: FlexTensor, norm: RowNorm<Self>) -> FlexTensor {
        let width = x.shape()[1];
        let mut x = owned(x);
        if let Some(norm) = row_norm(&norm) {
            x.storage_mut()
                .chunks_mut(width)
                .for_each(|row| norm.apply(row));
        }
        x
    }

    fn fused_linear(
        x: FlexTensor,
        norm: RowNorm<Self>,
        matrix: Int8Matrix<Self>,
        bias: Addend<Self>,
        residual: Addend<Self>,
        activation: Activation,
        workload: Workload,
    ) -> FlexTensor {
        let [rows, inputs] = x.shape().dims();
        let (bias, residual) = (addend(bias), addend(residual));
        let output = Linear {
            x: x.to_contiguous().storage(),
            inputs,
            norm: row_norm(&norm),
            values: bytemuck::cast_slice(matrix.values.bytes()),
            scales: matrix.scales.storage(),
            bias: bias.as_ref().map(FlexTensor::storage),
            residual: residual.as_ref().map(FlexTensor::storage),
            activation,
            workload,
        }
        .run();
        tensor([rows, output.len() / rows], output)
    }

    fn fused_self_attention(qkv: FlexTensor, heads: usize) -> FlexTensor {
        let [batch, tokens, width] = qkv.shape().dims();
        let output = self_attention::run(qkv.to_contiguous().storage(), tokens, width / 3, heads);
        tensor([batch, tokens, width / 3], output)
    }

    fn fused_causal_attention(
        qkv: FlexTensor,
        cache: FlexTensor,
        focus: FlexTensor,
        hidden: Addend<Self>,
        places: RowPlaces<Self>,
        spec: AttentionSpec,
        _chained: bool,
    ) -> (FlexTensor, FlexTensor, FlexTensor) {
        let (mut cache, mut focus, hidden) = (owned(cache), owned(focus), addend(hidden));
        let output = CausalAttention {
            qkv: qkv.to_contiguous().storage(),
            hidden: hidden.as_ref().map(FlexTensor::storage),
            places: places.indices.storage().as_chunks().0,
            rotation: places.rotation.storage(),
            spec,
        }
        .run(cache.storage_mut(), focus.storage_mut());
        (
            tensor([qkv.shape()[0], spec.query_width()], output),
            cache,
            focus,
        )
    }

    fn fused_hide(focus: FlexTensor, places: FlexTensor, spec: AttentionSpec) -> FlexTensor {
        let hidden = steering::hide(owned(focus).storage(), places.storage().as_chunks().0, spec);
        tensor([places.shape()[0], spec.image_tokens], hidden)
    }

    fn fused_uncertainty(
        logits: FlexTensor,
        record: FlexTensor,
        places: FlexTensor,
        spec: LookSpec,
    ) -> FlexTensor {
        let (logits, mut record) = (owned(logits), owned(record));
        let places = places.storage().as_chunks().0;
        steering::note_uncertainty(
            logits.storage(),
            logits.shape()[1],
            record.storage_mut(),
            places,
            spec,
        );
        record
    }

    fn fused_look_again(
        x: FlexTensor,
        normed: FlexTensor,
        mlp: FlexTensor,
        pictures: FlexTensor,
        record: FlexTensor,
        places: FlexTensor,
        spec: LookSpec,
    ) -> FlexTensor {
        let (read, mut mlp) = ([x, normed, pictures, record].map(owned), owned(mlp));
        let places = places.storage().as_chunks().0;
        steering::look_again(
            read.each_ref().map(FlexTensor::storage),
            mlp.storage_mut(),
            places,
            spec,
        );
        mlp
    }
}

fn tensor(shape: impl Into<Shape>, values: Vec<f32>) -> FlexTensor {
    FlexTensor::from_data(TensorData::new(values, shape))
}

/// A contiguous tensor that no longer shares its memory with the argument.
fn owned(tensor: FlexTensor) -> FlexTensor {
    tensor.to_contiguous()
}

fn addend(addend: Addend<Flex>) -> Option<FlexTensor> {
    match addend {
        Addend::Absent => None,
        Addend::Present(tensor) => Some(owned(tensor)),
    }
}

fn row_norm(norm: &RowNorm<Flex>) -> Option<Norm<'_>> {
    let (weight, bias, epsilon) = match norm {
        RowNorm::Absent => return None,
        RowNorm::Rms(weight, epsilon) => (weight, None, *epsilon),
        RowNorm::Layer(weight, bias, epsilon) => (weight, Some(bias.storage()), *epsilon),
    };
    Some(Norm {
        weight: weight.storage(),
        bias,
        epsilon,
    })
}
