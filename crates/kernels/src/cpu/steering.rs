//! The operations of [`crate::steering`] on slices.

use super::math::dot;
use crate::place::column::{COUNT, FIRST, KEPT, LAST, PICTURE, TURN};
use crate::steering::LIKELIEST;
use crate::{AttentionSpec, LookSpec};

type Places<'a> = &'a [[i32; COUNT]];

fn row(values: &[f32], width: usize, index: i32) -> &[f32] {
    &values[index as usize * width..][..width]
}

pub fn hide(focus: &[f32], places: Places, spec: AttentionSpec) -> Vec<f32> {
    let mut hidden = Vec::new();
    for place in places {
        let focus = row(focus, focus.len() / places.len(), place[LAST]);
        let heads = row(focus, spec.focus_width(), spec.block as i32);
        let share = |token| heads[token..].iter().step_by(spec.image_tokens).sum();
        let shares: Vec<f32> = (0..spec.image_tokens).map(share).collect();
        let ranked = || shares.iter().zip(0..);
        hidden.extend(ranked().map(|own| {
            let rank = ranked().filter(|other| *other < own).count();
            f32::from(rank >= place[KEPT] as usize)
        }));
    }
    hidden
}

pub fn note_uncertainty(
    logits: &[f32],
    vocabulary: usize,
    record: &mut [f32],
    places: Places,
    spec: LookSpec,
) {
    let uncertainties: Vec<f32> = logits.chunks(vocabulary).map(uncertainty).collect();
    let width = record.len() / places.len();
    for (noted, place) in record.chunks_mut(width).zip(places) {
        noted[spec.column] = match noted[..spec.column].last() {
            Some(&before) if spec.is_settled(before) => -1.0,
            _ => uncertainties[place[TURN] as usize],
        };
    }
}

fn uncertainty(logits: &[f32]) -> f32 {
    let mut top = [f32::MIN; LIKELIEST]; // highest first
    for &logit in logits {
        if logit > top[LIKELIEST - 1] {
            let at = top.partition_point(|&higher| higher >= logit);
            top[at..].rotate_right(1);
            top[at] = logit;
        }
    }
    let gaps = top.map(|logit| logit - top[0]);
    let total: f32 = gaps.iter().map(|&gap| libm::expf(gap)).sum();
    let moment: f32 = gaps.iter().map(|&gap| gap * libm::expf(gap)).sum();
    ((libm::logf(total) - moment / total) / libm::logf(LIKELIEST as f32)).clamp(0.0, 1.0)
}

/// Turns `mlp` into the block's output.
pub fn look_again(
    [x, normed, pictures, record]: [&[f32]; 4],
    mlp: &mut [f32],
    places: Places,
    spec: LookSpec,
) {
    let (width, watched) = (x.len() / places.len(), record.len() / places.len());
    let size = |values: &[f32]| values.iter().map(|value| value.abs()).sum::<f32>();
    for turn in places.chunk_by(|a, b| a[TURN] == b[TURN]) {
        let place = turn[0];
        if row(record, watched, place[FIRST])[spec.column] <= spec.threshold {
            continue;
        }
        let picture = row(pictures, spec.image_tokens * width, place[PICTURE]);
        let mut recalled = vec![0.0; turn.len() * width];
        for (index, sums) in (place[FIRST]..).zip(recalled.chunks_mut(width)) {
            for token in picture.chunks(width) {
                let weight = dot(row(normed, width, index), token);
                for (sum, value) in sums.iter_mut().zip(token) {
                    *sum += weight * value;
                }
            }
        }
        let own = &mut mlp[place[FIRST] as usize * width..][..recalled.len()];
        let scale = spec.ratio * size(own) / size(&recalled).max(1e-30);
        for (own, recalled) in own.iter_mut().zip(recalled) {
            *own = (1.0 - spec.ratio) * *own + scale * recalled;
        }
    }
    for (own, x) in mlp.iter_mut().zip(x) {
        *own += x;
    }
}
