//! One line that says what just happened, and offers what to try next.

use leptos::prelude::*;
use trace::{
    Cause, CutReason, End, EndReason, Event, Method, Outcome, RewindReason, Run, View,
    method::{BASE, BASES, TAU},
};

use super::{
    Instrument, Work,
    insight::{Lane, acted_on},
    text::{Judgement, passages},
};
use crate::{
    settings_form,
    words::{count, short},
};

#[derive(Clone, Default, PartialEq)]
struct Line {
    words: String,
    alarm: bool,
    /// A τ worth running with.
    offer: Option<f64>,
}

impl Line {
    fn plain(words: impl Into<String>) -> Self {
        Self {
            words: words.into(),
            ..Self::default()
        }
    }
}

#[component]
pub fn Narration() -> impl IntoView {
    let instrument = expect_context::<Instrument>();
    let line = Memo::new(move |_| {
        instrument
            .with_run(|run| Some(narrate(instrument, run)))
            .unwrap_or_default()
    });
    let offer = move || {
        let tau = line.read().offer?;
        let accept = move |_| {
            instrument.settings.update(|settings| {
                if settings.tau().is_none() {
                    // A method that can write under rewinding goes on doing so.
                    let base = BASES.iter().position(|&base| base == settings.method);
                    settings.set_method(Method::Reverse);
                    _ = settings.set(BASE.key, base.unwrap_or(0) as f64);
                }
            });
            instrument.preview_tau(tau);
            instrument.apply();
        };
        Some(
            view! { <button class="small" on:click=accept>{format!("Try τ = {}", short(tau))}</button> },
        )
    };
    view! {
        <div class="narration" class:alarm=move || line.read().alarm>
            <p role="status">{move || line.get().words}</p>
            {offer}
        </div>
    }
}

fn narrate(instrument: Instrument, run: &Run) -> Line {
    let view = instrument.view.read();
    let tau = instrument.threshold.get();
    let own_tau = run.settings.tau();
    let playhead = instrument.player.playhead.get().min(run.events.len());
    // Without a model, only the recorded thresholds can be offered.
    let method = if own_tau.is_some() {
        run.settings.method
    } else {
        Method::Reverse
    };
    let grid = instrument.stops(method, TAU.key);
    let grid = grid.as_deref();
    if own_tau.is_some_and(|own| own != tau) {
        let offer = Some(nearest(grid, tau)).filter(|&offer| Some(offer) != own_tau);
        return Line {
            offer,
            ..Line::plain(preview(&view, tau))
        };
    }
    let Some(end) = view.end else {
        return match instrument.work.get() {
            Some(Work::Writing) if run.events.is_empty() => Line::plain("Looking at the picture…"),
            _ => happening(&view, &run.events[..playhead], tau),
        };
    };
    let doubted = passages(&view).flat_map(|passage| &passage.phrases);
    let doubted = doubted
        .filter(|phrase| phrase.outcome.is_rejection())
        .count();
    let (verdict, offer) = match own_tau {
        _ if !run.source.can_doubt() => (
            "No phrase was checked: this model has no verifier.".to_owned(),
            None,
        ),
        None => {
            let offer = (flagged(&view, tau) > 0 && !run.settings.is_dictated())
                .then(|| nearest(grid, tau));
            let effect = match Lane::of(run) {
                Some(lane) => format!(
                    "{} {}.",
                    count(acted_on(run, &view).count(), "token"),
                    lane.legend
                ),
                None => "Nothing is taken back here.".to_owned(),
            };
            (format!("{effect} {}", preview(&view, tau)), offer)
        }
        Some(_) if doubted == 0 => {
            let words = format!("Nothing was doubted at τ = {}.", short(tau));
            (words, stricter(&view, grid, tau))
        }
        Some(_) => (
            format!("{} doubted, {}.", count(doubted, "phrase"), remedy(&view)),
            None,
        ),
    };
    Line {
        words: format!("{verdict} {}", ending(&view, end)),
        alarm: end.reason == EndReason::OutOfAttempts,
        offer,
    }
}

