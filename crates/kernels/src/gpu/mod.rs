//! The fused operations in CubeCL, for WebGPU.
//!
//! They keep to its default limits (8 storage buffers with CubeCL's own, 256 units a workgroup,
//! 16 KiB of shared memory), use neither f16 nor subgroups, and sum in f32. Sizes other than a
//! head's width are passed at run time, so a kernel is compiled once for all layers.

mod backend;
mod causal_attention;
mod known_answers;
mod norm;
mod open;
mod product;
mod quad;
mod recording;
mod row_product;
mod self_attention;
mod steering;
mod tiled_product;

pub use open::{Gpu, open};
pub(crate) use recording::Recordings;
