//! The decoder's attention over its cache, in f32.

use super::math::{LANES, dot, exponentiate};
use super::shared::Shared;
use super::simd::with_simd;
use crate::place::column::{COUNT, POSITION, START};
use crate::{AttentionSpec, threads};

/// The operands of [`crate::causal_attention`] that it only reads.
pub struct CausalAttention<'a> {
    pub qkv: &'a [f32],
    /// `[rows, image tokens]`
    pub hidden: Option<&'a [f32]>,
    pub places: &'a [[i32; COUNT]],
    /// `[rows, head width]`
    pub rotation: &'a [f32],
    pub spec: AttentionSpec,
}

impl CausalAttention<'_> {
    /// Returns `[rows, query width]`.
    pub fn run(&self, cache: &mut [f32], focus: &mut [f32]) -> Vec<f32> {
        let AttentionSpec {
            heads,
            head_width,
            image_tokens,
            block,
            ..
        } = self.spec;
        self.store(cache);
        let rows = self.places.len();
        let focus_stride = focus.len() / rows;
        let mut output = vec![0.0; rows * heads * head_width];
        let (outputs, focus) = (Shared::new(&mut output), Shared::new(focus));
        // Heads that share keys stay on one core, unless that would leave cores waiting.
        let group = if rows > 1 {
            heads / self.spec.key_value_heads
        } else {
            1
        };
        threads::for_each(rows * heads / group, &|task| {
            for index in task * group..(task + 1) * group {
                let (row, head) = (index / heads, index % heads);
                let focus_at = row * focus_stride + (block * heads + head) * image_tokens;
                // SAFETY: each task has its own heads of its own row.
                let (output, focus) = unsafe {
                    (
                        outputs.part(index * head_width, head_width),
                        focus.part(focus_at, image_tokens),
                    )
                };
                with_simd!(S => self.attend(row, head, cache, output, focus));
            }
        });
        output
    }

    fn row(&self, row: usize) -> &[f32] {
        let width = self.qkv.len() / self.places.len();
        &self.qkv[row * width..][..width]
    }

    /// Rotary position embedding of one head's vector.
    #[inline(always)]
    fn rotate(&self, row: usize, x: &[f32], rotated: &mut [f32]) {
        let half = self.spec.head_width / 2;
        let (cos, sin) = self.rotation[row * 2 * half..][..2 * half].split_at(half);
        let (a, b) = x[..2 * half].split_at(half);
        let (rotated_a, rotated_b) = rotated[..2 * half].split_at_mut(half);
        for at in 0..half {
            rotated_a[at] = a[at] * cos[at] - b[at] * sin[at];
            rotated_b[at] = b[at] * cos[at] + a[at] * sin[at];
        }
    }

    fn store(&self, cache: &mut [f32]) {
        let (head_width, key_width) = (self.spec.head_width, self.spec.key_width());
        for (row, place) in self.places.iter().enumerate() {
            let (keys, values) = self.row(row)[self.spec.query_width()..].split_at(key_width);
            let entry = &mut cache[(place[START] + place[POSITION]) as usize * 2 * key_width..]
                [..2 * key_width];
            for (key, stored) in keys.chunks(head_width).zip(entry.chunks_mut(head_width)) {
                self.rotate(row, key, stored);
            }
            entry[key_width..].copy_from_slice(values);
        }
    }

    #[inline(always)]
    fn attend(
        &self,
        row: usize,
        head: usize,
        cache: &[f32],
        output: &mut [f32],
        focus: &mut [f32],
    ) {
        let (head_width, key_width) = (self.spec.head_width, self.spec.key_width());
        let (start, length) = (
            self.places[row][START] as usize,
            self.places[row][POSITION] as usize + 1,
        );
        let entries =
            cache[start * 2 * key_width..][..length * 2 * key_width].chunks_exact(2 * key_width);
        let column = head / (self.spec.heads / self.spec.key_value_heads) * head_width;

        // The output's place holds the query until the scores are known.
        self.rotate(row, &self.row(row)[head * head_width..], output);
        let softening = 1.0 / (head_width as f32).sqrt();
        let mut weights = vec![f32::MIN; length.next_multiple_of(LANES)];
        for (score, entry) in weights.iter_mut().zip(entries.clone()) {
            let key = &entry[column..][..head_width];
            // The usual width is named, so that its loop unrolls.
            let product = if head_width == 64 {
                dot(&output[..64], &key[..64])
            } else {
                dot(output, key)
            };
            *score = product * softening;
        }
        if let Some(hidden) = self.hidden {
            let hidden = &hidden[row * focus.len()..][..focus.len()];
            for (score, &is_hidden) in weights.iter_mut().skip(self.spec.image_start).zip(hidden) {
                if is_hidden > 0.0 {
                    *score = f32::MIN;
                }
            }
        }
        let scale = 1.0 / exponentiate(&mut weights);

        for (part, output) in output.as_chunks_mut::<32>().0.iter_mut().enumerate() {
            let mut sums = [0.0; 32];
            for (weight, entry) in weights.iter().zip(entries.clone()) {
                let values = &entry[key_width + column + part * 32..][..32];
                for lane in 0..32 {
                    sums[lane] += weight * values[lane];
                }
            }
            for lane in 0..32 {
                output[lane] = sums[lane] * scale;
            }
        }

        focus.fill(0.0);
        let on_image = weights[..length]
            .get(self.spec.image_start..)
            .unwrap_or_default();
        for (share, weight) in focus.iter_mut().zip(on_image) {
            *share = weight * scale;
        }
    }
}
