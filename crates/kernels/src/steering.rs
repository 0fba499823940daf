//! Decisions that SID and MemVR take in the middle of a pass. They stay on the device, so that a
//! step still has one readback. Nothing trains through them, so they have no plain form.

use burn::backend::Dispatch;
use burn::tensor::{Device, Tensor};

use crate::extension::Fused;
use crate::{AttentionSpec, LookSpec, Places};

/// MemVR measures uncertainty over this many of the likeliest tokens.
pub(crate) const LIKELIEST: usize = 10;

/// Which image tokens each row may no longer see: all but the `kept` to which the last row of its
/// turn paid least attention in `spec.block`, over all heads.
///
/// Takes the focus of [`crate::causal_attention`], and gives `[rows, image tokens]`, 1 for hidden.
pub fn hide_most_attended(focus: &Tensor<2>, places: &Places, spec: AttentionSpec) -> Tensor<2> {
    Tensor::from_dispatch(Dispatch::fused_hide(
        focus.clone().into_dispatch(),
        places.indices.clone().into_dispatch(),
        spec,
    ))
}

/// Fills `spec.column` of the `[rows, watched blocks]` record from `[turns, vocabulary]` logits:
/// the entropy of the ten likeliest tokens over ln 10, or -1 once an earlier block was unsure.
pub fn note_uncertainty(
    logits: Tensor<2>,
    record: Tensor<2>,
    places: &Places,
    spec: LookSpec,
) -> Tensor<2> {
    Tensor::from_dispatch(Dispatch::fused_uncertainty(
        logits.into_dispatch(),
        record.into_dispatch(),
        places.indices.clone().into_dispatch(),
        spec,
    ))
}

/// Whether every row is known to have been unsure by `spec.column`, so that the later blocks need
/// no watching. A GPU would have to be waited for, so there it never is.
pub fn all_were_unsure(record: &Tensor<2>, spec: LookSpec) -> bool {
    record.device() == Device::flex() && {
        let column = record.clone().narrow(1, spec.column, 1).into_data();
        column.iter().all(|noted| spec.is_settled(noted))
    }
}

/// A block's output, `x + mlp`. Where the record says that the block before was unsure, `mlp` is
/// first mixed with `(normed · Vᵀ) · V`, scaled to the same mean size over the row's turn.
///
/// - `x`, `normed`, `mlp`: `[rows, width]`, the MLP's input before and after its norm, and its output
/// - `pictures`: `[pictures * image tokens, width]`, each a V
pub fn look_again(
    [x, normed, mlp]: [Tensor<2>; 3],
    pictures: &Tensor<2>,
    record: &Tensor<2>,
    places: &Places,
    spec: LookSpec,
) -> Tensor<2> {
    Tensor::from_dispatch(Dispatch::fused_look_again(
        x.into_dispatch(),
        normed.into_dispatch(),
        mlp.into_dispatch(),
        pictures.clone().into_dispatch(),
        record.clone().into_dispatch(),
        places.indices.clone().into_dispatch(),
        spec,
    ))
}
