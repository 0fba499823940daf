//! The decoder's attention over its cache.
//!
//! A workgroup takes one head of one row, and the sequence a chunk at a time: each unit scores one
//! key, then the units form teams, which each mix a share of the values with an online softmax.
//! A row takes its own key and value from the step, so no workgroup waits for another to store them.

use cubecl::prelude::*;

use super::quad::{LOWEST, Quad, sum};
use crate::place::column::{COUNT, POSITION, START};

/// Also the keys of a chunk.
pub const UNITS: usize = 256;

/// The operands that are only read. Widths count quads.
#[derive(CubeLaunch, CubeType)]
pub struct Step {
    /// `[rows, heads + 2 * key-value heads, head quads]`
    pub qkv: Box<[Quad]>,
    /// `[rows, columns]`
    pub places: Box<[u32]>,
    /// `[rows, head quads]`: cosines, then sines.
    pub rotation: Box<[Quad]>,
    pub heads: usize,
    pub key_value_heads: usize,
    pub first_row: usize,
    #[cube(comptime)]
    pub head_quads: usize,
}

/// Where the image is in a sequence, and where this block's part is in a row of the focus.
#[derive(CubeLaunch, CubeType)]
pub struct FocusLayout {
    pub image_start: usize,
    pub image_tokens: usize,
    pub row_width: usize,
    pub first_column: usize,
}

#[cube]
impl Step {
    fn row(&self) -> usize {
        self.first_row + CUBE_POS_X as usize
    }

    /// One quad of this row. `vector` counts its queries, then its keys, then its values.
    fn read(&self, vector: usize, part: usize) -> Quad {
        let vectors = self.heads + 2 * self.key_value_heads;
        self.qkv[(self.row() * vectors + vector) * self.head_quads + part]
    }

    /// The same, with the rotary position embedding.
    fn rotated(&self, vector: usize, part: usize) -> Quad {
        let half = comptime!(self.head_quads / 2);
        let angle = self.row() * self.head_quads + part % half;
        let sign = Quad::new(select(part < half, -1.0f32, 1.0f32));
        let partner = self.read(vector, (part + half) % self.head_quads);
        self.read(vector, part) * self.rotation[angle]
            + sign * partner * self.rotation[angle + half]
    }

    fn own_key(&self, key_head: usize, part: usize) -> Quad {
        self.rotated(self.heads + key_head, part)
    }

    fn own_value(&self, key_head: usize, part: usize) -> Quad {
        self.read(self.heads + self.key_value_heads + key_head, part)
    }

    fn position(&self) -> usize {
        self.places[self.row() * COUNT + POSITION] as usize
    }

    /// Where the cache holds a key of this row's sequence.
    fn key_at(&self, key_head: usize, position: usize) -> usize {
        let entry = self.places[self.row() * COUNT + START] as usize + position;
        (entry * 2 * self.key_value_heads + key_head) * self.head_quads
    }

    /// How far a value lies after its key in the cache.
    fn value_offset(&self) -> usize {
        self.key_value_heads * self.head_quads
    }

    fn store(&self, cache: &mut [Quad], key_head: usize, part: usize) {
        let at = self.key_at(key_head, self.position()) + part;
        cache[at] = self.own_key(key_head, part);
        cache[at + self.value_offset()] = self.own_value(key_head, part);
    }
}

/// Stores keys and values ahead of [`attend`], for rows that read each other's.
///
/// The grid is rows by key-value heads, with one unit for each quad of a head.
#[cube(launch)]
pub fn store(step: &Step, cache: &mut [Quad]) {
    step.store(cache, CUBE_POS_Y as usize, UNIT_POS_X as usize);
}

