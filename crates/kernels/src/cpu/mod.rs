//! The fused operations on the CPU.
//!
//! Every sum has a fixed order and nothing uses fused multiply-add, so all processors, thread
//! counts and batch sizes give the same bits.

mod backend;
mod causal_attention;
mod linear;
mod math;
mod self_attention;
mod shared;
mod simd;
mod steering;
mod tile;
