//! One setting's controls, and its text with the places where it parts from the others.

use leptos::prelude::*;
use trace::{
    Run, View,
    method::BASE,
    score::{Kind, Status},
};

use super::{Comparison, LEAST_COUNT, LETTERS, Trial};
use crate::{
    adapter_field::adapter_field,
    instrument::Instrument,
    origin::Origin,
    parting::parting,
    settings_form::method_form,
    widgets::{icon, shapes},
};

pub fn column(comparison: Comparison, index: usize) -> AnyView {
    let instrument = expect_context::<Instrument>();
    let (column, letter) = (comparison.columns[index], LETTERS[index]);
    let Comparison { gallery, model, .. } = comparison;
    let stops = Callback::new(move |key| {
        let id = comparison.subject.get()?.id();
        let is_recorded =
            model.ready().is_none() && gallery.recordings.pictures.iter().any(|it| it == id);
        Some(
            gallery
                .recordings
                .values(column.adapter.get(), column.settings.read().method, key),
        )
        .filter(|values| is_recorded && !values.is_empty())
    });
    let on_change = Callback::new(move |key| {
        if model.ready().is_some()
            || ["method", BASE.key].contains(&key)
            || stops.run(key).is_some()
        {
            comparison.change();
        }
    });
    let adapt = Callback::new(move |()| comparison.adapt(column, column.adapter.get()));
    let answer = move || {
        let Some(trial) = column.trial.get() else {
            let words = match comparison.work.is_busy() || model.is_loading() {
                true => "Waiting…",
                false => "Run to see this caption.",
            };
            return view! { <p class="waiting">{words}</p> }.into_any();
        };
        let (is_finished, origin) = (trial.run.decoder_steps().is_some(), trial.origin);
        let text = text(&trial.run, index, &comparison.trials());
        let inspect = move |_| instrument.adopt(trial.run.clone(), trial.origin);
        view! {
            <p class="caption">{text}</p>
            <div class="row spread">
                <span class="badge origin">{origin.label()}</span>
                <button class="quiet small" disabled=!is_finished on:click=inspect>
                    {if origin == Origin::Received { "Reproduce in Explore" } else { "Open in Explore" }}
                </button>
            </div>
        }
        .into_any()
    };
    let name = move || Some(super::table::run_name(&column.trial.get()?.run));
    view! {
        <section class="column card" aria-label=format!("Setting {letter}")>
            <div class="stack">
                <div class="row spread one-line">
                    <h2><span class="letter">{letter}</span> " " {name}</h2>
                    <button
                        class="quiet small remove"
                        aria-label=format!("Remove setting {letter}")
                        disabled=move || comparison.count.get() == LEAST_COUNT
                        on:click=move |_| comparison.remove(index)
                    >
                        {icon(shapes::CLOSE)}
                    </button>
                </div>
                <div class="method-form stack">{adapter_field(column.adapter, adapt)} {method_form(column.settings, stops, on_change)}</div>
            </div>
            <div class="stack outcome">
                <p class="callout note" hidden=move || !comparison.is_outdated(column)>
                    "This text is of other settings than the controls show. Run to bring it up to date."
                </p>
                {answer}
            </div>
        </section>
    }
    .into_any()
}

fn text(run: &Run, index: usize, trials: &[Option<std::sync::Arc<Trial>>]) -> Vec<AnyView> {
    let view = run.view();
    let others = trials
        .iter()
        .enumerate()
        .filter(|&(other, _)| other != index);
    let partings: Vec<_> = others
        .filter_map(|(other, trial)| {
            let other_run = &trial.as_ref()?.run;
            let position = parting(&view.kept, &other_run.view().kept);
            // A text that is still being written has not parted where it merely ends.
            let is_open = |run: &Run| {
                run.decoder_steps().is_none()
                    && position.is_none_or(|at| at == run.view().kept.tokens.len())
            };
            (!is_open(run) && !is_open(other_run)).then_some((LETTERS[other], position))
        })
        .collect();
    let mark = |position: Option<usize>| {
        let letters: Vec<_> = partings
            .iter()
            .filter(|it| it.1 == position)
            .map(|it| it.0)
            .collect();
        let sign = if position.is_some() { '≠' } else { '=' };
        (!letters.is_empty()).then(|| {
            view! { " " <span class="parts">{format!("{sign} {}", letters.join(" "))}</span> }
                .into_any()
        })
    };
    let common = partings.iter().filter_map(|it| it.1).min().unwrap_or(0);
    let unlisted = unlisted(run);
    let (mut pieces, mut byte) = (Vec::new(), 0);
    for position in 0..=view.kept.tokens.len() {
        pieces.extend(mark(Some(position)));
        pieces.extend(
            rejected(&view, position).map(|text| view! { " " <del>{text}</del> }.into_any()),
        );
        let Some(token) = view.kept.tokens.get(position) else {
            break;
        };
        let word = token.text.trim_start();
        let space = &token.text[..token.text.len() - word.len()];
        byte += token.text.len();
        let class = match unlisted
            .iter()
            .any(|bytes| bytes.start < byte && byte - word.len() < bytes.end)
        {
            true => "unlisted",
            false if position < common => "common",
            false => "",
        };
        pieces.push(
            view! { {space.to_owned()} <span class=class>{word.to_owned()}</span> }.into_any(),
        );
    }
    pieces.extend(mark(None));
    pieces
}

/// Where the caption names an object that its reference lacks, in bytes.
fn unlisted(run: &Run) -> Vec<std::ops::Range<usize>> {
    let concepts = run.score.iter().flat_map(|score| &score.caption.concepts);
    let invented = concepts.filter(|it| (it.kind, it.status) == (Kind::Object, Status::Invented));
    invented
        .flat_map(|it| &it.spans)
        .map(|span| span.bytes.clone())
        .collect()
}

/// The phrases that were rejected just before the kept token at `position`.
fn rejected(view: &View, position: usize) -> impl Iterator<Item = String> {
    let here = view
        .discarded
        .iter()
        .filter(move |gone| gone.at == position);
    here.filter_map(|gone| {
        let phrase = gone
            .passage
            .phrases
            .iter()
            .find(|it| it.outcome.is_rejection())?;
        Some(gone.passage.phrase_text(phrase))
    })
}
