//! The inner loop of every matrix product: a few rows of i16 activations by one panel.
//!
//! Activations, and weights that are widened, are scaled to a Euclidean length of 32,000. So each
//! value fits an i16 and, by Cauchy-Schwarz, a dot product of any length fits an i32.

use super::math::dot;
use super::simd::Simd;
use crate::int8::{BLOCK, PANEL, ROUNDER};

const LENGTH: f32 = 32_000.0;
/// Column pairs in a block.
pub const PAIRS: usize = BLOCK / 2;

/// One pair of columns for each row of a panel.
pub type Pairs<W> = [W; 2 * PANEL];
/// A result for each of `R` rows and each row of a panel.
pub type Tile<T, const R: usize> = [[T; PANEL]; R];

pub trait Weight: Sized {
    fn load<S: Simd>(values: &[Self]) -> S;
}

impl Weight for i8 {
    #[inline(always)]
    fn load<S: Simd>(values: &[i8]) -> S {
        S::load_i8(values)
    }
}

impl Weight for i16 {
    #[inline(always)]
    fn load<S: Simd>(values: &[i16]) -> S {
        S::load_i16(values)
    }
}

/// The factor that brings a vector of this squared length to [`LENGTH`], and the one that undoes it.
#[inline(always)]
fn scaling(squared_length: f32) -> (f32, f32) {
    let scale = squared_length.sqrt() / LENGTH;
    (if scale.is_normal() { 1.0 / scale } else { 0.0 }, scale)
}

#[inline(always)]
fn round(x: f32) -> i16 {
    (x + ROUNDER).to_bits() as i16
}

/// Writes `row` as i16 pairs into place `at` of `R` interleaved rows, and returns its scale.
#[inline(always)]
pub fn quantize_row<const R: usize>(row: &[f32], rows: &mut [[i32; R]], at: usize) -> f32 {
    let (factor, scale) = scaling(dot(row, row));
    for (values, rows) in row
        .as_chunks::<PANEL>()
        .0
        .iter()
        .zip(rows.as_chunks_mut::<8>().0)
    {
        let mut rounded = [0; PANEL];
        for lane in 0..PANEL {
            rounded[lane] = round(values[lane] * factor);
        }
        let pairs: [i32; 8] = bytemuck::cast(rounded);
        for pair in 0..8 {
            rows[pair][at] = pairs[pair];
        }
    }
    scale
}

#[inline(always)]
fn multiply<S: Simd, W: Weight, const R: usize>(
    rows: &[[i32; R]],
    panel: &[Pairs<W>],
) -> Tile<i32, R> {
    // Eight sums at most, so that they stay in registers.
    let vectors = (PANEL / S::LANES).min(8 / R);
    let mut tile = [[0; PANEL]; R];
    for pass in 0..PANEL / S::LANES / vectors {
        let first = pass * vectors * S::LANES;
        let mut sums = [[S::splat(0); 4]; R];
        for (pairs, weights) in rows.iter().zip(panel) {
            let mut loaded = [S::splat(0); 4];
            for (vector, loaded) in loaded[..vectors].iter_mut().enumerate() {
                *loaded = W::load(&weights[2 * (first + vector * S::LANES)..]);
            }
            for row in 0..R {
                let pair = S::splat(pairs[row]);
                for vector in 0..vectors {
                    sums[row][vector] = sums[row][vector].add_dot(loaded[vector], pair);
                }
            }
        }
        for row in 0..R {
            for vector in 0..vectors {
                sums[row][vector].store(&mut tile[row][first + vector * S::LANES..]);
            }
        }
    }
    tile
}

/// One panel of a stored matrix.
#[derive(Clone, Copy)]
pub struct StoredPanel<'a> {
    pub values: &'a [[Pairs<i8>; PAIRS]],
    pub scales: &'a [[f32; PANEL]],
}

impl StoredPanel<'_> {
    #[inline(always)]
    pub fn multiply<S: Simd, const R: usize>(&self, rows: &[[i32; R]]) -> Tile<f32, R> {
        let mut tile = [[0.0; PANEL]; R];
        let blocks = self.values.iter().zip(self.scales);
        for (rows, (values, scales)) in rows.as_chunks::<PAIRS>().0.iter().zip(blocks) {
            let sums = multiply::<S, i8, R>(rows, values);
            for row in 0..R {
                for lane in 0..PANEL {
                    tile[row][lane] += sums[row][lane] as f32 * scales[lane];
                }
            }
        }
        tile
    }
}

/// A panel in i16 with one scale a row, which takes all float work out of the inner loop.
#[derive(Clone)]
pub struct WidePanel {
    values: Vec<Pairs<i16>>,
    scales: [f32; PANEL],
}

impl WidePanel {
    pub fn new(columns: usize) -> Self {
        Self {
            values: vec![[0; 2 * PANEL]; columns / 2],
            scales: [0.0; PANEL],
        }
    }

    /// Takes its values from `[column pair, row, 2]` floats.
    #[inline(always)]
    pub fn fill(&mut self, weights: &[Pairs<f32>]) {
        let mut squares = [0.0; 2 * PANEL];
        for weights in weights {
            for lane in 0..2 * PANEL {
                squares[lane] += weights[lane] * weights[lane];
            }
        }
        let mut factors = [0.0; 2 * PANEL];
        for row in 0..PANEL {
            let (factor, scale) = scaling(squares[2 * row] + squares[2 * row + 1]);
            factors[2 * row..][..2].fill(factor);
            self.scales[row] = scale;
        }
        for (values, weights) in self.values.iter_mut().zip(weights) {
            for lane in 0..2 * PANEL {
                values[lane] = round(weights[lane] * factors[lane]);
            }
        }
    }

    /// Takes its values from a stored panel. `scratch` has a place for each column pair.
    #[inline(always)]
    pub fn widen(&mut self, stored: StoredPanel, scratch: &mut [Pairs<f32>]) {
        let blocks = stored.values.iter().zip(stored.scales);
        for (weights, (values, scales)) in scratch.as_chunks_mut::<PAIRS>().0.iter_mut().zip(blocks)
        {
            let mut doubled = [0.0; 2 * PANEL];
            for lane in 0..2 * PANEL {
                doubled[lane] = scales[lane / 2];
            }
            for (weights, values) in weights.iter_mut().zip(values) {
                for lane in 0..2 * PANEL {
                    weights[lane] = f32::from(values[lane]) * doubled[lane];
                }
            }
        }
        self.fill(scratch);
    }

    #[inline(always)]
    pub fn multiply<S: Simd, const R: usize>(&self, rows: &[[i32; R]]) -> Tile<f32, R> {
        let sums = multiply::<S, i16, R>(rows, &self.values);
        let mut tile = [[0.0; PANEL]; R];
        for row in 0..R {
            for lane in 0..PANEL {
                tile[row][lane] = sums[row][lane] as f32 * self.scales[lane];
            }
        }
        tile
    }
}
