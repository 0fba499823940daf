//! One token close up: what else the model might have said, and why it said this.

use leptos::prelude::*;
use trace::{Alternative, Detail, Event, Insight, Rule, View};

use super::{
    Instrument,
    picture::Framed,
    text::{passages, phrase_at},
    workings::{rival_name, workings},
};
use crate::{
    widgets::{icon, meter, shapes},
    words::{chance, percent, short, visible},
};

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
            <p class="note">"A link leaves out the alternatives, the attention and what the method did. A run file has them."</p>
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
    let settings = instrument
        .run
        .read_untracked()
        .as_ref()
        .map(|run| run.settings.clone());
    let workings = workings(&detail, &settings.unwrap_or_default());
    let contrast = match &detail.insight {
        Some(Insight::Contrast {
            rival,
            rival_logs,
            result,
            ..
        }) => Some((rival_name(rival), rival_logs, result)),
        _ => None,
    };
    let row = |(place, alternative): (usize, &Alternative)| {
        let (choice, probability) = (alternative.id, alternative.probability);
        let state = match (alternative.id == id, alternative.barred) {
            (true, _) => "chosen",
            (_, true) => "barred",
            _ => "",
        };
        let shares = match &contrast {
            Some((_, rival_logs, result)) => {
                let shares = [probability, rival_logs[place].exp(), result[place]];
                view! { {shares.map(cell)} <span class="unseen">{state}</span> }.into_any()
            }
            None => view! {
                {meter(move || probability.into())}
                <span class="share">{chance(probability)}</span>
                <span class="note">{state}</span>
            }
            .into_any(),
        };
        view! {
            <li>
                <button
                    class=format!("alternative {state}")
                    title="Continue from here"
                    disabled=alternative.bytes.is_empty()
                    on:click=move |_| continue_from(instrument, event, choice)
                >
                    <span class="word">{spelled(alternative)}</span> {shares}
                </button>
            </li>
        }
    };
    let headings = contrast.as_ref().map(|(rival, ..)| {
        view! { <p class="headings note"><span>"Model"</span> <span>{rival.clone()}</span> <span>"Result"</span></p> }
    });
    let tags = (!detail.tags.is_empty()).then(|| {
        let tags: String = detail.tags.iter().map(|tag| tag.text()).collect();
        view! { <p>"Just before it the model wrote " <code>{tags}</code> ". The shares below leave the tags out."</p> }
    });
    view! {
        <p class="rule">{rule(&detail)}</p>
        {tags}
        {workings}
        {headings}
        <ol class="alternatives" class:contrasted=contrast.is_some() aria-label="The likeliest tokens">
            {detail.alternatives.iter().enumerate().map(row).collect_view()}
        </ol>
        <p class="note">"Choose one to continue from there. The shares are before temperature."</p>
        <Framed />
    }
}

/// A share over a bar of its length.
fn cell(share: f32) -> impl IntoView {
    let text = if share == 0.0 {
        "0".to_owned()
    } else {
        chance(share)
    };
    view! { <span class="share cell" style:background-size=percent(share.into(), 0)>{text}</span> }
}

fn rule(detail: &Detail) -> String {
    let standing = format!("number {} at {}", detail.rank, chance(detail.probability));
    let is_contrast = matches!(detail.insight, Some(Insight::Contrast { .. }));
    match detail.rule {
        Rule::Likeliest if is_contrast => {
            format!("Taken as the best after the contrast. For the model it was {standing}.")
        }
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
pub fn spelled(alternative: &Alternative) -> String {
    let text = alternative.text();
    match text.trim_matches(' ') {
        _ if text.is_empty() => "(end)".to_owned(),
        "" => "(space)".to_owned(),
        word if text.starts_with(char::is_alphanumeric) => format!("-{word}"),
        word => visible(word),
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
