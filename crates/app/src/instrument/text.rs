//! A view laid out as a flat list of pieces, for the page and the exported figure alike.

use trace::{
    Cause, CutReason, Discarded, Event, Outcome, Passage, RewindReason, ShownPhrase, Token, View,
    adapter::Tag,
};

use super::insight::Bar;
use crate::words::{short, visible};

/// The entropies, in nats, at which a token's shade deepens.
pub const HEAT_STEPS: [f32; 5] = [0.5, 1.0, 2.0, 3.0, 4.0];

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Piece {
    pub kind: Kind,
    /// The index of the event behind it.
    pub event: usize,
    pub text: String,
    /// Whether a space comes first. It is kept apart so that it is not shaded.
    pub spaced: bool,
    /// What the model wrote just before this token.
    pub tags: Vec<Tag>,
    /// Of the phrase that it belongs to.
    pub judgement: Option<Judgement>,
    /// The index of the event that removed it.
    pub removed: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// `heat` counts the [`HEAT_STEPS`] reached. `opens` marks a phrase's first token, and
    /// `acted` one at which the method departed from plain decoding.
    Token {
        heat: usize,
        opens: bool,
        acted: bool,
    },
    /// A phrase's ⟨UN⟩, after its last token.
    Mark,
    /// Why the text before it was removed.
    Note,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Judgement {
    Passed,
    /// Above the τ on show, but the run did not act on it.
    Flagged,
    Rejected,
}

impl Judgement {
    pub fn of(phrase: &ShownPhrase, tau: f64) -> Self {
        if phrase.outcome.is_rejection() {
            Self::Rejected
        } else if f64::from(phrase.un) > tau {
            Self::Flagged
        } else {
            Self::Passed
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::Flagged => "flagged",
            Self::Rejected => "rejected",
        }
    }

    fn sign(self) -> char {
        match self {
            Self::Passed => '✓',
            Self::Flagged => '?',
            Self::Rejected => '✗',
        }
    }
}

/// The kept text, with each discarded attempt where it branched.
pub fn pieces(events: &[Event], view: &View, tau: f64) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut discarded = view.discarded.iter().peekable();
    for position in 0..=view.kept.tokens.len() {
        while let Some(gone) = discarded.next_if(|gone| gone.at <= position) {
            for position in 0..gone.passage.tokens.len() {
                push_token(
                    &mut pieces,
                    events,
                    &gone.passage,
                    position,
                    tau,
                    Some(gone.event),
                );
            }
            pieces.extend(note(gone));
        }
        push_token(&mut pieces, events, &view.kept, position, tau, None);
    }
    pieces
}

fn push_token(
    pieces: &mut Vec<Piece>,
    events: &[Event],
    passage: &Passage,
    position: usize,
    tau: f64,
    removed: Option<usize>,
) {
    let Some(token) = passage.tokens.get(position) else {
        return;
    };
    let phrase = phrase_at(passage, position);
    let judgement = phrase.map(|phrase| Judgement::of(phrase, tau));
    let after_note = pieces.last().is_some_and(|last| last.kind == Kind::Note);
    pieces.push(Piece {
        kind: Kind::Token {
            heat: HEAT_STEPS.partition_point(|&step| step <= token.entropy),
            opens: phrase.is_some_and(|phrase| phrase.tokens.start == position),
            acted: Bar::at(events, token.event).is_some_and(|bar| bar.acted),
        },
        event: token.event,
        text: visible(token.text.trim_start_matches(' ')),
        spaced: token.text.starts_with(' ') || after_note,
        tags: tags_at(events, token.event).to_vec(),
        judgement,
        removed,
    });
    let closed = phrase.filter(|phrase| phrase.tokens.end == position + 1);
    if let Some((phrase, judgement)) = closed.zip(judgement) {
        let value = format!("{:.2}", phrase.un);
        let again = if phrase.outcome == Outcome::Repeated {
            " again"
        } else {
            ""
        };
        pieces.push(Piece {
            kind: Kind::Mark,
            event: phrase.event,
            text: format!(
                "{}{}{again}",
                judgement.sign(),
                value.trim_start_matches('0')
            ),
            spaced: false,
            tags: Vec::new(),
            judgement: Some(judgement),
            removed,
        });
    }
}

fn note(gone: &Discarded) -> Option<Piece> {
    let text = match gone.cause {
        _ if gone.passage.tokens.is_empty() => return None,
        Cause::Rewind(rewind) => {
            let what = match rewind.reason {
                RewindReason::Phrase => "",
                RewindReason::Sentence => "whole sentence, ",
                RewindReason::Ending => "ended early, ",
                RewindReason::Loop => "said before, ",
                RewindReason::SecondRound => "asked again, ",
            };
            let (attempt, temperature) = (rewind.attempt, short(rewind.temperature.into()));
            format!("↶ {what}attempt {attempt}, T {temperature}")
        }
        Cause::Cut(CutReason::Doubted) => "deleted".to_owned(),
        Cause::Cut(CutReason::Unfinished) => "unfinished".to_owned(),
    };
    Some(Piece {
        kind: Kind::Note,
        event: gone.event,
        text,
        spaced: true,
        tags: Vec::new(),
        judgement: (gone.cause != Cause::Cut(CutReason::Unfinished)).then_some(Judgement::Rejected),
        removed: Some(gone.event),
    })
}

pub fn tags_at(events: &[Event], event: usize) -> &[Tag] {
    match events.get(event) {
        Some(Event::Token(Token {
            detail: Some(detail),
            ..
        })) => &detail.tags,
        _ => &[],
    }
}

/// The phrase that holds the token at `position`.
pub fn phrase_at(passage: &Passage, position: usize) -> Option<&ShownPhrase> {
    let phrases = &passage.phrases;
    let next = phrases.partition_point(|phrase| phrase.tokens.end <= position);
    phrases
        .get(next)
        .filter(|phrase| phrase.tokens.contains(&position))
}

/// The kept passage, then the discarded ones.
pub fn passages(view: &View) -> impl Iterator<Item = &Passage> {
    std::iter::once(&view.kept).chain(view.discarded.iter().map(|gone| &gone.passage))
}
