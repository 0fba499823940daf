//! The page's side of the workers. The page keeps the run, and a worker only what can be loaded
//! again, so a crash loses nothing.

mod device;
mod link;
mod stored;

use std::{cell::RefCell, rc::Rc};

pub use device::{Device, DeviceChoice, Ready, load};
use link::Link;
pub use stored::{Download, delete, needed_download, stored};
use trace::catalog::{TEXT_ENCODER, TEXT_ENCODER_PRECISION};
use trace::protocol::{Call, Failure, FailureKind, Lane, Progress};

#[derive(Default)]
struct Workers {
    model: Option<Rc<Link>>,
    scorer: Option<Rc<Link>>,
}

thread_local! {
    static WORKERS: RefCell<Workers> = RefCell::default();
}

/// Makes a call and waits for its answer. Dropping the future stops the call.
pub async fn ask<C: Call>(
    call: C,
    mut on_progress: impl FnMut(Progress),
) -> Result<C::Answer, Failure> {
    let link = match C::LANE {
        Lane::Model => model()?,
        Lane::Scorer => scorer()?,
        Lane::Once => Link::start(Device::Cpu, 1)?,
    };
    let mut has_downloaded = false;
    let mut report = |progress| {
        has_downloaded |= matches!(
            progress,
            Progress::Weights {
                downloading: true,
                ..
            }
        );
        on_progress(progress);
    };
    let answer = link.ask(call, &mut report).await;
    if C::LANE == Lane::Scorer && has_downloaded {
        retire_scorer().await;
    }
    answer
}

/// A download leaves 100 MB behind in a worker. One that starts from storage does without.
async fn retire_scorer() {
    if needed_download(TEXT_ENCODER.name, TEXT_ENCODER_PRECISION)
        .await
        .is_none()
    {
        WORKERS.with_borrow_mut(|workers| workers.scorer = None);
    }
}

/// Stops whatever the loaded model is doing.
pub fn stop() {
    if let Some(link) = WORKERS.with_borrow(|workers| workers.model.clone()) {
        link.stop_all();
    }
}

/// Ends the scorer's worker, which cannot hear a stop while it computes. The next call starts another.
pub fn stop_scorer() {
    if let Some(link) = WORKERS.with_borrow_mut(|workers| workers.scorer.take()) {
        link.end(Failure::stopped());
    }
}

/// Ends the model's worker, whatever it is waiting for.
pub fn unload() {
    if let Some(link) = WORKERS.with_borrow_mut(|workers| workers.model.take()) {
        link.end(Failure::stopped());
    }
}

fn model() -> Result<Rc<Link>, Failure> {
    let link = WORKERS.with_borrow(|workers| workers.model.clone());
    link.ok_or_else(|| Failure::new(FailureKind::Other, "No model is loaded."))
}

/// Ends the model's worker first, so that two models are never in memory together.
fn restart_model(device: Device) -> Result<Rc<Link>, Failure> {
    unload();
    let link = Link::start(device, device.threads())?;
    WORKERS.with_borrow_mut(|workers| workers.model = Some(link.clone()));
    Ok(link)
}

fn scorer() -> Result<Rc<Link>, Failure> {
    WORKERS.with_borrow_mut(|workers| match &workers.scorer {
        Some(link) if link.is_alive() => Ok(link.clone()),
        _ => Ok(workers.scorer.insert(Link::start(Device::Cpu, 1)?).clone()),
    })
}

/// A parameter of the page's address, such as `?hub=` or `?threads=`.
pub fn parameter(name: &str) -> Option<String> {
    let search = leptos::prelude::window().location().search().ok()?;
    web_sys::UrlSearchParams::new_with_str(&search)
        .ok()?
        .get(name)
}

fn hub() -> String {
    parameter("hub").unwrap_or_else(|| trace::catalog::HUB.to_owned())
}
