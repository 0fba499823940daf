//! The encoders' attention, and the decoder's attention over its cache.

use burn::backend::Dispatch;
use burn::tensor::activation::softmax;
use burn::tensor::{Tensor, TensorData};

use crate::extension::{Fused, RowPlaces};
use crate::linear::addend;
use crate::{AttentionSpec, Form, Place, Places};

/// Added to a score to leave it no weight. Twice this is still a number.
const UNSEEN: f32 = -1e30;

/// Lets every token see every other one of its batch entry.
///
/// Takes `[batch, tokens, 3 * width]` queries, keys and values to `[batch, tokens, width]`.
/// A head's width is a multiple of 32.
pub fn self_attention(qkv: Tensor<3>, heads: usize, form: Form) -> Tensor<3> {
    if form == Form::Fused {
        return Tensor::from_dispatch(Dispatch::fused_self_attention(qkv.into_dispatch(), heads));
    }
    let [batch, tokens, width] = qkv.dims();
    let width = width / 3;
    let [queries, keys, values] = [0, 1, 2].map(|part| {
        let part = qkv.clone().narrow(2, part * width, width);
        // [batch, heads, tokens, head width]
        part.reshape([batch, tokens, heads, width / heads])
            .swap_dims(1, 2)
    });
    let scores = (queries / ((width / heads) as f32).sqrt()).matmul(keys.transpose());
    let mixed = softmax(scores, 3).matmul(values);
    mixed.swap_dims(1, 2).reshape([batch, tokens, width])
}

/// Rotates queries and keys, stores keys and values, and lets each row see its sequence so far.
///
/// - `qkv`: `[rows, query width + 2 * key width]`
/// - `cache`: `[cache rows, 2 * key width]`, keys then values
/// - `focus`: `[rows, blocks * heads * image tokens]`; this block's part becomes each head's
///   attention on each image token
/// - `hidden`: `[rows, image tokens]`, 1 for each that the row may not see
///
/// Returns the `[rows, query width]` output, the cache and the focus. Move those two in: a
/// shared one is copied.
pub fn causal_attention(
    qkv: Tensor<2>,
    mut cache: Tensor<2>,
    focus: Tensor<2>,
    hidden: Option<&Tensor<2>>,
    places: &Places,
    spec: AttentionSpec,
    form: Form,
) -> (Tensor<2>, Tensor<2>, Tensor<2>) {
    if form == Form::Fused {
        let (output, cache, focus) = Dispatch::fused_causal_attention(
            qkv.into_dispatch(),
            cache.into_dispatch(),
            focus.into_dispatch(),
            addend(hidden.cloned()),
            RowPlaces {
                indices: places.indices.clone().into_dispatch(),
                rotation: places.rotation.clone().into_dispatch(),
            },
            spec,
            Place::chained(&places.rows),
        );
        let [output, cache, focus] = [output, cache, focus].map(Tensor::from_dispatch);
        return (output, cache, focus);
    }

    let (query_width, key_width) = (spec.query_width(), spec.key_width());
    let queries = rotate(qkv.clone().narrow(1, 0, query_width), &places.rotation);
    let keys = rotate(
        qkv.clone().narrow(1, query_width, key_width),
        &places.rotation,
    );
    let entries = Tensor::cat(
        vec![keys, qkv.narrow(1, query_width + key_width, key_width)],
        1,
    );

    let (mut outputs, mut shares, mut first) = (Vec::new(), Vec::new(), 0);
    for rows in places.sequences() {
        let Place {
            start, position, ..
        } = rows[0];
        let length = position + rows.len();
        cache = cache.slice_assign(
            [start + position..start + length, 0..2 * key_width],
            entries.clone().narrow(0, first, rows.len()),
        );
        let (output, share) = attend(
            queries.clone().narrow(0, first, rows.len()),
            cache.clone().narrow(0, start, length),
            hidden.map(|hidden| hidden.clone().narrow(0, first, rows.len())),
            spec,
        );
        outputs.push(output);
        shares.push(share);
        first += rows.len();
    }
    let columns = spec.block * spec.focus_width()..(spec.block + 1) * spec.focus_width();
    let focus = focus.slice_assign([0..first, columns], Tensor::cat(shares, 0));
    (Tensor::cat(outputs, 0), cache, focus)
}

