//! Finds a GPU and makes it a Burn device.

use std::sync::Arc;

use burn::tensor::Device;
use burn::tensor::wgpu::{MemoryConfiguration, WgpuSetup, wgpu};
use cubecl::logging::{LaunchObservation, LaunchObserver};
use wgpu::Features;

use super::backend::SUBMISSION_DISPATCHES;
use super::known_answers;
use crate::device::report_fault;
use crate::{DeviceError, Traffic};

/// A GPU that has passed the known-answer test.
#[derive(Clone, Debug)]
pub struct Gpu {
    pub device: Device,
    /// The adapter's name. Browsers often leave it empty.
    pub adapter: String,
    /// The adapter runs on the processor, and so is far slower than the CPU kernels.
    pub software: bool,
}

/// Opens the fastest adapter. Call it once: a device lasts as long as the process.
pub async fn open() -> Result<Gpu, DeviceError> {
    let setup = request().await.map_err(DeviceError::Unavailable)?;
    let (handle, info) = (setup.device.clone(), setup.adapter.get_info());
    let device = Device::wgpu_options()
        .tasks_max(SUBMISSION_DISPATCHES)
        // The only layout that browsers allow, so that native runs allocate as the page does.
        .memory_config(MemoryConfiguration::ExclusivePages)
        .setup(setup)
        .init()
        .map_err(|error| DeviceError::Unavailable(error.to_string()))?;

    // Otherwise a native read only begins, and blocks, when its bytes are first looked at, which
    // is after `read` has asked for faults.
    burn_std::set_runtime_kind(burn_std::RuntimeKind::Async);
    // These replace CubeCL's handlers, which panic.
    handle.on_uncaptured_error(Arc::new(report_fault));
    handle.set_device_lost_callback(|_, cause| {
        report_fault(format!("the device was lost ({cause})"))
    });
    std::mem::forget(LaunchObservation::new(Arc::new(DispatchCounter)));

    known_answers::check(&device)
        .await
        .map_err(DeviceError::Failed)?;
    Ok(Gpu {
        device,
        adapter: info.name,
        software: info.device_type == wgpu::DeviceType::Cpu,
    })
}

async fn request() -> Result<WgpuSetup, String> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
        backends: wgpu::Backends::PRIMARY,
        ..wgpu::InstanceDescriptor::new_without_display_handle()
    });
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    let adapter = instance
        .request_adapter(&options)
        .await
        .map_err(|_| "no adapter was found")?;
    if cfg!(target_family = "wasm") && !adapter.features().contains(Features::TIMESTAMP_QUERY) {
        return Err("the adapter has no timestamp queries, which CubeCL needs in a browser".into());
    }

    // Our kernels need only the defaults. Burn's own choose their workgroup size and features by
    // what the adapter offers, whatever the device was given, so the device must have those too.
    let offered = adapter.limits();
    let assumed = Features::TIMESTAMP_QUERY
        | Features::SUBGROUP
        | Features::SHADER_F16
        | Features::SHADER_INT64;
    let descriptor = wgpu::DeviceDescriptor {
        required_features: adapter.features() & assumed,
        required_limits: wgpu::Limits {
            max_compute_invocations_per_workgroup: offered.max_compute_invocations_per_workgroup,
            max_compute_workgroup_size_x: offered.max_compute_workgroup_size_x,
            max_compute_workgroup_size_y: offered.max_compute_workgroup_size_y,
            ..wgpu::Limits::defaults()
        },
        memory_hints: wgpu::MemoryHints::MemoryUsage,
        ..Default::default()
    };
    let (device, queue) = adapter
        .request_device(&descriptor)
        .await
        .map_err(|error| error.to_string())?;
    Ok(WgpuSetup {
        backend: adapter.get_info().backend,
        instance,
        adapter,
        device,
        queue,
    })
}

/// Hears of every launch, Burn's own included.
struct DispatchCounter;

impl LaunchObserver for DispatchCounter {
    fn launched(&self, _kernel: &'static str) {
        Traffic::add(1, 0);
    }
}
