//! The two kinds of device that a model runs on.

use burn::tensor::Device;
use kernels::DeviceError;

#[derive(Clone, Debug)]
pub struct Processor {
    pub device: Device,
    /// To follow "on" in a sentence.
    pub name: String,
    /// A GPU adapter that runs on the CPU, far more slowly than the CPU kernels.
    pub software: bool,
}

impl Processor {
    pub fn cpu() -> Self {
        let name = match kernels::threads::count() {
            1 => "the CPU with 1 thread".into(),
            threads => format!("the CPU with {threads} threads"),
        };
        Self {
            device: Device::flex(),
            name,
            software: false,
        }
    }

    /// Opens the GPU and tests its answers. Call it once: a device lasts as long as the process.
    #[cfg(feature = "gpu")]
    pub async fn gpu() -> Result<Self, DeviceError> {
        let kernels::gpu::Gpu {
            device,
            adapter,
            software,
        } = kernels::gpu::open().await?;
        let kind = if software {
            "a software adapter"
        } else {
            "the GPU"
        };
        let name = if adapter.is_empty() {
            kind.into()
        } else {
            format!("{kind}, {adapter}")
        };
        Ok(Self {
            device,
            name,
            software,
        })
    }

    #[cfg(not(feature = "gpu"))]
    pub async fn gpu() -> Result<Self, DeviceError> {
        Err(DeviceError::Unavailable(
            "this build has no GPU support".into(),
        ))
    }
}
