//! The facts about a run that a lesson can quote by name. `docs/teaching.md` lists them.

use trace::{
    Event, Passage, Rule, Run, ShownPhrase, ShownToken, Token, View,
    method::TEMPERATURE,
    score::{Side, Status},
    sort::sort_by,
};

use crate::{
    instrument::{insight::acted_on, text::passages},
    words::{points, short, visible},
};

use crate::settings_form::short_name;

type Figure = fn(&Run, &View) -> Option<String>;

pub fn find(name: &str) -> Option<Figure> {
    Some(match name {
        "tokens" => |_, view| Some(view.kept.tokens.len().to_string()),
        "words" => |_, view| Some(view.text().split_whitespace().count().to_string()),
        "phrases" => |_, view| Some(view.kept.phrases.len().to_string()),
        "rewinds" => |_, view| Some(view.rewinds().to_string()),
        "steps" => |run, _| Some(run.decoder_steps()?.to_string()),
        "tau" => |run, _| run.settings.tau().map(short),
        "temperature" => |run, _| Some(short(run.settings.get(&TEMPERATURE))),
        "first_sentence" => |_, view| Some(quoted(view.text().split_inclusive('.').next()?)),
        "not_likeliest" => |run, view| Some(not_likeliest(run, view).to_string()),
        "surest" => |_, view| Some(quoted(&by_entropy(view).first()?.text)),
        "surest_entropy" => |_, view| Some(decimal(by_entropy(view).first()?.entropy)),
        "least_sure" => |_, view| Some(quoted(&by_entropy(view).last()?.text)),
        "least_sure_entropy" => |_, view| Some(decimal(by_entropy(view).last()?.entropy)),
        "doubted" => |_, view| first_doubted(view).map(text),
        "doubted_un" => |_, view| first_doubted(view).map(|(_, phrase)| decimal(phrase.un)),
        "replacement" => |_, view| replacement(view).map(text),
        "replacement_un" => |_, view| replacement(view).map(|(_, phrase)| decimal(phrase.un)),
        "worst" => |_, view| worst(view).map(text),
        "worst_un" => |_, view| worst(view).map(|(_, phrase)| decimal(phrase.un)),
        "worst_entropy" => |_, view| worst_entropy(view).map(decimal),
        "less_sure_than_worst" => |_, view| {
            let entropy = worst_entropy(view)?;
            Some(
                view.kept
                    .tokens
                    .iter()
                    .filter(|token| token.entropy > entropy)
                    .count()
                    .to_string(),
            )
        },
        "method" => |run, _| Some(short_name(run.settings.base()).to_owned()),
        "acted" => |run, view| Some(acted_on(run, view).count().to_string()),
        "acted_entropy" => |run, view| {
            let entropies: Vec<_> = acted_on(run, view).map(|token| token.entropy).collect();
            mean(entropies.into_iter()).map(decimal)
        },
        "entropy" => {
            |_, view| mean(view.kept.tokens.iter().map(|token| token.entropy)).map(decimal)
        }
        "early_un" => |_, view| mean_un(halves(view).0),
        "late_un" => |_, view| mean_un(halves(view).1),
        "precision" => |run, _| Some(points(run.score.as_ref()?.precision)),
        "recall" => |run, _| Some(points(run.score.as_ref()?.recall)),
        "f" => |run, _| Some(points(run.score.as_ref()?.f)),
        "invented" => |run, _| concepts(&run.score.as_ref()?.caption, Status::Invented),
        "omitted" => |run, _| concepts(&run.score.as_ref()?.reference, Status::Omitted),
        _ => return None,
    })
}

type Placed<'a> = (&'a Passage, &'a ShownPhrase);

fn phrases(view: &View) -> impl Iterator<Item = Placed<'_>> {
    passages(view).flat_map(|passage| passage.phrases.iter().map(move |phrase| (passage, phrase)))
}

fn first_doubted(view: &View) -> Option<Placed<'_>> {
    let doubted = phrases(view).filter(|(_, phrase)| phrase.outcome.is_rejection());
    doubted.min_by_key(|(_, phrase)| phrase.event)
}

/// The first kept phrase that was written after the first doubt.
fn replacement(view: &View) -> Option<Placed<'_>> {
    let (_, doubted) = first_doubted(view)?;
    let phrase = view
        .kept
        .phrases
        .iter()
        .find(|phrase| phrase.event > doubted.event)?;
    Some((&view.kept, phrase))
}

/// The phrase with the highest ⟨UN⟩.
fn worst(view: &View) -> Option<Placed<'_>> {
    phrases(view).max_by(|(_, a), (_, b)| a.un.total_cmp(&b.un))
}

/// The mean over its tokens.
fn worst_entropy(view: &View) -> Option<f32> {
    let (passage, phrase) = worst(view)?;
    mean(
        passage.tokens[phrase.tokens.clone()]
            .iter()
            .map(|token| token.entropy),
    )
}

/// The kept tokens that have letters, surest first.
fn by_entropy(view: &View) -> Vec<&ShownToken> {
    let has_letters = |token: &&ShownToken| token.text.contains(char::is_alphabetic);
    let mut tokens: Vec<_> = view.kept.tokens.iter().filter(has_letters).collect();
    sort_by(&mut tokens, |a, b| a.entropy.total_cmp(&b.entropy));
    tokens
}

/// A full stop that the budget called for is no choice of the model's.
fn not_likeliest(run: &Run, view: &View) -> usize {
    let passed_over = |shown: &&ShownToken| match &run.events[shown.event] {
        Event::Token(Token {
            detail: Some(detail),
            ..
        }) => detail.rank > 1 && detail.rule != Rule::Closing,
        _ => false,
    };
    view.kept.tokens.iter().filter(passed_over).count()
}

fn halves(view: &View) -> (&[ShownPhrase], &[ShownPhrase]) {
    view.kept.phrases.split_at(view.kept.phrases.len() / 2)
}

fn mean_un(phrases: &[ShownPhrase]) -> Option<String> {
    mean(phrases.iter().map(|phrase| phrase.un)).map(decimal)
}

fn mean(values: impl ExactSizeIterator<Item = f32>) -> Option<f32> {
    let count = values.len();
    (count > 0).then(|| values.sum::<f32>() / count as f32)
}

fn concepts(side: &Side, status: Status) -> Option<String> {
    let found = side
        .concepts
        .iter()
        .filter(|concept| concept.status == status);
    (!side.concepts.is_empty()).then(|| found.count().to_string())
}

fn text((passage, phrase): Placed) -> String {
    quoted(&passage.phrase_text(phrase))
}

fn quoted(text: &str) -> String {
    format!("“{}”", visible(text.trim()))
}

fn decimal(value: f32) -> String {
    format!("{value:.2}")
}
