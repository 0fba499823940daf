//! Fused operations in plain Burn, CPU SIMD and CubeCL.
