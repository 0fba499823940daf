//! The encoders' attention, with both products in i16, which is twice as fast as f32.

use super::math::exponentiate;
use super::shared::Shared;
use super::simd::{Simd, with_simd};
use super::tile::{WidePanel, quantize_row};
use crate::int8::PANEL;
use crate::threads;

/// Queries taken at once.
const ROWS: usize = 4;

/// Takes `[batch, tokens, 3 * width]` to `[batch, tokens, width]`.
pub fn run(qkv: &[f32], tokens: usize, width: usize, heads: usize) -> Vec<f32> {
    let mut output = vec![0.0; qkv.len() / 3];
    let shared = Shared::new(&mut output);
    let batch = qkv.len() / (tokens * 3 * width);
    threads::for_each(batch * heads, &|task| {
        let (first_token, column) = (task / heads * tokens, task % heads * (width / heads));
        let head = Head {
            qkv: &qkv[first_token * 3 * width + column..],
            output: &shared,
            output_start: first_token * width + column,
            tokens,
            width,
            head_width: width / heads,
        };
        with_simd!(S => head.attend::<S>());
    });
    output
}

/// One head of one batch entry.
struct Head<'a> {
    /// Begins at the head's first query.
    qkv: &'a [f32],
    output: &'a Shared<'a, f32>,
    output_start: usize,
    tokens: usize,
    width: usize,
    head_width: usize,
}

impl Head<'_> {
    /// A token's query (part 0), key (1) or value (2).
    #[inline(always)]
    fn vector(&self, token: usize, part: usize) -> &[f32] {
        &self.qkv[(token * 3 + part) * self.width..][..self.head_width]
    }

    /// The keys as a `[tokens, head width]` matrix.
    #[inline(always)]
    fn keys(&self) -> Vec<WidePanel> {
        let mut panels = vec![WidePanel::new(self.head_width); self.tokens.div_ceil(PANEL)];
        let mut scratch = vec![[0.0; 2 * PANEL]; self.head_width / 2];
        for (index, panel) in panels.iter_mut().enumerate() {
            for (row, token) in (index * PANEL..self.tokens).take(PANEL).enumerate() {
                for (pairs, pair) in scratch
                    .iter_mut()
                    .zip(self.vector(token, 1).as_chunks::<2>().0)
                {
                    pairs[2 * row..][..2].copy_from_slice(pair);
                }
            }
            panel.fill(&scratch);
        }
        panels
    }

    /// The values as a `[head width, padded]` matrix.
    #[inline(always)]
    fn values(&self, padded: usize) -> Vec<WidePanel> {
        let mut panels = vec![WidePanel::new(padded); self.head_width / PANEL];
        let mut scratch = vec![[0.0; 2 * PANEL]; padded / 2];
        for (index, panel) in panels.iter_mut().enumerate() {
            for token in 0..self.tokens {
                for (row, &value) in self.vector(token, 2)[index * PANEL..][..PANEL]
                    .iter()
                    .enumerate()
                {
                    scratch[token / 2][2 * row + token % 2] = value;
                }
            }
            panel.fill(&scratch);
        }
        panels
    }

    #[inline(always)]
    fn attend<S: Simd>(&self) {
        let padded = self.tokens.next_multiple_of(PANEL);
        let (keys, values) = (self.keys(), self.values(padded));
        let softening = 1.0 / (self.head_width as f32).sqrt();
        let mut queries = vec![[0; ROWS]; self.head_width / 2];
        let mut scores = vec![0.0; ROWS * padded];
        let mut weights = vec![[0; ROWS]; padded / 2];

        for first in (0..self.tokens).step_by(ROWS) {
            let rows = ROWS.min(self.tokens - first);
            let mut scales = [0.0; ROWS];
            for (row, scale) in scales[..rows].iter_mut().enumerate() {
                *scale = quantize_row(self.vector(first + row, 0), &mut queries, row) * softening;
            }
            for (index, panel) in keys.iter().enumerate() {
                let tile = panel.multiply::<S, ROWS>(&queries);
                for row in 0..ROWS {
                    let scores = &mut scores[row * padded + index * PANEL..][..PANEL];
                    for lane in 0..PANEL {
                        scores[lane] = tile[row][lane] * scales[row];
                    }
                }
            }
            for (row, scores) in scores.chunks_exact_mut(padded).take(rows).enumerate() {
                scores[self.tokens..].fill(f32::MIN);
                let total = exponentiate(scores);
                scales[row] = quantize_row(scores, &mut weights, row) / total;
            }
            for (index, panel) in values.iter().enumerate() {
                let tile = panel.multiply::<S, ROWS>(&weights);
                for row in 0..rows {
                    let at = self.output_start + (first + row) * self.width + index * PANEL;
                    // SAFETY: each task has its own head of its own batch entry.
                    let output = unsafe { self.output.part(at, PANEL) };
                    for lane in 0..PANEL {
                        output[lane] = tile[row][lane] * scales[row];
                    }
                }
            }
        }
    }
}
