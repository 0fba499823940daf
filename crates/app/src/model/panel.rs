//! The masthead's word on what runs where, and the dialog behind it.

use leptos::prelude::*;
use trace::{AdapterChoice, catalog::Manifest, protocol::Bench};
use wasm_bindgen_futures::spawn_local;

use super::{MODELS, Model, PRECISIONS, device_label};
use crate::{
    adapter_field::plus_adapter,
    engine::{self, Device, DeviceChoice, Ready},
    route::Route,
    widgets::{CopyField, Dialog},
    words::{count, megabytes, sentence},
};

#[component]
pub fn ModelButton() -> impl IntoView {
    let model = expect_context::<Model>();
    let open = RwSignal::new(false);
    let label = move || match (model.ready(), model.timing.get()) {
        (Some(ready), Some(timing)) => {
            let device = device_label(ready.device.name());
            format!("{device} · {:.0} tok/s", timing.tokens_per_s)
        }
        (Some(ready), None) => device_label(ready.device.name()).to_owned(),
        (None, _) if model.is_loading() => "Loading".to_owned(),
        (None, _) => "No model".to_owned(),
    };
    let load = move |_| {
        open.set(false);
        model.reload();
    };
    let class_link = move || Route::new("explore").with("load", 1).url();
    view! {
        <button
            class="device quiet"
            class:ready=move || model.ready().is_some()
            title="Model and device"
            on:click=move |_| open.set(true)
        >
            {label}
        </button>
        <Dialog title="Model and device" open>
            <p class="callout">{move || status(model.ready())}</p>
            <ModelFields />
            <DeviceField />
            <div class="row">
                <button class="primary" disabled=move || model.is_loading() on:click=load>
                    {move || if model.ready().is_some() { "Load again with these" } else { "Load" }}
                </button>
            </div>
            <Show when=move || model.ready().is_some()><Benchmark /></Show>
            <Stored />
            <hr />
            <CopyField label="Before a class: a link that offers the download" text=Signal::derive(class_link) />
        </Dialog>
    }
}

fn status(ready: Option<Ready>) -> String {
    let Some(ready) = ready else {
        return "No model is loaded, so the page plays recordings.".to_owned();
    };
    let source = &ready.loaded.source;
    let device = match ready.device {
        Device::Gpu => "WebGPU".to_owned(),
        Device::Cpu => format!("the CPU, on {}", count(ready.threads, "thread")),
    };
    let unstored = ready.loaded.unstored.as_ref();
    let unstored = unstored.map(|why| format!(" It could not be stored. {}", sentence(why)));
    format!(
        "{} ({}){} runs on {device}. {}{}",
        source.model,
        source.precision,
        plus_adapter(AdapterChoice::of(source)),
        sentence(&ready.reason),
        unstored.unwrap_or_default()
    )
}

fn radio(
    group: &'static str,
    label: &'static str,
    chosen: impl Fn() -> bool + Send + Sync + 'static,
    choose: impl Fn() + 'static,
) -> impl IntoView {
    view! {
        <label class="choice">
            <input type="radio" name=group prop:checked=chosen on:change=move |_| choose() />
            {label}
        </label>
    }
}

#[component]
fn ModelFields() -> impl IntoView {
    let wanted = expect_context::<Model>().wanted;
    let model = move |name: &'static str| {
        let choose = move || wanted.write().model = name.to_owned();
        radio("model", name, move || wanted.read().model == name, choose)
    };
    let precision = move |(name, label): (&'static str, &'static str)| {
        let choose = move || wanted.write().precision = name.to_owned();
        radio(
            "precision",
            label,
            move || wanted.read().precision == name,
            choose,
        )
    };
    view! {
        <fieldset>
            <legend>"Model"</legend>
            <div class="row">{MODELS.map(model)}</div>
        </fieldset>
        <fieldset>
            <legend>"Precision"</legend>
            <div class="row">{PRECISIONS.map(precision)}</div>
        </fieldset>
    }
}

#[component]
pub fn DeviceField() -> impl IntoView {
    let device = expect_context::<Model>().device;
    let option = move |label, choice| {
        radio(
            "device",
            label,
            move || device.get() == choice,
            move || device.set(choice),
        )
    };
    view! {
        <fieldset>
            <legend>"Device"</legend>
            <div class="row">
                {option("The faster one", DeviceChoice::Auto)}
                {option("WebGPU", DeviceChoice::Forced(Device::Gpu))}
                {option("CPU", DeviceChoice::Forced(Device::Cpu))}
            </div>
        </fieldset>
    }
}

#[component]
fn Benchmark() -> impl IntoView {
    let model = expect_context::<Model>();
    let (running, result) = (RwSignal::new(false), RwSignal::new(String::new()));
    let run = move |_| {
        running.set(true);
        result.set("Timing…".to_owned());
        spawn_local(async move {
            result.try_set(match model.ask(Bench, |_| ()).await {
                Ok(benchmark) => figures(&benchmark),
                Err(failure) => sentence(&failure.message),
            });
            running.try_set(false);
        });
    };
    view! {
        <hr />
        <div class="row">
            <button disabled=running on:click=run>"Benchmark"</button>
            <p class="benchmark" role="status">{result}</p>
        </div>
    }
}

fn figures(benchmark: &trace::Benchmark) -> String {
    let speed = benchmark.speed;
    let mut text = format!(
        "{}. First token on a new picture after {:.2} s, then {:.1} tokens a second.",
        benchmark.subject, speed.first_token_s, speed.tokens_per_s
    );
    if let Some(enqueue_ms) = speed.enqueue_ms {
        text += &format!(
            " A token takes {:.0} dispatches and {:.0} readback, and {enqueue_ms:.2} ms to enqueue.",
            speed.dispatches_per_token, speed.readbacks_per_token
        );
    }
    if benchmark.scaled_down {
        text = format!("{text} {}", trace::Benchmark::SCALED_DOWN);
    }
    text
}

#[component]
fn Stored() -> impl IntoView {
    let stored = RwSignal::new(Vec::new());
    spawn_local(async move { _ = stored.try_set(engine::stored().await) });
    let row = move |manifest: Manifest| {
        let part = if manifest.is_complete() {
            ""
        } else {
            ", in part"
        };
        let name = format!("{} ({}{part})", manifest.model, manifest.precision);
        let (size, label) = (megabytes(manifest.bytes()), format!("Delete {name}"));
        let delete = move |_| {
            let manifest = manifest.clone();
            spawn_local(async move {
                engine::delete(&manifest).await;
                stored.try_set(engine::stored().await);
            });
        };
        view! {
            <tr>
                <td>{name}</td>
                <td class="size">{size}</td>
                <td class="size"><button class="small" aria-label=label on:click=delete>"Delete"</button></td>
            </tr>
        }
    };
    view! {
        <div hidden=move || stored.read().is_empty()>
            <h3>"Stored in this browser"</h3>
            <table><tbody>{move || stored.get().into_iter().map(row).collect_view()}</tbody></table>
        </div>
    }
}
