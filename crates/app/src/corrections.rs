//! Correcting the caption on show, to make the pairs that `doubletake train ddpo` learns from.

mod collection;
mod segments;

pub use collection::Collection;
use collection::Pair;
use leptos::{html, prelude::*};
use trace::{Run, correction::Correction, sort::sort_by};

use crate::{browser, instrument::Instrument, words::count};

/// Comparing two texts takes time in the product of their lengths.
const MOST_CHARACTERS: usize = 10_000;
/// How many phrases are offered to begin with.
const SUSPECTS: usize = 4;

#[component]
pub fn Corrections(open: Signal<bool>) -> impl IntoView {
    let (instrument, collection) = (
        expect_context::<Instrument>(),
        expect_context::<Collection>(),
    );
    let (open, is_open) = (Memo::new(move |_| open.get()), RwSignal::new(false));
    let toggled = move |event| is_open.set(browser::is_opened(&event));
    let original = Memo::new(move |_| uncorrected(instrument.run.read().as_ref()?));
    let editor = move || match original.get() {
        Some(original) => untrack(|| editor(instrument, collection, original)),
        None => {
            view! { <p class="note">"There is no finished caption to correct yet."</p> }.into_any()
        }
    };
    let kept = move || match collection.pairs.read().len() {
        0 => String::new(),
        pairs => format!(" {} kept", count(pairs, "pair")),
    };
    view! {
        <section class="corrections card" aria-label="Corrections">
            <details open=open on:toggle=toggled>
                <summary><h2>"Correct it, to train on"</h2> <span class="note">{kept}</span></summary>
                <Show when=move || is_open.get()>
                    <div class="stack">{editor} {collection::list(collection, instrument.gallery)}</div>
                </Show>
            </details>
        </section>
    }
}

fn uncorrected(run: &Run) -> Option<Pair> {
    run.decoder_steps()?;
    let text = run.view().text().trim().to_owned();
    (!text.is_empty()).then(|| Pair {
        picture: run.picture.clone(),
        correction: Correction {
            question: run.settings.prompt.clone(),
            chosen: text.clone(),
            rejected: text,
        },
    })
}

fn editor(instrument: Instrument, collection: Collection, original: Pair) -> AnyView {
    let pair = RwSignal::new(collection.latest(original));
    let field = NodeRef::<html::Textarea>::new();
    let edit = move |event| {
        pair.write().correction.chosen = event_target_value(&event);
        collection.note_draft(pair.get());
    };
    let suspect = move |phrase: String| {
        let label = phrase.clone();
        let select = move |_| {
            let Some(field) = field.get() else { return };
            let (text, length) = (field.value(), |text: &str| {
                text.encode_utf16().count() as u32
            });
            _ = field.focus();
            if let Some(start) = text.find(&phrase).map(|at| length(&text[..at])) {
                _ = field.set_selection_range(start, start + length(&phrase));
            }
        };
        view! { <button class="small" on:click=select>{label}</button> }
    };
    let suspects = instrument
        .run
        .read()
        .as_ref()
        .map(suspects)
        .unwrap_or_default();
    let answers = Memo::new(move |_| {
        let Correction {
            chosen, rejected, ..
        } = pair.get().correction;
        [chosen.trim().to_owned(), rejected]
    });
    let has_suspects = !suspects.is_empty();
    let is_kept = move || collection.pairs.read().contains(&pair.read());
    let is_pair =
        move || answers.with(|[chosen, rejected]| !chosen.is_empty() && chosen != rejected);
    view! {
        <label class="field">
            <span>"Corrected caption"</span>
            <span class="note">"Change only what the picture does not support, and leave the rest as it is."</span>
            <textarea rows="7" maxlength=MOST_CHARACTERS node_ref=field on:input=edit>
                {pair.get().correction.chosen}
            </textarea>
        </label>
        <div class="row" hidden=!has_suspects>
            <span class="note">"Most doubted:"</span> {suspects.into_iter().map(suspect).collect_view()}
        </div>
        {segments::segments(answers, collection.gamma)}
        <div>
            <button disabled=move || !is_pair() || is_kept() on:click=move |_| collection.keep(pair.get())>
                {move || if is_kept() { "Kept" } else { "Keep this pair" }}
            </button>
        </div>
    }
    .into_any()
}

/// The kept phrases with the highest ⟨UN⟩.
fn suspects(run: &Run) -> Vec<String> {
    let kept = run.view().kept;
    let (mut phrases, mut suspects) = (kept.phrases.clone(), Vec::new());
    sort_by(&mut phrases, |a, b| b.un.total_cmp(&a.un));
    for text in phrases.iter().map(|phrase| kept.phrase_text(phrase)) {
        if suspects.len() < SUSPECTS && !suspects.contains(&text) {
            suspects.push(text);
        }
    }
    suspects
}
