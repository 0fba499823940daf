//! The page's side of the workers. They start on first use and again after a crash, so the page
//! keeps the run and a worker keeps only what can be loaded again.

mod device;
mod link;
mod stored;

use std::{cell::RefCell, rc::Rc};

pub use device::{Device, DeviceChoice, Ready, load};
use link::Link;
pub use stored::{Download, delete, needed_download, stored};
use trace::catalog::{TEXT_ENCODER, TEXT_ENCODER_PRECISION};
use trace::protocol::{Call, Failure, FailureKind, Lane, Load, Progress};

#[derive(Default)]
struct Workers {
    model: Option<Rc<Link>>,
    /// What `model` holds, and its successor must load.
    loaded: Option<(Device, Load)>,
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
        Lane::Model => model(&mut on_progress).await?,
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

/// Stops whatever the model is doing, its download included.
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

async fn model(on_progress: &mut dyn FnMut(Progress)) -> Result<Rc<Link>, Failure> {
    let (link, loaded) = WORKERS.with_borrow(|all| (all.model.clone(), all.loaded.clone()));
    match (link, loaded) {
        (Some(link), _) if link.is_alive() => Ok(link),
        (_, Some((device, load))) => {
            let link = restart_model(device)?;
            let reloaded = link.ask(load, on_progress).await;
            reloaded.inspect_err(|failure| link.end(failure.clone()))?;
            Ok(link)
        }
        _ => Err(Failure::new(FailureKind::Other, "No model is loaded.")),
    }
}

/// Ends the model's worker first, so that two models are never in memory together.
fn restart_model(device: Device) -> Result<Rc<Link>, Failure> {
    if let Some(old) = WORKERS.with_borrow_mut(|workers| workers.model.take()) {
        old.end(Failure::stopped());
    }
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
