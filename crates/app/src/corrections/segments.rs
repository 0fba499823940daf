//! The segments in which a correction differs from the original, and what each weighs.

use leptos::prelude::*;
use trace::{
    Speller,
    correction::{Gap, gaps},
    protocol::Tokenize,
};

use crate::{
    engine,
    latest::Latest,
    model::Model,
    words::{count, percent},
};

const TOKENS: &str = "tokens";
const WORDS: &str = "words and marks";

/// The corrected answer and the original, in pieces.
struct Split {
    /// [`TOKENS`], or [`WORDS`] while there is no tokenizer.
    unit: &'static str,
    pieces: [Vec<Vec<u8>>; 2],
    gaps: Vec<Gap>,
}

impl Split {
    fn new(unit: &'static str, mut pieces: [Vec<Vec<u8>>; 2]) -> Self {
        // In training, the token that ends an answer is compared too.
        pieces.iter_mut().for_each(|answer| answer.push(Vec::new()));
        let gaps = gaps(&pieces[0], &pieces[1]);
        Self { unit, pieces, gaps }
    }

    /// The corrected text, with what each segment replaces.
    fn text(&self, gamma: f32) -> Vec<AnyView> {
        let [chosen, rejected] = &self.pieces;
        let (mut speller, mut views, mut done) = (Speller::default(), Vec::new(), 0);
        for gap in &self.gaps {
            let same = speller.push(&chosen[done..gap.chosen.start].concat());
            let old = speller
                .clone()
                .push(&rejected[gap.rejected.clone()].concat());
            let new = speller.push(&chosen[gap.chosen.clone()].concat());
            // A segment may take in the end of both answers, which has no text.
            let end = (gap.chosen.end == chosen.len()).then_some(" (end)");
            let weight = format!("×{}", gap.weight(gamma));
            views.push(
                view! { {same} <del>{old} {end}</del> <ins>{new} {end}</ins> <b class="weight">{weight}</b> }
                    .into_any(),
            );
            done = gap.chosen.end;
        }
        views.push(speller.push(&chosen[done..].concat()).into_any());
        views
    }

    fn summary(&self, gamma: f32) -> String {
        let is_replacement = |gap: &&Gap| !gap.chosen.is_empty() && !gap.rejected.is_empty();
        let replaced: Vec<_> = self.gaps.iter().filter(is_replacement).collect();
        let changed: usize = replaced.iter().map(|gap| gap.rejected.len()).sum();
        let all = self.pieces[1].len();
        let share = |gamma: f64| {
            let weight = gamma * changed as f64;
            percent(weight / (weight + (all - changed) as f64), 0)
        };
        let mut words = format!(
            "{} replaced: {changed} of the original's {all} {}, with {} of its weight, against {} at γ = 1.",
            count(replaced.len(), "segment"),
            self.unit,
            share(gamma.into()),
            share(1.0)
        );
        if replaced.len() < self.gaps.len() {
            words += " What is only added or only removed keeps the weight 1.";
        }
        words
    }
}

/// Each word or mark with the space before it, which is near to how tokens fall.
fn words(answer: &str) -> Vec<Vec<u8>> {
    let letters: Vec<char> = format!(" {answer}").chars().collect();
    let words = letters.chunk_by(|a, b| *a == ' ' || a.is_alphanumeric() && b.is_alphanumeric());
    words
        .map(|word| String::from_iter(word).into_bytes())
        .collect()
}

/// `answers` are the corrected one and the original.
pub fn segments(answers: Memo<[String; 2]>, gamma: RwSignal<f32>) -> AnyView {
    let (model, work) = (expect_context::<Model>(), Latest::new());
    let has_model = Memo::new(move |_| model.ready().is_some());
    let split = RwSignal::new(None);
    Effect::new(move || {
        let (answers, has_model) = (answers.get(), has_model.get());
        work.start(async move {
            let by_words = answers.each_ref().map(|answer| words(answer));
            // Not through `model`: no adapter changes the tokens, so none need be loaded.
            let tokens = match has_model {
                true => engine::ask(Tokenize { answers }, |_| ()).await.ok(),
                false => None,
            };
            split.set(Some(match tokens {
                Some(tokens) => Split::new(TOKENS, tokens),
                None => Split::new(WORDS, by_words),
            }));
        });
    });
    let shown = move || {
        let split = split.read();
        let split = split.as_ref().filter(|split| !split.gaps.is_empty())?;
        let basis = match split.unit {
            TOKENS => {
                "These are the very segments that training finds. Changes fewer than three tokens apart make one."
            }
            _ => {
                "Compared by words, since no model is loaded. Training compares tokens, so its segments can differ at the edges."
            }
        };
        Some(view! {
            <p class="segments">{split.text(gamma.get())}</p>
            <p class="callout">{split.summary(gamma.get())}</p>
            <p class="note">{basis}</p>
        })
    };
    let slide = move |event| {
        _ = event_target_value(&event)
            .parse()
            .map(|it: u8| gamma.set(it.into()))
    };
    view! {
        {shown}
        <label class="gamma">
            <span class="setting"><span>"γ, the weight of a replaced segment"</span> <span aria-hidden="true">{move || gamma.get().to_string()}</span></span>
            <input type="range" min="1" max="10" prop:value=move || f64::from(gamma.get()) on:input=slide />
        </label>
    }
    .into_any()
}
