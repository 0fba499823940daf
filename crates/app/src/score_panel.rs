//! A HalFscore: its three figures, and the concepts behind them.

use leptos::prelude::*;
use trace::score::{CAVEAT, Concept, Score, Status};

use crate::{
    explained::{Half, concept_class, reason},
    widgets::meter,
    words::points,
};

/// How many concepts of a list are shown before "more".
const SHORT_LIST: usize = 14;

#[component]
pub fn ScorePanel(#[prop(into)] score: Signal<Score>) -> impl IntoView {
    let figure = move |name: &'static str, help: &'static str, read: fn(&Score) -> f64| {
        let share = move || score.with(read);
        view! {
            <div>
                <dt>{name}</dt>
                <dd class="value">{move || points(share())}</dd>
                <dd class="note">{meter(share)} {help}</dd>
            </div>
        }
    };
    // A score from a link has its figures alone.
    let has_concepts = move || !score.read().reference.concepts.is_empty();
    view! {
        <dl class="figures">
            {figure("Precision", "How little is invented", |score| score.precision)}
            {figure("Recall", "How little is left out", |score| score.recall)}
            {figure("F", "Their harmonic mean", |score| score.f)}
        </dl>
        <Show when=has_concepts>
            <div class="concept-lists">
                <ConceptList score title="✓ Matched" status=Status::Matched />
                <ConceptList score title="✗ Invented" status=Status::Invented />
                <ConceptList score title="○ Omitted" status=Status::Omitted />
            </div>
        </Show>
        <p class="note">
            {CAVEAT}
            " By the published rule an absent object counts once, however much is said of it. So naming a thing without its details can lower recall."
        </p>
    }
}

#[derive(Clone, PartialEq)]
struct Chip {
    label: String,
    class: String,
    reason: String,
}

#[component]
fn ConceptList(score: Signal<Score>, title: &'static str, status: Status) -> impl IntoView {
    let chips = Memo::new(move |_| chips(&score.read(), status));
    let expanded = RwSignal::new(false);
    let items = move || {
        let shown = if expanded.get() {
            usize::MAX
        } else {
            SHORT_LIST
        };
        let item = |chip: Chip| view! { <li class=chip.class title=chip.reason>{chip.label}</li> };
        chips.get().into_iter().take(shown).map(item).collect_view()
    };
    let rest = move || chips.read().len().saturating_sub(SHORT_LIST);
    let more = move || match expanded.get() {
        true => "fewer".to_owned(),
        false => format!("{} more", rest()),
    };
    view! {
        <div>
            <h3>{title} " " <span class="note">{move || chips.read().len()}</span></h3>
            <ul aria-label=title.trim_start_matches(|c: char| !c.is_alphabetic())>
                {items}
                <li hidden=move || rest() == 0>
                    <button class="quiet small" on:click=move |_| expanded.update(|on| *on = !*on)>
                        {more}
                    </button>
                </li>
            </ul>
        </div>
    }
}

/// Partial matches are listed with the full ones.
fn chips(score: &Score, status: Status) -> Vec<Chip> {
    let (half, side) = match status {
        Status::Omitted => (Half::Reference, &score.reference),
        _ => (Half::Caption, &score.caption),
    };
    let listed = |concept: &&Concept| {
        concept.status == status || (status, concept.status) == (Status::Matched, Status::Partial)
    };
    let chip = |concept: &Concept| Chip {
        label: concept.label.clone(),
        class: concept_class(concept),
        reason: reason(score, half, concept),
    };
    side.concepts.iter().filter(listed).map(chip).collect()
}
