//! The matrix product for many rows, where arithmetic is the cost.
//!
//! A workgroup takes 64 rows by 64 matrix rows. For each block of inputs it widens the weights
//! once into its 16 KiB of shared memory, and each unit keeps 4 by 8 sums in registers.

use cubecl::prelude::*;

use super::product::{BLOCK_QUADS, Product};
use super::quad::Quad;
use crate::Activation;
use crate::int8::BLOCK;

pub const UNITS: usize = 128;
pub const TILE_ROWS: usize = 64;
/// The matrix quads of a tile. A unit has one in each half; for SwiGLU, a gate and its up.
pub const TILE_QUADS: usize = 16;
const HALF: usize = TILE_QUADS / 2;
const ROW_STEP: usize = UNITS / HALF;
const UNIT_ROWS: usize = TILE_ROWS / ROW_STEP;

/// The grid is tiles of rows by tiles of the matrix.
#[cube(launch)]
pub fn tiled_product(product: &Product, rows: usize, first_tile: usize, output: &mut [Quad]) {
    let gated = comptime!(product.activation == Activation::SwiGlu);
    let unit = UNIT_POS_X as usize;
    let lane = unit % HALF;
    let tile_row = unit / HALF;
    let first_row = (first_tile + CUBE_POS_X as usize) * TILE_ROWS + tile_row;
    let output_quad = CUBE_POS_Y as usize * comptime!(if gated { HALF } else { TILE_QUADS }) + lane;

    // Past an edge, a unit reads the last row or quad again and writes nothing.
    let last_quad = product.output_quads - 1;
    let half = unit / HALF % 2;
    let loaded_quad = if gated {
        usize::min(output_quad, last_quad) + half * product.output_quads
    } else {
        usize::min(output_quad + half * HALF, last_quad)
    };

    let mut x = Shared::<[Quad]>::new_slice(TILE_ROWS * BLOCK_QUADS); // [row, input quad]
    let mut weights = Shared::<[Quad]>::new_slice(BLOCK * TILE_QUADS); // [input, matrix quad]
    let mut sums = Array::<Quad>::new(UNIT_ROWS * 2); // [row, half]
    #[unroll]
    for at in 0..UNIT_ROWS * 2 {
        sums[at] = Quad::new(0.0);
    }

    for block in range_stepped(0usize, product.input_quads, BLOCK_QUADS) {
        #[unroll]
        for step in 0..UNIT_ROWS {
            let row = usize::min(first_row + step * ROW_STEP, rows - 1);
            x[step * UNITS + unit] = product.x[row * product.input_quads + block + lane];
        }
        let patch = product.patch(loaded_quad, block + unit / TILE_QUADS);
        #[unroll]
        for column in 0..4usize {
            let input = unit / TILE_QUADS * 4 + column;
            weights[input * TILE_QUADS + unit % TILE_QUADS] = patch.column(column) * patch.scales;
        }
        sync_cube();

        for input_quad in 0..BLOCK_QUADS {
            let mut inputs = Array::<Quad>::new(UNIT_ROWS);
            #[unroll]
            for step in 0..UNIT_ROWS {
                inputs[step] = x[step * UNITS + tile_row * BLOCK_QUADS + input_quad];
            }
            #[unroll]
            for column in 0..4usize {
                let at = (input_quad * 4 + column) * TILE_QUADS + lane;
                let (first, second) = (weights[at], weights[at + HALF]);
                #[unroll]
                for step in 0..UNIT_ROWS {
                    let input = Quad::new(inputs[step].extract(column));
                    sums[step * 2] += input * first;
                    sums[step * 2 + 1] += input * second;
                }
            }
        }
        sync_cube();
    }

    #[unroll]
    for step in 0..UNIT_ROWS {
        let row = first_row + step * ROW_STEP;
        #[unroll]
        for half in 0..comptime!(if gated { 1usize } else { 2 }) {
            let quad = output_quad + half * HALF;
            if row < rows && quad <= last_quad {
                output[row * product.output_quads + quad] =
                    product.finish(row, quad, sums[step * 2 + half], sums[step * 2 + 1]);
            }
        }
    }
}
