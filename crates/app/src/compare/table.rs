//! The columns' figures side by side.

use leptos::prelude::*;
use trace::{
    AdapterChoice, Method, Run, Settings, View, map::Map, method::TEMPERATURE, score::Score,
};

use super::{Comparison, LETTERS, Trial};
use crate::{
    adapter_field::plus_adapter,
    instrument::text::tags_at,
    settings_form::short_name,
    words::{points, short},
};

/// A row's name, what it means, and how to read it from a finished run.
type Row = (
    &'static str,
    &'static str,
    fn(&Trial, &View, Option<&Map>) -> Option<String>,
);

const ROWS: [Row; 9] = [
    (
        "Precision",
        "HalFscore: how little is invented",
        |trial, _, _| scored(trial, |score| score.precision),
    ),
    ("Recall", "How little is left out", |trial, _, _| {
        scored(trial, |score| score.recall)
    }),
    ("F", "Their harmonic mean", |trial, _, _| {
        scored(trial, |score| score.f)
    }),
    (
        "Mean entropy",
        "Of the kept tokens, in nats",
        |_, view, _| mean_entropy(view),
    ),
    ("Tokens", "Kept", |_, view, _| {
        Some(view.kept.tokens.len().to_string())
    }),
    (
        "⟨UN⟩ from",
        "A head, or the model's own tag",
        |trial, _, _| {
            let source = &trial.run.source;
            let name = if source.writes_tags() {
                "</UN>"
            } else {
                "head"
            };
            source.can_doubt().then(|| name.to_owned())
        },
    ),
    ("Rewinds", "", |_, view, _| Some(view.rewinds().to_string())),
    ("Steps", "Of the decoder, in all branches", |trial, _, _| {
        Some(trial.run.decoder_steps()?.to_string())
    }),
    (
        "Time",
        "From the first token to the last",
        |trial, _, map| time(trial, map),
    ),
];

/// Such as "Rewinding over VCD, τ 0.3".
pub fn name(settings: &Settings) -> String {
    let mut name = short_name(settings.method).to_owned();
    if settings.base() != settings.method {
        name += &format!(" over {}", short_name(settings.base()));
    }
    if let Some(tau) = settings.tau() {
        name += &format!(", τ\u{a0}{}", short(tau));
    }
    match settings.get(&TEMPERATURE) {
        0.0 => name,
        temperature => format!("{name}, T\u{a0}{}", short(temperature)),
    }
}

/// With its adapter.
pub fn run_name(run: &Run) -> String {
    name(&run.settings) + &plus_adapter(AdapterChoice::of(&run.source))
}

pub fn table(comparison: Comparison) -> AnyView {
    let figures = move || {
        let map = comparison.map.get().and_then(Result::ok);
        let trials: Vec<_> = comparison
            .in_use()
            .map(|column| column.finished().map(|trial| (trial.run.view(), trial)))
            .collect();
        let heading = |(trial, letter): (&Option<(View, std::sync::Arc<Trial>)>, &'static str)| {
            let name = trial.as_ref().map(|(_, trial)| run_name(&trial.run));
            view! { <th scope="col"><span class="letter">{letter}</span> " " <span class="aside">{name}</span></th> }
        };
        let row = |(label, help, read): Row| {
            let value = |trial: &Option<(View, std::sync::Arc<Trial>)>| {
                let value = trial
                    .as_ref()
                    .and_then(|(view, trial)| read(trial, view, map.as_deref()));
                view! { <td>{value.unwrap_or_else(|| "–".to_owned())}</td> }
            };
            view! {
                <tr>
                    <th scope="row">{label} " " <span class="aside note">{help}</span></th>
                    {trials.iter().map(value).collect_view()}
                </tr>
            }
        };
        let is_estimated = trials
            .iter()
            .flatten()
            .any(|(_, trial)| trial.seconds.is_none());
        view! {
            <table class="measures scores">
                <thead><tr><td></td> {trials.iter().zip(LETTERS).map(heading).collect_view()}</tr></thead>
                <tbody>{ROWS.map(row)}</tbody>
            </table>
            <p class="note">
                "One picture proves little: a single changed token steers all that follows. HalFscore is an offline \
                estimate, out of 100, and a true detail that the reference leaves out counts as invented."
                {is_estimated.then_some(" Recordings are not timed: ≈ is their length at the speeds measured for the map below.")}
            </p>
        }
    };
    let has_reference = move || {
        !comparison
            .subject
            .get()
            .is_some_and(|subject| subject.is_own())
    };
    let reference = comparison.reference;
    view! {
        <section class="card stack" aria-label="Figures">
            <h2>"On this picture"</h2>
            {figures}
            <div class="stack" hidden=has_reference>
                <label class="field">
                    <span>"Your picture has no reference. Describe it, as fully as you can"</span>
                    <textarea rows="3" bind:value=reference></textarea>
                </label>
                <div>
                    <button
                        disabled=move || reference.read().trim().is_empty() || comparison.work.is_busy()
                        on:click=move |_| comparison.rescore()
                    >
                        "Score against this"
                    </button>
                </div>
            </div>
        </section>
    }
    .into_any()
}

fn scored(trial: &Trial, figure: fn(&Score) -> f64) -> Option<String> {
    Some(points(figure(trial.run.score.as_ref()?)))
}

fn mean_entropy(view: &View) -> Option<String> {
    let tokens = &view.kept.tokens;
    let sum: f32 = tokens.iter().map(|token| token.entropy).sum();
    (!tokens.is_empty()).then(|| format!("{:.2}", sum / tokens.len() as f32))
}

fn time(trial: &Trial, map: Option<&Map>) -> Option<String> {
    if let Some(seconds) = trial.seconds {
        return Some(format!("{seconds:.1}\u{a0}s"));
    }
    // The map's cost of rewinding is its discarded tokens, which are counted here as they came.
    let writer = match trial.run.settings.base() {
        Method::Reverse | Method::Posthoc => Method::Greedy,
        base => base,
    };
    let point = map?
        .points
        .iter()
        .find(|point| point.settings.method == writer)?;
    let events = &trial.run.events;
    let tags: usize = (0..events.len()).map(|at| tags_at(events, at).len()).sum();
    let seconds = (trial.run.written() + tags) as f64 * point.cost * map?.seconds_per_token;
    Some(format!("≈\u{a0}{seconds:.1}\u{a0}s"))
}
