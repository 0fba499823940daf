//! One token close up: what else the model might have said, and why it said this.

use leptos::prelude::*;
use trace::{Alternative, Detail, Event, Rule, View};

use super::{
    Instrument,
    picture::Framed,
    text::{passages, phrase_at, short, visible},
};
use crate::widgets::{icon, meter, shapes};

#[derive(Clone, PartialEq)]
struct Inspected {
    event: usize,
    id: u32,
    text: String,
    entropy: f32,
    /// The text and ⟨UN⟩ of its phrase.
    phrase: Option<(String, f32)>,
    detail: Option<Detail>,
}

#[component]
pub fn Inspector() -> impl IntoView {
    let instrument = expect_context::<Instrument>();
    let inspected = Memo::new(move |_| {
        let event = instrument.selected.get()?;
        passages(&instrument.view.read()).find_map(|passage| {
            let position = passage
                .tokens
                .iter()
                .position(|token| token.event == event)?;
            let (token, phrase) = (&passage.tokens[position], phrase_at(passage, position));
            Some(Inspected {
                event,
                id: token.id,
                text: token.text.clone(),
                entropy: token.entropy,
                phrase: phrase.map(|phrase| (passage.phrase_text(phrase), phrase.un)),
                detail: instrument.selected_detail(),
            })
        })
    });
    move || inspected.get().map(|token| card(instrument, token))
}

fn card(instrument: Instrument, token: Inspected) -> impl IntoView {
    let phrase = token
        .phrase
        .map(|(text, un)| format!(" Its phrase, “{text}”, has ⟨UN⟩ {un:.2}."));
    let (entropy, choices) = (token.entropy, token.entropy.exp());
    let detail = match token.detail {
        Some(detail) => choice(instrument, token.event, token.id, detail).into_any(),
        None => view! {
            <p class="note">"A link leaves out the alternatives and the attention. A run file has them."</p>
        }
        .into_any(),
    };
    view! {
        <section class="inspector card stack" aria-label="The selected token">
            <div class="row spread one-line">
                <h2>"Token “" {visible(token.text.trim_start_matches(' '))} "”"</h2>
                <button class="quiet small" aria-label="Close" on:click=move |_| instrument.select(None)>
                    {icon(shapes::CLOSE)}
                </button>
            </div>
            <p role="status">
                {format!("Entropy {entropy:.2} nats: as unsure as among {choices:.1} equal choices.")}
                {phrase}
            </p>
            {detail}
        </section>
    }
}

fn choice(instrument: Instrument, event: usize, id: u32, detail: Detail) -> impl IntoView {
    let row = move |alternative: Alternative| {
        let probability = f64::from(alternative.probability);
        let ends = alternative.bytes.is_empty();
        let text = if ends {
            "(end)".to_owned()
        } else {
            spelled(&alternative.text())
        };
        let state = match (alternative.id == id, alternative.barred) {
            (true, _) => "chosen",
            (_, true) => "barred",
            _ => "",
        };
        view! {
            <li>
                <button
                    class=format!("alternative {state}")
                    title="Continue from here"
                    disabled=ends
                    on:click=move |_| continue_from(instrument, event, alternative.id)
                >
                    <span class="word">{text}</span>
                    {meter(move || probability)}
                    <span class="share">{percent(alternative.probability)}</span>
                    <span class="note">{state}</span>
                </button>
            </li>
        }
    };
    view! {
        <p class="rule">{rule(&detail)}</p>
        <ol class="alternatives" aria-label="The likeliest tokens">
            {detail.alternatives.into_iter().map(row).collect_view()}
        </ol>
        <p class="note">"Choose one to continue from there. The shares are before temperature."</p>
        <Framed />
    }
}

fn rule(detail: &Detail) -> String {
    let standing = format!("number {} at {}", detail.rank, percent(detail.probability));
    match detail.rule {
        Rule::Likeliest if detail.rank == 1 => "Taken because it is the likeliest.".to_owned(),
        Rule::Likeliest => format!("Taken as the likeliest that was not barred: {standing}."),
        Rule::Drawn { temperature, draw } => format!(
            "Drawn at temperature {}. With the allowed tokens laid along 0 to 1, likeliest first, \
             the random number {draw:.3} fell on this one: {standing}.",
            short(temperature.into())
        ),
        Rule::Closing => {
            format!("Added to end the sentence early. For the model it was {standing}.")
        }
        Rule::Forced => format!("Given, not chosen. For the model it was {standing}."),
    }
}

/// A hyphen marks a token that goes on with the word before it.
fn spelled(text: &str) -> String {
    match text.trim_matches(' ') {
        "" => "(space)".to_owned(),
        word if text.starts_with(char::is_alphanumeric) => format!("-{word}"),
        word => visible(word),
    }
}

fn percent(probability: f32) -> String {
    match 100.0 * probability {
        share if share < 0.05 => "<0.1%".to_owned(),
        share => format!("{share:.1}%"),
    }
}

/// Runs again from the text as it stood before the token at `event`, with `id` in its place.
fn continue_from(instrument: Instrument, event: usize, id: u32) {
    let settings = instrument.with_run(|run| {
        let before: &[Event] = run.events.get(..event)?;
        let kept = View::of(before).kept.tokens;
        let mut settings = instrument.settings.get();
        settings.prompt.clone_from(&run.settings.prompt);
        settings.prefix = kept.iter().map(|token| token.id).chain([id]).collect();
        settings.max_tokens = settings.max_tokens.max(settings.prefix.len());
        Some(settings)
    });
    if let Some(settings) = settings {
        instrument.caption(settings);
    }
}
