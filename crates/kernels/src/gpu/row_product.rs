//! The matrix product for a few rows, where reading the weights is the cost.
//!
//! A workgroup takes one row and one panel, and its units read the panel front to back, side by
//! side. RMS normalisation needs no pass of its own, as its factor can be applied to the sums.

use cubecl::prelude::*;

use super::product::{PANEL_QUADS, Product};
use super::quad::{Quad, sum};
use crate::Activation;

pub const UNITS: usize = 256;
/// The units' sums are added up in two rounds. This many remain after the first.
const HALFWAY: usize = 32;

/// The grid is rows by panels of the output, so that rows which read the same weights run together.
#[cube(launch)]
pub fn row_product(
    product: &Product,
    norm_weight: ComptimeOption<&[Quad]>,
    epsilon: f32,
    output: &mut [Quad],
) {
    let gated = comptime!(product.activation == Activation::SwiGlu);
    let (row, unit) = (CUBE_POS_X as usize, UNIT_POS_X as usize);
    let output_quad = CUBE_POS_Y as usize * PANEL_QUADS + unit % PANEL_QUADS;

    let mut sums = Quad::new(0.0);
    let mut up = Quad::new(0.0);
    let mut squares = Quad::new(0.0);
    for input_quad in range_stepped(unit / PANEL_QUADS, product.input_quads, UNITS / PANEL_QUADS) {
        let mut x = product.x[row * product.input_quads + input_quad];
        #[comptime]
        if let ComptimeOption::Some(weight) = &norm_weight {
            squares += x * x;
            x *= weight[input_quad];
        }
        sums += multiply(product, output_quad, input_quad, x);
        if gated {
            up += multiply(product, product.output_quads + output_quad, input_quad, x);
        }
    }

    // The sums, the up sums if any, and the squares if any, each with one quad a unit.
    let normed = norm_weight.is_some();
    let kinds = comptime!(1 + usize::from(gated) + usize::from(normed));
    let squares_at = comptime!((kinds - 1) * UNITS);
    let mut shared = Shared::<[Quad]>::new_slice(comptime!(kinds * UNITS));
    shared[unit] = sums;
    if gated {
        shared[UNITS + unit] = up;
    }
    if normed {
        shared[squares_at + unit] = squares;
    }
    fold(&mut shared, kinds, UNITS, HALFWAY);
    fold(&mut shared, kinds, HALFWAY, PANEL_QUADS);

    if unit < PANEL_QUADS {
        let mut factor = Quad::new(1.0);
        if normed {
            let mean = sum(shared[squares_at + unit]) / f32::cast_from(product.input_quads * 4);
            factor = Quad::new(f32::inverse_sqrt(mean + epsilon));
        }
        if gated {
            up = shared[UNITS + unit] * factor;
        }
        output[row * product.output_quads + output_quad] =
            product.finish(row, output_quad, shared[unit] * factor, up);
    }
}

/// What four inputs add to four outputs.
#[cube]
fn multiply(product: &Product, matrix_quad: usize, input_quad: usize, x: Quad) -> Quad {
    let patch = product.patch(matrix_quad, input_quad);
    let mut sums = Quad::new(0.0);
    #[unroll]
    for column in 0..4usize {
        sums += patch.column(column) * Quad::new(x.extract(column));
    }
    sums * patch.scales
}

/// Adds up the first `before` quads of each kind into its first `after`.
#[cube]
fn fold(
    shared: &mut Shared<[Quad]>,
    #[comptime] kinds: usize,
    #[comptime] before: usize,
    #[comptime] after: usize,
) {
    let unit = UNIT_POS_X as usize;
    sync_cube();
    if unit < after {
        #[unroll]
        for kind in 0..kinds {
            let at = kind * UNITS + unit;
            let mut total = shared[at];
            for other in range_stepped(after, before, after) {
                total += shared[at + other];
            }
            shared[at] = total;
        }
    }
}
