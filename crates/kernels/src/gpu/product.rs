//! What the two matrix products share: their operands, the int8 reads and the final step.
//!
//! Sizes and indices here count quads: a matrix of 576 inputs has 144 input quads.

use cubecl::prelude::*;

use super::quad::{Quad, quad, sigmoid};
use crate::Activation;
use crate::int8::{BLOCK, PANEL};
use crate::spec::GELU;

pub const PANEL_QUADS: usize = PANEL / 4;
pub const BLOCK_QUADS: usize = BLOCK / 4;
const GELU_LINEAR: f32 = GELU.linear;
const GELU_CUBIC: f32 = GELU.cubic;

/// Eight int8 values: two neighbouring columns of four matrix rows.
type ColumnPair = Vector<i32, Const<2>>;

/// The operands of `activation(x · matrixᵀ + bias) + residual` that are only read.
#[derive(CubeLaunch, CubeType)]
pub struct Product {
    /// `[rows, input quads]`
    pub x: Box<[Quad]>,
    /// `[panel, column pair, quad in panel]`
    pub values: Box<[ColumnPair]>,
    /// `[panel, block, quad in panel]`
    pub scales: Box<[Quad]>,
    /// `[matrix quads]`
    pub bias: ComptimeOption<Box<[Quad]>>,
    /// `[rows, output quads]`
    pub residual: ComptimeOption<Box<[Quad]>>,
    pub input_quads: usize,
    pub output_quads: usize,
    #[cube(comptime)]
    pub activation: Activation,
}

/// Four columns of four matrix rows.
#[derive(CubeType)]
pub struct Patch {
    left: ColumnPair,
    right: ColumnPair,
    pub scales: Quad,
}

#[cube]
impl Patch {
    /// One column, not yet scaled.
    pub fn column(&self, #[comptime] column: usize) -> Quad {
        let pair = if comptime!(column < 2) {
            self.left
        } else {
            self.right
        };
        let (upper, lower) = (pair.extract(0usize), pair.extract(1usize));
        let (even, odd) = (comptime!(column % 2), comptime!(column % 2 + 2));
        quad(
            byte(upper, even),
            byte(upper, odd),
            byte(lower, even),
            byte(lower, odd),
        )
    }
}

#[cube]
fn byte(word: i32, #[comptime] index: usize) -> f32 {
    f32::cast_from((word << comptime!(24 - 8 * index as i32)) >> 24)
}

#[cube]
impl Product {
    pub fn patch(&self, matrix_quad: usize, input_quad: usize) -> Patch {
        let (panel, in_panel) = (matrix_quad / PANEL_QUADS, matrix_quad % PANEL_QUADS);
        let at = panel * self.input_quads + input_quad;
        Patch {
            left: self.values[at * 2 * PANEL_QUADS + in_panel],
            right: self.values[(at * 2 + 1) * PANEL_QUADS + in_panel],
            scales: self.scales[at / BLOCK_QUADS * PANEL_QUADS + in_panel],
        }
    }

    /// One quad of the output, from its sums. Only SwiGLU reads `up`.
    pub fn finish(&self, row: usize, output_quad: usize, sums: Quad, up: Quad) -> Quad {
        let mut y = self.biased(sums, output_quad);
        if comptime!(self.activation == Activation::Gelu) {
            y *= sigmoid(y * (Quad::new(GELU_LINEAR) + Quad::new(GELU_CUBIC) * y * y));
        }
        if comptime!(self.activation == Activation::SwiGlu) {
            y *= sigmoid(y) * self.biased(up, self.output_quads + output_quad);
        }
        #[comptime]
        if let ComptimeOption::Some(residual) = &self.residual {
            y += residual[row * self.output_quads + output_quad];
        }
        y
    }

    fn biased(&self, sums: Quad, matrix_quad: usize) -> Quad {
        #[comptime]
        match &self.bias {
            ComptimeOption::Some(bias) => sums + bias[matrix_quad],
            ComptimeOption::None => sums,
        }
    }
}