fn flagged(view: &View, tau: f64) -> usize {
    let phrases = view.kept.phrases.iter();
    phrases
        .filter(|phrase| Judgement::of(phrase, tau) == Judgement::Flagged)
        .count()
}

fn preview(view: &View, tau: f64) -> String {
    let (failing, all) = (
        flagged(view, tau),
        count(view.kept.phrases.len(), "kept phrase"),
    );
    format!("At τ = {}, {failing} of {all} would fail.", short(tau))
}

fn remedy(view: &View) -> String {
    let cuts = view
        .discarded
        .iter()
        .filter(|gone| gone.cause == Cause::Cut(CutReason::Doubted));
    match view.rewinds() {
        0 => format!("{} deleted", count(cuts.count(), "sentence")),
        rewinds => count(rewinds, "rewind"),
    }
}

fn ending(view: &View, end: End) -> String {
    let kept = count(view.kept.tokens.len(), "token");
    let cost = format!("{kept} kept in {}.", count(end.decoder_steps, "step"));
    match end.reason {
        EndReason::Finished | EndReason::Budget => cost,
        EndReason::OutOfAttempts => {
            format!("It ran out of attempts, so the answer ends early. {cost}")
        }
        EndReason::Stopped => format!("Stopped, so the last words may be unchecked. {cost}"),
    }
}

/// The latest rejection or rewind, until a phrase passes.
fn happening(view: &View, events: &[Event], tau: f64) -> Line {
    let latest = events
        .iter()
        .enumerate()
        .rfind(|(_, event)| !matches!(event, Event::Token(_)));
    let words = match latest {
        Some((index, Event::Check(check))) if check.outcome.is_rejection() => {
            let phrase = view
                .kept
                .phrases
                .iter()
                .find(|phrase| phrase.event == index);
            let text = phrase
                .map(|phrase| view.kept.phrase_text(phrase))
                .unwrap_or_default();
            match check.outcome {
                Outcome::Repeated => format!("“{text}” names something that was already rejected."),
                _ => format!(
                    "“{text}” is doubted: its ⟨UN⟩ of {:.2} is above τ = {}.",
                    check.un(),
                    short(tau)
                ),
            }
        }
        Some((_, Event::Rewind(rewind))) => {
            let what = match rewind.reason {
                RewindReason::Phrase => "The phrase is taken back",
                RewindReason::Sentence => {
                    "Too many failures in a row, so the whole sentence is taken back"
                }
                RewindReason::Ending => "Several failures in a row, so the sentence ends early",
                RewindReason::Loop => "The sentence was said before, so it is taken back",
                RewindReason::SecondRound => {
                    "No sentence survived, so the model is asked again, about the question's premise"
                }
            };
            format!(
                "{what}. Trying again at temperature {}.",
                short(rewind.next_temperature.into())
            )
        }
        Some((_, Event::Cut(_))) => return Line::plain("A sentence is dropped."),
        _ => {
            return Line::plain(
                "Each phrase gets its ⟨UN⟩ as it closes. Select any token to see how it was chosen.",
            );
        }
    };
    Line {
        alarm: true,
        ..Line::plain(words)
    }
}

fn nearest(grid: Option<&[f64]>, tau: f64) -> f64 {
    grid.and_then(|grid| Some(grid[settings_form::nearest(grid, tau)?]))
        .unwrap_or(tau)
}

/// The mildest τ that would doubt one of the phrases.
fn stricter(view: &View, grid: Option<&[f64]>, tau: f64) -> Option<f64> {
    let highest = view
        .kept
        .phrases
        .iter()
        .map(|phrase| f64::from(phrase.un))
        .reduce(f64::max)?;
    let fine: Vec<_> = (1..100).map(|step| f64::from(step) / 100.0).collect();
    let candidates = grid.unwrap_or(&fine).iter().copied();
    candidates
        .filter(|&each| each < highest.min(tau))
        .reduce(f64::max)
}
