//! Reading results from a device, and what can go wrong with one.

use std::cell::Cell;
use std::sync::OnceLock;

use burn::tensor::{Device, Tensor};

/// Why a device's numbers cannot be trusted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Fault(pub String);

/// Why the GPU could not be opened.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum DeviceError {
    #[error("there is no GPU to use: {0}")]
    Unavailable(String),
    #[error("the GPU failed its test: {0}")]
    Failed(Fault),
}

static FAULT: OnceLock<Fault> = OnceLock::new();

/// The first error that the GPU reported. It is never cleared: a rejected dispatch leaves old
/// numbers in its output, and later work builds on them.
pub fn fault() -> Option<Fault> {
    FAULT.get().cloned()
}

pub(crate) fn report_fault(cause: impl ToString) {
    FAULT.get_or_init(|| Fault(cause.to_string()));
}

/// Brings a tensor's values to the host, unless its GPU has reported an error.
pub async fn read<const D: usize>(tensor: Tensor<D>) -> Result<Vec<f32>, Fault> {
    let on_gpu = tensor.device() != Device::flex();
    let data = tensor.into_data_async().await;
    if on_gpu {
        Traffic::add(0, 1);
        if let Err(error) = &data {
            report_fault(error);
        }
        fault().map_or(Ok(()), Err)?;
    }
    let data = data.map_err(|error| Fault(error.to_string()))?;
    data.try_into_vec()
        .map_err(|error| Fault(error.to_string()))
}

/// What the calling thread has asked of the GPU.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Traffic {
    pub dispatches: u64,
    pub readbacks: u64,
}

thread_local! {
    static TRAFFIC: Cell<Traffic> = const { Cell::new(Traffic { dispatches: 0, readbacks: 0 }) };
}

impl Traffic {
    pub fn so_far() -> Self {
        TRAFFIC.get()
    }

    pub fn since(earlier: Self) -> Self {
        let now = Self::so_far();
        Self {
            dispatches: now.dispatches - earlier.dispatches,
            readbacks: now.readbacks - earlier.readbacks,
        }
    }

    pub(crate) fn add(dispatches: u64, readbacks: u64) {
        let now = Self::so_far();
        TRAFFIC.set(Self {
            dispatches: now.dispatches + dispatches,
            readbacks: now.readbacks + readbacks,
        });
    }
}
