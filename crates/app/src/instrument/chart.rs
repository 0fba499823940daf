//! Entropy and ⟨UN⟩ along the run, linked to the text, with τ to drag.

use leptos::{ev, html, prelude::*};
use web_sys::Element;

use super::{
    Instrument,
    insight::Lane,
    plot::{Axis, Paths, probability_at, rise},
    transcript::Pointer,
};
use crate::words::{percent, short};

/// The lanes are drawn at this size and stretched to fit.
const WIDTH: f64 = 1000.0;
const HEIGHT: f64 = 100.0;

#[component]
pub fn Chart(pointer: Pointer, lane: Memo<Option<Lane>>) -> impl IntoView {
    let instrument = expect_context::<Instrument>();
    let axis = Memo::new(move |_| {
        instrument
            .with_run(|run| Some(Axis::of(run)))
            .unwrap_or_default()
    });
    let paths = Memo::new(move |_| {
        let tau = instrument.threshold.get();
        axis.read()
            .paths(&instrument.view.read(), tau, WIDTH, HEIGHT)
    });
    let path = move |class: &'static str, data: fn(&Paths) -> &String| {
        view! { <path class=class d=move || data(&paths.read()).clone() /> }
    };
    let lanes = NodeRef::<html::Div>::new();
    let token_under = move |event: &ev::MouseEvent| {
        let bounds = lanes.get()?.get_bounding_client_rect();
        axis.read()
            .token_at((f64::from(event.client_x()) - bounds.left()) / bounds.width())
    };
    let choose = move |event| {
        let token = token_under(&event);
        if let Some(ahead) = token.filter(|&token| token >= instrument.player.playhead.get()) {
            instrument.player.seek(ahead + 1);
        }
        instrument.select(token);
    };
    let cursor = move || {
        let token = pointer.in_chart.get().or(pointer.in_text.get());
        let (left, width) = axis.read().place(token.or(instrument.selected.get())?);
        Some(
            view! { <div class="cursor" style:left=percent(left, 2) style:width=percent(width, 2)></div> },
        )
    };
    let frame = format!("0 0 {WIDTH} {HEIGHT}");
    view! {
        <div class="chart" class:three-lanes=move || lane.read().is_some()>
            <div class="lane-label">
                <b>"Entropy"</b> <span>{move || format!("0 to {} nats", axis.read().most_entropy)}</span>
            </div>
            <div class="lane-label"><b>"⟨UN⟩"</b> <span>"0 to 1, √ scale"</span></div>
            {move || lane.get().map(|lane| view! { <div class="lane-label"><b>{lane.name}</b> <span>{lane.range}</span></div> })}
            <div
                class="lanes"
                class:dense=move || axis.read().is_dense()
                node_ref=lanes
                on:mousemove=move |event| pointer.in_chart.set(token_under(&event))
                on:mouseleave=move |_| pointer.in_chart.set(None)
                on:click=choose
            >
                <svg viewBox=frame.clone() preserveAspectRatio="none" role="img" aria-label="The entropy of each token">
                    {path("bands", |paths| &paths.bands)}
                    {path("entropy", |paths| &paths.kept_entropy)}
                    {path("entropy discarded", |paths| &paths.discarded_entropy)}
                </svg>
                <div class="un-lane">
                    <svg viewBox=frame.clone() preserveAspectRatio="none" role="img" aria-label="The ⟨UN⟩ probability of each phrase">
                        {path("bands", |paths| &paths.bands)}
                        {path("stems", |paths| &paths.stems)}
                        {path("below", |paths| &paths.below)}
                        {path("above", |paths| &paths.above)}
                    </svg>
                    <Threshold />
                </div>
                <svg class="method-lane" viewBox=frame preserveAspectRatio="none" role="img" aria-label="What was done at each token">
                    {path("method", |paths| &paths.method_acted)}
                    {path("method idle", |paths| &paths.method_idle)}
                </svg>
                {cursor}
            </div>
        </div>
    }
}

#[component]
fn Threshold() -> impl IntoView {
    let instrument = expect_context::<Instrument>();
    let tau = instrument.threshold;
    let line = NodeRef::<html::Div>::new();
    let set = move |tau: f64| instrument.preview_tau((tau.clamp(0.0, 1.0) * 100.0).round() / 100.0);
    let grab = move |event: ev::PointerEvent| {
        line.get()
            .map(|line| line.set_pointer_capture(event.pointer_id()));
    };
    let drag = move |event: ev::PointerEvent| {
        let held = line
            .get()
            .filter(|line| line.has_pointer_capture(event.pointer_id()));
        if let Some(lane) = held.and_then(|line| Element::from(line).parent_element()) {
            let bounds = lane.get_bounding_client_rect();
            set(probability_at(
                (bounds.bottom() - f64::from(event.client_y())) / bounds.height(),
            ));
        }
    };
    let nudge = move |event: ev::KeyboardEvent| {
        let by = match event.key().as_str() {
            "ArrowUp" | "ArrowRight" => 0.01,
            "ArrowDown" | "ArrowLeft" => -0.01,
            "PageUp" => 0.1,
            "PageDown" => -0.1,
            "Home" => -1.0,
            "End" => 1.0,
            _ => return,
        };
        event.prevent_default();
        set(tau.get() + by);
    };
    view! {
        <div
            class="threshold"
            role="slider"
            tabindex="0"
            aria-label="Preview τ"
            aria-orientation="vertical"
            aria-valuemin="0"
            aria-valuemax="1"
            aria-valuenow=move || tau.get()
            title="Drag to see which phrases would fail"
            node_ref=line
            style:bottom=move || percent(rise(tau.get()), 2)
            on:pointerdown=grab
            on:pointermove=drag
            on:keydown=nudge
            on:click=|event| event.stop_propagation()
        >
            <span>{move || format!("τ {}", short(tau.get()))}</span>
        </div>
    }
}