/// Rotary position embedding of `[rows, heads * head width]`.
fn rotate(x: Tensor<2>, rotation: &Tensor<2>) -> Tensor<2> {
    let [rows, width] = x.dims();
    let head_width = rotation.dims()[1];
    let halves = |x: Tensor<2>, heads: usize| {
        let x = x.reshape([rows, heads, head_width]);
        [0, 1].map(|half| x.clone().narrow(2, half * head_width / 2, head_width / 2))
    };
    let [cos, sin] = halves(rotation.clone(), 1);
    let [a, b] = halves(x, width / head_width);
    let turned = vec![
        a.clone() * cos.clone() - b.clone() * sin.clone(),
        b * cos + a * sin,
    ];
    Tensor::cat(turned, 2).reshape([rows, width])
}

/// The output and focus of `[rows, query width]` queries, which are the last of `[length, 2 * key width]`.
fn attend(
    queries: Tensor<2>,
    entries: Tensor<2>,
    hidden: Option<Tensor<2>>,
    spec: AttentionSpec,
) -> (Tensor<2>, Tensor<2>) {
    let AttentionSpec {
        heads,
        key_value_heads,
        head_width,
        ..
    } = spec;
    let (rows, length, device) = (queries.dims()[0], entries.dims()[0], queries.device());
    // The heads that share keys go in one matrix, so that the keys need no repeating.
    let group = heads / key_value_heads * rows;
    let queries = queries.reshape([rows, heads, head_width]).swap_dims(0, 1);
    let queries = queries.reshape([key_value_heads, group, head_width]);
    let [keys, values] = [0, 1].map(|part| {
        let part = entries
            .clone()
            .narrow(1, part * spec.key_width(), spec.key_width());
        // [key-value heads, length, head width]
        part.reshape([length, key_value_heads, head_width])
            .swap_dims(0, 1)
    });

    let mut scores = (queries / (head_width as f32).sqrt()).matmul(keys.transpose());
    if rows > 1 {
        let is_later = |at: usize| at % length > length - rows + at / length % rows;
        let mask = (0..group * length).map(|at| if is_later(at) { UNSEEN } else { 0.0 });
        scores = scores
            + Tensor::from_data(TensorData::new(mask.collect(), [1, group, length]), &device);
    }
    if let Some(hidden) = hidden {
        let seen = length
            .saturating_sub(spec.image_start)
            .min(spec.image_tokens);
        let columns = spec.image_start..spec.image_start + seen;
        let penalty = hidden.narrow(1, 0, seen) * UNSEEN;
        let mask = Tensor::zeros([rows, length], &device).slice_assign([0..rows, columns], penalty);
        scores = scores + mask.repeat_dim(0, group / rows).unsqueeze();
    }
    let weights = softmax(scores, 2); // [key-value heads, group, length]
    let by_row = |x: Tensor<3>, width: usize| {
        x.reshape([heads, rows, width])
            .swap_dims(0, 1)
            .reshape([rows, heads * width])
    };

    // A sequence may end before its image does.
    let image_end = spec.image_start + spec.image_tokens;
    let mut padded = weights.clone();
    if length < image_end {
        let zeros = Tensor::zeros([key_value_heads, group, image_end - length], &device);
        padded = Tensor::cat(vec![padded, zeros], 2);
    }
    let focus = padded.narrow(2, spec.image_start, spec.image_tokens);
    (
        by_row(weights.matmul(values), head_width),
        by_row(focus, spec.image_tokens),
    )
}
