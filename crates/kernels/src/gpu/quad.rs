//! Four floats, the unit in which the kernels read, compute and write.

use cubecl::prelude::*;

pub type Quad = Vector<f32, Const<4>>;

/// Stands for minus infinity, which WGSL need not support.
pub const LOWEST: f32 = -1e30;

#[cube]
pub fn quad(a: f32, b: f32, c: f32, d: f32) -> Quad {
    let mut quad = Quad::new(a);
    quad.insert(1usize, b);
    quad.insert(2usize, c);
    quad.insert(3usize, d);
    quad
}

#[cube]
pub fn sum(quad: Quad) -> f32 {
    (quad.extract(0usize) + quad.extract(1usize)) + (quad.extract(2usize) + quad.extract(3usize))
}

#[cube]
pub fn largest(quad: Quad) -> f32 {
    let first_half = f32::max(quad.extract(0usize), quad.extract(1usize));
    f32::max(
        first_half,
        f32::max(quad.extract(2usize), quad.extract(3usize)),
    )
}

#[cube]
pub fn sigmoid(x: Quad) -> Quad {
    // The bound keeps the exponential finite.
    Quad::new(1.0) / (Quad::new(1.0) + Quad::exp(Quad::min(-x, Quad::new(80.0))))
}
