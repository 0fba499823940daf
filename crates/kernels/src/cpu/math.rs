//! Float arithmetic in shapes that the compiler vectorises.

use bytemuck::cast;
use wide::f32x4;

use crate::int8::ROUNDER;
use crate::spec::GELU;

/// Sums keep this many partial sums, whatever the vector width. Slices are multiples of it long.
pub const LANES: usize = 16;

/// `f32::max` without its care for NaN, which costs several instructions.
#[inline(always)]
fn max(a: f32, b: f32) -> f32 {
    if a < b { b } else { a }
}

/// Sums are spelt out in vectors, as the compiler does not find them around a final total.
type Lanes = [f32x4; LANES / 4];

#[inline(always)]
fn total([a, b, c, d]: Lanes) -> f32 {
    let [a, b, c, d] = ((a + c) + (b + d)).to_array();
    (a + c) + (b + d)
}

#[inline(always)]
pub fn sum(x: &[f32]) -> f32 {
    let mut sums = Lanes::default();
    for &x in x.as_chunks::<LANES>().0 {
        let x: Lanes = cast(x);
        for vector in 0..sums.len() {
            sums[vector] += x[vector];
        }
    }
    total(sums)
}

#[inline(always)]
pub fn dot(a: &[f32], b: &[f32]) -> f32 {
    let mut sums = Lanes::default();
    for (&a, &b) in a
        .as_chunks::<LANES>()
        .0
        .iter()
        .zip(b.as_chunks::<LANES>().0)
    {
        let (a, b): (Lanes, Lanes) = (cast(a), cast(b));
        for vector in 0..sums.len() {
            sums[vector] += a[vector] * b[vector];
        }
    }
    total(sums)
}

/// `eˣ` within a few parts in a million. It stops at `e^±40`, so that no product of two is subnormal.
#[inline(always)]
fn exp(x: f32) -> f32 {
    let x = max(x, -40.0);
    let x = if 40.0 < x { 40.0 } else { x } * std::f32::consts::LOG2_E;
    let rounded = x + ROUNDER;
    let r = x - (rounded - ROUNDER);
    // 2ʳ for |r| ≤ ½, by a minimax polynomial.
    let high = 0.055_503_27 + r * (0.009_671_516 + r * 0.001_340_043_2);
    let power = 1.0 + r * (std::f32::consts::LN_2 + r * (0.240_222_35 + r * high));
    f32::from_bits(power.to_bits().wrapping_add(rounded.to_bits() << 23))
}

#[inline(always)]
pub fn silu(x: f32) -> f32 {
    x / (1.0 + exp(-x))
}

#[inline(always)]
pub fn gelu(x: f32) -> f32 {
    x / (1.0 + exp(-x * (GELU.linear + GELU.cubic * x * x)))
}

/// Turns scores into softmax weights that are yet to be divided by their sum, which it returns.
#[inline(always)]
pub fn exponentiate(scores: &mut [f32]) -> f32 {
    let mut most = [f32x4::splat(f32::MIN); LANES / 4];
    for &scores in scores.as_chunks::<LANES>().0 {
        let scores: Lanes = cast(scores);
        for vector in 0..most.len() {
            most[vector] = most[vector].fast_max(scores[vector]);
        }
    }
    let [a, b, c, d] = most[0]
        .fast_max(most[1])
        .fast_max(most[2].fast_max(most[3]))
        .to_array();
    let largest = max(max(a, b), max(c, d));
    for score in scores.iter_mut() {
        *score = exp(*score - largest);
    }
    sum(scores)
}

/// Layer normalisation if it has a bias, and otherwise RMS normalisation.
#[derive(Clone, Copy)]
pub struct Norm<'a> {
    pub weight: &'a [f32],
    pub bias: Option<&'a [f32]>,
    pub epsilon: f32,
}

impl Norm<'_> {
    #[inline(always)]
    pub fn apply(&self, row: &mut [f32]) {
        let width = row.len() as f32;
        if self.bias.is_some() {
            let mean = sum(row) / width;
            for x in row.iter_mut() {
                *x -= mean;
            }
        }
        let scale = 1.0 / (dot(row, row) / width + self.epsilon).sqrt();
        for (x, weight) in row.iter_mut().zip(self.weight) {
            *x *= scale * weight;
        }
        for (x, bias) in row.iter_mut().zip(self.bias.unwrap_or_default()) {
            *x += bias;
        }
    }
}