/// The grid is rows by heads. `stored` is 1 if [`store`] has run.
#[cube(launch)]
pub fn attend(
    step: &Step,
    layout: &FocusLayout,
    stored: u32,
    hidden: ComptimeOption<&[f32]>,
    cache: &mut [Quad],
    focus: &mut [f32],
    output: &mut [Quad],
) {
    let head_quads = comptime!(step.head_quads);
    let teams = comptime!(UNITS / head_quads);
    let (unit, head) = (UNIT_POS_X as usize, CUBE_POS_Y as usize);
    let (team, part) = (unit / head_quads, unit % head_quads);
    let group = step.heads / step.key_value_heads;
    let key_head = head / group;

    let mut own = Shared::<[Quad]>::new_slice(comptime!(2 * head_quads)); // the query, then the key
    let mut shared_position = Shared::<[usize]>::new_slice(1usize);
    if team == 0 {
        let softening = Quad::new(comptime!(1.0 / (4.0 * head_quads as f32).sqrt()));
        own[part] = step.rotated(head, part) * softening;
        own[head_quads + part] = step.own_key(key_head, part);
        if stored == 0 && head % group == 0 {
            step.store(cache, key_head, part);
        }
    }
    if unit == 0 {
        shared_position[0] = step.position();
    }
    // A barrier too. WGSL allows barriers in a loop only if it knows the bound to be uniform.
    let position = workgroup_uniform_load(&shared_position[0]);
    let first_key = step.key_at(key_head, 0usize);
    let entry_quads = 2 * step.value_offset();

    let mut scores = Shared::<[f32]>::new_slice(UNITS);
    let mut peak = f32::new(LOWEST);
    let mut total = 0.0f32;
    let mut mixed = Quad::new(0.0);
    for chunk in range_stepped(0usize, position + 1, UNITS) {
        let count = usize::min(position + 1 - chunk, UNITS);
        if unit < count {
            let at = chunk + unit;
            scores[unit] = score(
                &own,
                &*cache,
                first_key + at * entry_quads,
                at == position,
                head_quads,
            );
            #[comptime]
            if let ComptimeOption::Some(hidden) = &hidden {
                let first = layout.image_start;
                if at >= first && at < first + layout.image_tokens {
                    let is_hidden = hidden[step.row() * layout.image_tokens + at - first];
                    scores[unit] += is_hidden * f32::new(LOWEST);
                }
            }
        }
        sync_cube();

        let mut new_peak = peak;
        for key in range_stepped(team, count, teams) {
            new_peak = f32::max(new_peak, scores[key]);
        }
        let fade = f32::exp(peak - new_peak);
        peak = new_peak;
        total *= fade;
        mixed *= Quad::new(fade);
        for key in range_stepped(team, count, teams) {
            let value = if chunk + key == position {
                step.own_value(key_head, part)
            } else {
                cache[first_key + (chunk + key) * entry_quads + step.value_offset() + part]
            };
            let weight = f32::exp(scores[key] - peak);
            total += weight;
            mixed += Quad::new(weight) * value;
        }
        sync_cube();
    }

    let mut peaks = Shared::<[f32]>::new_slice(UNITS);
    let mut totals = Shared::<[f32]>::new_slice(UNITS);
    let mut mixes = Shared::<[Quad]>::new_slice(UNITS);
    peaks[unit] = peak;
    totals[unit] = total;
    mixes[unit] = mixed;
    sync_cube();
    if unit >= usize::max(head_quads, layout.image_tokens) {
        terminate!();
    }

    for other in 0..teams {
        peak = f32::max(peak, peaks[other * head_quads]);
    }
    total = 0.0;
    mixed = Quad::new(0.0);
    for other in 0..teams {
        let fade = f32::exp(peaks[other * head_quads] - peak);
        total += fade * totals[other * head_quads];
        mixed += Quad::new(fade) * mixes[other * head_quads + part];
    }
    if team == 0 {
        output[(step.row() * step.heads + head) * head_quads + part] = mixed / Quad::new(total);
    }

    let focus_at = step.row() * layout.row_width + layout.first_column + head * layout.image_tokens;
    for token in range_stepped(unit, layout.image_tokens, UNITS) {
        let at = layout.image_start + token;
        let mut share = 0.0f32;
        if at <= position {
            let score = score(
                &own,
                &*cache,
                first_key + at * entry_quads,
                at == position,
                head_quads,
            );
            share = f32::exp(score - peak) / total;
            #[comptime]
            if let ComptimeOption::Some(hidden) = &hidden {
                share = select(
                    hidden[step.row() * layout.image_tokens + token] > 0.0,
                    0.0f32,
                    share,
                );
            }
        }
        focus[focus_at + token] = share;
    }
}

/// The query times one key: the row's own, or the one at `key_at` in the cache.
#[cube]
fn score(
    own: &Shared<[Quad]>,
    cache: &[Quad],
    key_at: usize,
    is_own: bool,
    #[comptime] head_quads: usize,
) -> f32 {
    let mut products = Quad::new(0.0);
    if is_own {
        for part in 0..head_quads {
            products += own[part] * own[head_quads + part];
        }
    } else {
        #[unroll]
        for part in 0..head_quads {
            products += own[part] * cache[key_at + part];
        }
    }
    sum(products)
}
