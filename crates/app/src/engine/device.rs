//! Chooses between WebGPU and the CPU, and loads the model there.

use std::rc::Rc;

use js_sys::{Promise, Reflect};
use leptos::prelude::window;
use trace::{
    DEFAULT_MAX_TOKENS,
    protocol::{Failure, FailureKind, Load, Loaded, Pace, Progress},
};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use super::{Link, parameter, restart_model};
use crate::browser;

/// A step has too little work to share among more.
const MAX_THREADS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Device {
    Cpu,
    Gpu,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DeviceChoice {
    /// The faster of the two.
    #[default]
    Auto,
    Forced(Device),
}

/// A model that is ready for calls.
#[derive(Clone, Debug, PartialEq)]
pub struct Ready {
    /// What was asked for.
    pub model: Load,
    pub loaded: Loaded,
    pub device: Device,
    pub threads: usize,
    /// A sentence on why this device is used.
    pub reason: String,
}

impl Device {
    pub fn name(self) -> &'static str {
        match self {
            Self::Cpu => "cpu",
            Self::Gpu => "gpu",
        }
    }

    /// Threads share memory, which only an isolated page may do, and in WebKitGTK none.
    pub(super) fn threads(self) -> usize {
        let lacks = |name| property(&window(), name).is_falsy();
        if self == Self::Gpu || lacks("crossOriginIsolated") || lacks("SharedArrayBuffer") {
            return 1;
        }
        let cores = window().navigator().hardware_concurrency() as usize;
        let asked = parameter("threads").and_then(|count| count.parse().ok());
        asked.unwrap_or(cores).clamp(1, MAX_THREADS)
    }
}

/// Loads a model in place of any other.
pub async fn load(
    model: Load,
    choice: DeviceChoice,
    mut on_progress: impl FnMut(Progress),
) -> Result<Ready, Failure> {
    let mut loader = Loader {
        model,
        on_progress: &mut on_progress,
    };
    match choice {
        DeviceChoice::Forced(device) => Ok(loader.on(device, "It was chosen by hand.").await?.1),
        DeviceChoice::Auto => loader.on_faster().await,
    }
}

struct Loader<'a> {
    model: Load,
    on_progress: &'a mut dyn FnMut(Progress),
}

const GPU_WINS: &str = "WebGPU is faster than the CPU here.";
const CPU_WINS: &str = "The CPU is faster than WebGPU here.";

impl Loader<'_> {
    async fn on(&mut self, device: Device, reason: &str) -> Result<(Rc<Link>, Ready), Failure> {
        let link = restart_model(device)?;
        let loaded = link.ask(self.model.clone(), self.on_progress).await;
        let loaded = loaded.inspect_err(|failure| link.end(failure.clone()))?;
        let ready = Ready {
            model: self.model.clone(),
            loaded,
            device,
            threads: device.threads(),
            reason: reason.to_owned(),
        };
        Ok((link, ready))
    }

    async fn on_faster(&mut self) -> Result<Ready, Failure> {
        let reason = match hardware_adapter().await {
            Ok(adapter) => match self.with_adapter(&adapter).await {
                Err(failure) if failure.kind == FailureKind::Gpu => failure.message,
                outcome => return outcome,
            },
            Err(reason) => reason.to_owned(),
        };
        Ok(self.on(Device::Cpu, &reason).await?.1)
    }

    /// Times both devices the first time: in some browsers a readback costs more than a CPU token.
    async fn with_adapter(&mut self, adapter: &str) -> Result<Ready, Failure> {
        let agent = window().navigator().user_agent().unwrap_or_default();
        let Load { model, precision } = &self.model;
        let key = format!("faster-device/{model}/{precision}/{adapter}/{agent}");
        match browser::preference(&key).as_deref() {
            Some("cpu") => return Ok(self.on(Device::Cpu, CPU_WINS).await?.1),
            Some(_) => return Ok(self.on(Device::Gpu, GPU_WINS).await?.1),
            None => {}
        }
        let (link, mut ready) = self.on(Device::Gpu, GPU_WINS).await?;
        if ready.loaded.unstored.is_some() {
            // Timing the CPU would take a second download.
            ready.reason = "This browser offers a GPU.".to_owned();
            return Ok(ready);
        }
        // The first pass compiles the shaders.
        self.caption_seconds(&link).await?;
        let on_gpu = self.caption_seconds(&link).await?;
        let (link, mut ready) = self.on(Device::Cpu, CPU_WINS).await?;
        if on_gpu < self.caption_seconds(&link).await? {
            ready = self.on(Device::Gpu, GPU_WINS).await?.1;
        }
        browser::set_preference(&key, ready.device.name());
        Ok(ready)
    }

    /// Estimates the time of a whole caption of a new picture.
    async fn caption_seconds(&mut self, link: &Link) -> Result<f64, Failure> {
        (self.on_progress)(Progress::Comparing);
        let timing = link.ask(Pace, &mut |_| ()).await?;
        Ok(timing.first_token_s + DEFAULT_MAX_TOKENS as f64 / timing.tokens_per_s)
    }
}

// web-sys hides WebGPU behind a compiler flag.
#[wasm_bindgen]
extern "C" {
    type Gpu;
    #[wasm_bindgen(method, js_name = requestAdapter)]
    fn request_adapter(this: &Gpu) -> Promise;
}

/// The adapter's name, or why there is none worth using.
async fn hardware_adapter() -> Result<String, &'static str> {
    let gpu = property(&window().navigator(), "gpu");
    if gpu.is_falsy() {
        return Err("This browser has no WebGPU.");
    }
    let request = JsFuture::from(gpu.unchecked_ref::<Gpu>().request_adapter());
    let adapter = request.await.unwrap_or(JsValue::NULL);
    if adapter.is_falsy() {
        return Err("WebGPU found no graphics adapter.");
    }
    let info = property(&adapter, "info");
    let text = |name| property(&info, name).as_string().unwrap_or_default();
    let name = format!(
        "{} {} {}",
        text("vendor"),
        text("architecture"),
        text("description")
    );
    let emulators = ["swiftshader", "llvmpipe", "basic render", "warp"];
    let is_emulator = emulators
        .iter()
        .any(|each| name.to_lowercase().contains(each));
    if is_emulator || property(&info, "isFallbackAdapter").is_truthy() {
        return Err("WebGPU has only a software adapter here, which is far slower than the CPU.");
    }
    Ok(name)
}

fn property(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or(JsValue::UNDEFINED)
}
