//! Row normalisation, one workgroup a row.

use cubecl::prelude::*;

pub const UNITS: usize = 64;

/// Layer normalisation if there is a bias, and otherwise RMS normalisation.
#[cube(launch)]
pub fn norm(
    x: &[f32],
    weight: &[f32],
    bias: ComptimeOption<&[f32]>,
    epsilon: f32,
    width: usize,
    first_row: usize,
    output: &mut [f32],
) {
    let unit = UNIT_POS_X as usize;
    let start = (first_row + CUBE_POS_X as usize) * width;

    let mut centre = 0.0f32;
    if bias.is_some() {
        let mut values = 0.0f32;
        for column in range_stepped(unit, width, UNITS) {
            values += x[start + column];
        }
        centre = total(values) / f32::cast_from(width);
    }
    let mut squares = 0.0f32;
    for column in range_stepped(unit, width, UNITS) {
        let centred = x[start + column] - centre;
        squares += centred * centred;
    }
    let factor = f32::inverse_sqrt(total(squares) / f32::cast_from(width) + epsilon);

    for column in range_stepped(unit, width, UNITS) {
        let mut y = (x[start + column] - centre) * factor * weight[column];
        #[comptime]
        if let ComptimeOption::Some(bias) = &bias {
            y += bias[column];
        }
        output[start + column] = y;
    }
}

/// The sum of every unit's part.
#[cube]
pub fn total(part: f32) -> f32 {
    let mut parts = Shared::<[f32]>::new_slice(UNITS);
    parts[UNIT_POS_X as usize] = part;
    sync_cube();
    let mut total = 0.0f32;
    for unit in 0..UNITS {
        total += parts[unit];
    }
    total
}
