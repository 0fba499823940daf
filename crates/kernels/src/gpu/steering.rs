//! The operations of [`crate::steering`], one workgroup a row.

use cubecl::prelude::*;

use super::norm::{UNITS, total};
use super::quad::LOWEST;
use crate::place::column::{COUNT, FIRST, KEPT, LAST, PICTURE, TURN};
use crate::steering::LIKELIEST;

/// For the search through a whole vocabulary.
pub const SEARCH_UNITS: usize = 256;

/// One column of this workgroup's place.
#[cube]
fn place(places: &[u32], #[comptime] column: usize) -> usize {
    places[CUBE_POS_X as usize * COUNT + column] as usize
}

/// `first_column` is where the ranking block's part begins in a row of the focus.
#[cube(launch)]
pub fn hide(
    focus: &[f32],
    places: &[u32],
    focus_width: usize,
    first_column: usize,
    heads: usize,
    hidden: &mut [f32],
    #[comptime] tokens: usize,
) {
    let unit = UNIT_POS_X as usize;
    let start = place(places, LAST) * focus_width + first_column;
    let mut shares = Shared::<[f32]>::new_slice(tokens);
    for token in range_stepped(unit, tokens, UNITS) {
        let mut share = 0.0f32;
        for head in 0..heads {
            share += focus[start + head * tokens + token];
        }
        shares[token] = share;
    }
    sync_cube();
    for token in range_stepped(unit, tokens, UNITS) {
        let mut rank = 0usize;
        for other in 0..tokens {
            if comes_before(shares[token], other, shares[other], token) {
                rank += 1;
            }
        }
        hidden[CUBE_POS_X as usize * tokens + token] =
            select(rank >= place(places, KEPT), 1.0f32, 0.0f32);
    }
}

/// In the order of falling values, then rising indices.
#[cube]
fn comes_before(value: f32, index: usize, other_value: f32, other_index: usize) -> bool {
    value > other_value || (value == other_value && index < other_index)
}

/// Finds the likeliest tokens one by one: each is the first that comes after the last.
#[cube(launch)]
pub fn uncertainty(
    logits: &[f32],
    places: &[u32],
    vocabulary: usize,
    watched: usize,
    column: usize,
    threshold: f32,
    record: &mut [f32],
) {
    let unit = UNIT_POS_X as usize;
    let start = place(places, TURN) * vocabulary;
    let mut values = Shared::<[f32]>::new_slice(SEARCH_UNITS);
    let mut tokens = Shared::<[usize]>::new_slice(SEARCH_UNITS);
    let mut last = -f32::new(LOWEST);
    let mut last_token = 0usize;
    let mut top = f32::new(LOWEST);
    let mut weights = 0.0f32;
    let mut moment = 0.0f32;

    for _ in 0..LIKELIEST {
        let mut best = f32::new(LOWEST);
        let mut best_token = 0usize;
        for token in range_stepped(unit, vocabulary, SEARCH_UNITS) {
            let logit = logits[start + token];
            if logit > best && comes_before(last, last_token, logit, token) {
                best = logit;
                best_token = token;
            }
        }
        values[unit] = best;
        tokens[unit] = best_token;
        sync_cube();
        for other in 0..SEARCH_UNITS {
            if comes_before(values[other], tokens[other], best, best_token) {
                best = values[other];
                best_token = tokens[other];
            }
        }
        sync_cube();
        last = best;
        last_token = best_token;
        top = f32::max(top, best);
        weights += f32::exp(best - top);
        moment += (best - top) * f32::exp(best - top);
    }

    if unit == 0 {
        let at = CUBE_POS_X as usize * watched + column;
        let entropy = f32::ln(weights) - moment / weights;
        let mut noted = f32::clamp(entropy / f32::ln(f32::cast_from(LIKELIEST)), 0.0f32, 1.0f32);
        if column > 0 {
            let before = record[at - 1];
            if before > threshold || before < 0.0f32 {
                noted = -1.0f32;
            }
        }
        record[at] = noted;
    }
}

/// `(normed · Vᵀ) · V`, where V is the row's picture.
#[cube(launch)]
pub fn recall(
    normed: &[f32],
    pictures: &[f32],
    places: &[u32],
    width: usize,
    recalled: &mut [f32],
    #[comptime] tokens: usize,
) {
    let (start, unit) = (CUBE_POS_X as usize * width, UNIT_POS_X as usize);
    let picture = place(places, PICTURE) * tokens * width;
    let mut weights = Shared::<[f32]>::new_slice(tokens);
    for token in range_stepped(unit, tokens, UNITS) {
        let mut weight = 0.0f32;
        for column in 0..width {
            weight += normed[start + column] * pictures[picture + token * width + column];
        }
        weights[token] = weight;
    }
    sync_cube();
    for column in range_stepped(unit, width, UNITS) {
        let mut sum = 0.0f32;
        for token in 0..tokens {
            sum += weights[token] * pictures[picture + token * width + column];
        }
        recalled[start + column] = sum;
    }
}

/// Which column of the record decides, and how.
#[derive(CubeLaunch, CubeType)]
pub struct Look {
    pub record: Box<[f32]>,
    pub watched: usize,
    pub column: usize,
    pub threshold: f32,
    pub ratio: f32,
}

/// Mixes what [`recall`] gave into the MLP's output, and adds the residual.
#[cube(launch)]
pub fn mix(
    x: &[f32],
    mlp: &[f32],
    recalled: &[f32],
    places: &[u32],
    look: &Look,
    width: usize,
    output: &mut [f32],
) {
    let (row, unit) = (CUBE_POS_X as usize, UNIT_POS_X as usize);
    let mut own_size = 0.0f32;
    let mut recalled_size = 0.0f32;
    let end = (place(places, LAST) + 1) * width;
    for at in range_stepped(place(places, FIRST) * width + unit, end, UNITS) {
        own_size += f32::abs(mlp[at]);
        recalled_size += f32::abs(recalled[at]);
    }
    let scale = total(own_size) / f32::max(total(recalled_size), 1e-30f32);
    let is_unsure = look.record[row * look.watched + look.column] > look.threshold;
    let ratio = select(is_unsure, look.ratio, 0.0f32);
    for column in range_stepped(unit, width, UNITS) {
        let at = row * width + column;
        output[at] = x[at] + ((1.0 - ratio) * mlp[at] + ratio * scale * recalled[at]);
    }
}
