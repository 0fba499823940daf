//! The strip under the masthead while a model loads, or after it has failed to.

use leptos::prelude::*;
use trace::protocol::{Failure, FailureKind, Progress};

use super::{Model, State};
use crate::{
    engine::{self, Device, DeviceChoice},
    words::{megabytes, sentence},
};

#[component]
pub fn ModelProgress() -> impl IntoView {
    let model = expect_context::<Model>();
    let progress = move || match (model.state.get(), model.adapting.get()) {
        (State::Loading(progress), _) => describe("the model", progress),
        (_, Some(progress)) => {
            let (_, share) = describe("", progress);
            ("Changing the adapter".to_owned(), share)
        }
        _ => describe("the scorer", model.scorer_progress.get()),
    };
    let busy = Memo::new(move |_| {
        model.is_loading()
            || model.adapting.read().is_some()
            || model.scorer_progress.read().is_some()
    });
    let failure = Memo::new(move |_| match model.state.get() {
        State::Failed(failure) => Some(failure),
        _ => None,
    });
    view! {
        <Show when=move || busy.get()>
            <div class="loading callout">
                <label for="loading">{move || progress().0}</label>
                <progress id="loading" value=move || progress().1></progress>
                <button class="small" hidden=move || !model.is_loading() on:click=|_| engine::unload()>
                    "Cancel"
                </button>
            </div>
        </Show>
        {move || failure.get().map(|failure| failed(model, failure))}
    }
}

/// The words, and the share done if it is known.
fn describe(what: &str, progress: Option<Progress>) -> (String, Option<f64>) {
    match progress {
        Some(Progress::Weights {
            done,
            total,
            downloading,
        }) if total > 0 => {
            let verb = if downloading {
                "Downloading"
            } else {
                "Loading"
            };
            let words = format!("{verb} {what}: {} of {}", megabytes(done), megabytes(total));
            (words, Some(done as f64 / total as f64))
        }
        Some(Progress::Waiting) => (format!("Waiting for another tab to load {what}"), None),
        Some(Progress::Comparing) => ("Timing WebGPU against the CPU, once".to_owned(), None),
        _ => ("Starting the engine".to_owned(), None),
    }
}

fn failed(model: Model, failure: Failure) -> impl IntoView {
    let use_cpu = move |_| {
        model.device.set(DeviceChoice::Forced(Device::Cpu));
        model.reload();
    };
    view! {
        <div class="row spread callout bad" role="alert">
            <p>{sentence(&failure.message)}</p>
            <div class="row">
                <button class="small" hidden=failure.kind != FailureKind::Gpu on:click=use_cpu>
                    "Use the CPU"
                </button>
                <button class="small" on:click=move |_| model.reload()>"Retry"</button>
                <button class="small" on:click=move |_| model.state.set(State::Absent)>"Dismiss"</button>
            </div>
        </div>
    }
}
