//! The card that shows a sweep's curve.

use leptos::prelude::*;

use super::{Curve, Knob, Spot};
use crate::{
    compare::{
        Comparison, LETTERS,
        scatter::{Dot, scatter},
        table::run_name,
    },
    words::short,
};

pub fn sweep(comparison: Comparison) -> AnyView {
    let prefers_reference = RwSignal::new(true);
    let has_scores = move || {
        comparison
            .curve
            .read()
            .as_ref()
            .is_some_and(|curve| curve.spots.iter().all(|spot| spot.by_reference.is_some()))
    };
    let by_reference = Memo::new(move |_| prefers_reference.get() && has_scores());
    let knob = move |knob: Knob| {
        let label = if knob == Knob::Tau {
            "Sweep τ"
        } else {
            "Sweep temperature"
        };
        let is_chosen = move || (comparison.knob.get() == knob).to_string();
        view! { <button class="small" aria-pressed=is_chosen on:click=move |_| comparison.turn(knob)>{label}</button> }
    };
    let judge = move |(label, reference): (&'static str, bool)| {
        view! {
            <button
                class="small"
                aria-pressed=move || (by_reference.get() == reference).to_string()
                disabled=move || reference && !has_scores()
                on:click=move |_| prefers_reference.set(reference)
            >
                {label}
            </button>
        }
    };
    let chart = move || match &*comparison.curve.read() {
        Some(curve) => chart(comparison, curve, by_reference.get()),
        None => {
            let words = if comparison.work.is_busy() {
                "Waiting…"
            } else {
                "A sweep describes the picture six more times."
            };
            view! { <p class="waiting">{words}</p> }.into_any()
        }
    };
    let origin = move || Some(comparison.curve.read().as_ref()?.origin.badge());
    let cannot_run = move || comparison.work.is_busy() || comparison.model.is_loading();
    view! {
        <section class="card stack" aria-label="The trade-off on this picture">
            <div class="row spread"><h2>"The trade-off on this picture"</h2> {origin}</div>
            {chart}
            <div class="row">
                <div class="toggle">{Knob::ALL.map(knob)}</div>
                <div class="toggle">{[("By reference", true), ("By verifier", false)].map(judge)}</div>
            </div>
            <div><button class="small" disabled=cannot_run on:click=move |_| comparison.run(true)>"Sweep on this device"</button></div>
        </section>
    }
    .into_any()
}

fn chart(comparison: Comparison, curve: &Curve, by_reference: bool) -> AnyView {
    let sign = comparison.knob.get().sign();
    let mut dots = Vec::new();
    // Neighbouring values often give the same text, and then share a dot.
    for same in curve
        .spots
        .chunk_by(|a, b| a.at(by_reference) == b.at(by_reference))
    {
        let values: Vec<_> = same.iter().map(|spot| short(spot.value)).collect();
        let label = format!("{sign} {}", values.join(", "));
        dots.extend(
            same[0]
                .at(by_reference)
                .map(|at| Dot::new(at, "on-curve", label.clone(), label)),
        );
    }
    for (column, letter) in comparison.in_use().zip(LETTERS) {
        let Some(trial) = column.finished() else {
            continue;
        };
        // The curve is of the model without an adapter, whose ⟨UN⟩ is the head's.
        let at = Spot::of(&trial.run, 0.0).at(by_reference);
        let at = at.filter(|_| by_reference || !trial.run.source.writes_tags());
        dots.extend(at.map(|at| Dot {
            radius: 7.5,
            ..Dot::new(at, "ring", letter.to_owned(), run_name(&trial.run))
        }));
    }
    let (axes, note) = match by_reference {
        true => (
            ["Says more: recall", "Invents more: 100 − precision"],
            "Lower right is better. The curve has no adapter. Each dot is one caption, so it may double back.",
        ),
        false => (
            ["Says more: phrases kept", "More doubtful: mean ⟨UN⟩, %"],
            "Lower right is better. The verifier needs no reference, but it flatters rewinding, which is steered by it.",
        ),
    };
    view! { {scatter(axes, dots)} <p class="note">{note}</p> }.into_any()
}
