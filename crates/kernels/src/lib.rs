//! The few operations that the models are written in.
//!
//! Each but the steering ones has a plain Burn form, which is exact, differentiable and the
//! oracle for the others, and a fused form: a Burn backend extension in SIMD on the CPU and in
//! CubeCL on the GPU.

mod attention;
mod cpu;
mod device;
mod extension;
#[cfg(feature = "gpu")]
pub mod gpu;
pub mod int8;
mod linear;
mod norm;
mod place;
mod replay;
mod spec;
mod steering;
pub mod threads;

pub use attention::{Tree, causal_attention, self_attention};
pub use device::{DeviceError, Fault, Traffic, fault, read};
pub use linear::{Linear, LowRank, Matrix};
pub use norm::Norm;
pub use place::{Place, Places, Turn};
pub use replay::{Replay, StepInputs};
pub use spec::{Activation, AttentionSpec, Form, LookSpec, Workload};
pub use steering::{all_were_unsure, hide_most_attended, look_again, note_uncertainty};
