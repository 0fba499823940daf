//! Each fused operation against its plain Burn form on the CPU. One body runs on every device.

mod attention;
#[cfg(feature = "gpu")]
mod gpu;
mod linear;
mod steering;

use burn::tensor::{Device, Tensor, TensorData};

/// The devices whose fused operations are under test.
fn devices() -> Vec<Device> {
    kernels::threads::start(3);
    vec![
        Device::flex(),
        #[cfg(feature = "gpu")]
        gpu(),
    ]
}

/// Any adapter will do, such as Mesa's software one.
#[cfg(feature = "gpu")]
fn gpu() -> Device {
    static GPU: std::sync::OnceLock<Device> = std::sync::OnceLock::new();
    GPU.get_or_init(|| pollster::block_on(kernels::gpu::open()).unwrap().device)
        .clone()
}

/// Repeatable values between -1 and 1.
fn noise(count: usize, seed: u32) -> Vec<f32> {
    let mut state = seed.wrapping_mul(2_654_435_761) | 1;
    let mut next = move || {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        state as f32 / 2f32.powi(31) - 1.0
    };
    (0..count).map(|_| next()).collect()
}

fn random<const D: usize>(shape: [usize; D], seed: u32, device: &Device) -> Tensor<D> {
    Tensor::from_data(
        TensorData::new(noise(shape.iter().product(), seed), shape),
        device,
    )
}

fn values<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    pollster::block_on(kernels::read(tensor)).unwrap()
}

/// Compares within a thousandth of the largest expected value.
#[track_caller]
fn assert_close<const D: usize>(actual: Tensor<D>, expected: Tensor<D>, case: &str) {
    assert_eq!(actual.dims(), expected.dims(), "{case}");
    let (actual, expected) = (values(actual), values(expected));
    let tolerance = expected.iter().fold(0.0f32, |most, x| most.max(x.abs())) / 1000.0;
    for (at, (actual, expected)) in actual.iter().zip(expected).enumerate() {
        assert!(
            (actual - expected).abs() <= tolerance,
            "{case}: [{at}] is {actual}, not {expected}"
        );
    }
}
