//! The encoders' attention, with an online softmax, so that the scores are never stored.
//!
//! A unit keeps one query and its output in registers. The workgroup brings keys and values into
//! shared memory a tile at a time.

use cubecl::prelude::*;

use super::quad::{LOWEST, Quad, largest, sum};

/// Also the queries of a workgroup.
pub const UNITS: usize = 64;
const TILE_KEYS: usize = 16;

/// The grid is heads of all batch entries by tiles of queries.
#[cube(launch)]
pub fn self_attention(
    qkv: &[Quad],
    tokens: usize,
    heads: usize,
    first_head: usize,
    output: &mut [Quad],
    #[comptime] head_quads: usize,
) {
    let unit = UNIT_POS_X as usize;
    let batch_head = first_head + CUBE_POS_X as usize;
    let (first_token, column) = (batch_head / heads * tokens, batch_head % heads * head_quads);
    let width = heads * head_quads;
    let token = CUBE_POS_Y as usize * UNITS + unit;

    // Past the last token, a unit reads that one again and writes nothing.
    let query_at = (first_token + usize::min(token, tokens - 1)) * 3 * width + column;
    let softening = Quad::new(comptime!(1.0 / (4.0 * head_quads as f32).sqrt()));
    let mut query = Array::<Quad>::new(head_quads);
    let mut mixed = Array::<Quad>::new(head_quads);
    #[unroll]
    for part in 0..head_quads {
        query[part] = qkv[query_at + part] * softening;
        mixed[part] = Quad::new(0.0);
    }
    let mut peak = f32::new(LOWEST);
    let mut total = 0.0f32;

    let tile_size = comptime!(TILE_KEYS * head_quads);
    let mut keys = Shared::<[Quad]>::new_slice(tile_size);
    let mut values = Shared::<[Quad]>::new_slice(tile_size);
    for tile in range_stepped(0usize, tokens, TILE_KEYS) {
        for at in range_stepped(unit, tile_size, UNITS) {
            let source = first_token + usize::min(tile + at / head_quads, tokens - 1);
            let key_at = (source * 3 + 1) * width + column + at % head_quads;
            keys[at] = qkv[key_at];
            values[at] = qkv[key_at + width];
        }
        sync_cube();

        for first_key in range_stepped(0usize, TILE_KEYS, 4usize) {
            let first_at = first_key * head_quads;
            let mut scores = Quad::new(0.0);
            #[unroll]
            for key in 0..4usize {
                let mut products = Quad::new(0.0);
                #[unroll]
                for part in 0..head_quads {
                    products += query[part] * keys[first_at + comptime!(key * head_quads + part)];
                }
                let exists = tile + first_key + key < tokens;
                scores.insert(key, select(exists, sum(products), f32::new(LOWEST)));
            }

            let new_peak = f32::max(peak, largest(scores));
            let fade = f32::exp(peak - new_peak);
            let weights = Quad::exp(scores - Quad::new(new_peak));
            peak = new_peak;
            total = total * fade + sum(weights);
            #[unroll]
            for part in 0..head_quads {
                let mut mix = mixed[part] * Quad::new(fade);
                #[unroll]
                for key in 0..4usize {
                    let value = values[first_at + comptime!(key * head_quads + part)];
                    mix += Quad::new(weights.extract(key)) * value;
                }
                mixed[part] = mix;
            }
        }
        sync_cube();
    }

    if token < tokens {
        #[unroll]
        for part in 0..head_quads {
            output[(first_token + token) * width + column + part] = mixed[part] / Quad::new(total);
        }
    }
}
