//! The phrases of a text that may still be growing.

use serde::{Deserialize, Serialize};

use crate::lexicon::{self, Class, Kind, Part};
use crate::syntax::{self, Chunk, Shape, Tag};
use crate::{Span, sentence};

/// A noun phrase ("a large red bus"), or the adjectives of a predicate ("red" in "the bus is red").
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Phrase {
    /// From the determiner through the head noun; for a predicate, the adjectives alone.
    pub span: Span,
    /// The lemma of the head noun, with a compound kept whole. For a predicate, that of the subject.
    pub head: String,
    /// For a predicate, this lies before `span`, unless it is a short answer with the head "it".
    pub head_span: Span,
    pub modifiers: Vec<Modifier>,
    pub predicate: bool,
    /// Whether the text denies it: "no people", "the dog is not visible".
    pub negated: bool,
    /// Whether it claims something that the picture can show to be false.
    pub checkable: bool,
    /// Whether the text after it shows that it has ended. A closed phrase never changes as text is added.
    pub closed: bool,
}

/// An attribute or a count within a phrase.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Modifier {
    /// In lower case, with numbers in digits.
    pub text: String,
    pub kind: Kind,
    pub span: Span,
}

impl Modifier {
    pub(crate) fn new(text: &str, span: Span) -> Self {
        Self {
            text: text.to_owned(),
            kind: lexicon::kind(text),
            span,
        }
    }
}

/// Every phrase of `text`, in order and without overlap. The text may stop anywhere, even in a word.
pub fn phrases(text: &str) -> Vec<Phrase> {
    phrases_from(text, 0)
}

/// The phrases of the sentence that holds byte `at`, and of those after it. Spans index the whole text.
pub fn phrases_from(text: &str, at: usize) -> Vec<Phrase> {
    let mut phrases = Vec::new();
    for sentence in sentence::pieces(text, sentence::sentence_start(text, at)) {
        let chunks = syntax::parse(text, sentence);
        let mut clause = Clause::default();
        for (index, chunk) in chunks.items.iter().enumerate() {
            let phrase = clause.read(chunk, index == 0);
            phrases.extend(phrase.map(|phrase| {
                let denial = match phrase.predicate {
                    true => Some(false),
                    false => begins(&text[phrase.span.end..], &LATE_DENIAL),
                };
                Phrase {
                    negated: phrase.negated || denial == Some(true),
                    checkable: phrase.checkable && denial != Some(true),
                    closed: index < chunks.settled && denial.is_some(),
                    ..phrase
                }
            }));
        }
    }
    phrases
}

/// "The dog is not visible": one choice from each list in turn.
const LATE_DENIAL: [&[&str]; 3] = [
    &["", " in the image", " in the picture"],
    &[
        " is not",
        " are not",
        " isn't",
        " aren't",
        " cannot be",
        " can't be",
    ],
    &[
        " visible",
        " present",
        " shown",
        " seen",
        " depicted",
        " in the image",
        " in the picture",
    ],
];

/// Whether `text` begins with such a pattern. `None` if that depends on what is written next.
fn begins(text: &str, pattern: &[&[&str]]) -> Option<bool> {
    let Some((choices, later)) = pattern.split_first() else {
        return Some(true);
    };
    let mut verdict = Some(false);
    for choice in *choices {
        match text.strip_prefix(choice).map(|rest| begins(rest, later)) {
            Some(Some(true)) => return Some(true),
            Some(None) => verdict = None,
            None if choice.starts_with(text) => verdict = None,
            _ => {}
        }
    }
    verdict
}

#[derive(Clone)]
struct Subject {
    head: String,
    span: Span,
    visible: bool,
}

/// Follows the subject, so that a predicate's adjectives know what they describe.
#[derive(Default)]
struct Clause {
    subject: Option<Subject>,
    latest: Option<Subject>,
    has_verb: bool,
    /// Whether the last chunk was "is", "looks" or the like.
    linked: bool,
    /// Whether the last chunk was a preposition or a verb, whose object cannot be the subject.
    governed: bool,
}

impl Clause {
    fn read(&mut self, chunk: &Chunk, is_first: bool) -> Option<Phrase> {
        let (linked, governed) = (self.linked, self.governed);
        (self.linked, self.governed) = (false, false);
        let (subject, modifiers, predicate) = match &chunk.shape {
            Shape::Noun(noun) => {
                let visible = noun.visible;
                let subject = Subject {
                    head: noun.lemma.clone(),
                    span: noun.head_span.clone(),
                    visible,
                };
                self.mention(subject.clone(), governed || linked);
                (subject, &noun.modifiers, false)
            }
            Shape::Adjectives(modifiers) if linked || is_first => {
                // The short answer "Black." is about whatever was asked.
                let unnamed = || Subject {
                    head: "it".to_owned(),
                    span: chunk.span.clone(),
                    visible: true,
                };
                (
                    self.subject.clone().unwrap_or_else(unnamed),
                    modifiers,
                    true,
                )
            }
            Shape::Adjectives(_) => return None,
            Shape::Verb { lemma, form, .. } => {
                self.has_verb |= form.is_tensed();
                (self.linked, self.governed) = (
                    Class::Linking.has(lemma) || matches!(lemma.as_str(), "paint" | "make"),
                    true,
                );
                return None;
            }
            Shape::Word(tag, word) => {
                match tag {
                    Tag::Be => (self.linked, self.has_verb) = (true, true),
                    Tag::Colon | Tag::Not => self.linked = linked || *tag == Tag::Colon,
                    Tag::Preposition => {
                        // "The color of the bus is red" is about the bus.
                        let is_aspect = |subject: &Subject| {
                            Class::Trait.has(&subject.head) || Class::Position.has(&subject.head)
                        };
                        let passes_on = word == "of"
                            && !self.has_verb
                            && self.subject.take_if(|subject| is_aspect(subject)).is_some();
                        self.governed = !passes_on;
                        // "Is made of metal", "is painted in red".
                        self.linked = linked && governed && matches!(word.as_str(), "of" | "in");
                    }
                    Tag::Relative => self.subject = self.latest.clone(),
                    Tag::Genitive if !self.has_verb => self.subject = None,
                    Tag::Pronoun => {
                        let subject = Subject {
                            head: word.clone(),
                            span: chunk.span.clone(),
                            visible: true,
                        };
                        self.mention(subject, governed || linked);
                    }
                    _ => {}
                }
                return None;
            }
        };
        // "The surface" claims nothing, but "a wooden surface" and "the color is red" do.
        let is_loose = Class::Vague.has(&subject.head)
            || Class::Trait.has(&subject.head)
            || matches!(
                subject.head.as_str(),
                "background" | "day" | "weather" | "position" | "pose"
            );
        let has = |test: fn(Kind) -> bool| modifiers.iter().any(|modifier| test(modifier.kind));
        let checkable = if subject.visible {
            !predicate || has(Kind::is_visible)
        } else {
            // "A motorcycle rally" claims a motorcycle, but "the camera angle" no camera.
            let is_thing = |word: &str| {
                word != "camera"
                    && lexicon::is_visible(word)
                    && !lexicon::swaps(word, Part::Noun).is_empty()
            };
            (is_loose && has(|kind| matches!(kind, Kind::Colour | Kind::Material | Kind::State)))
                || (!predicate && modifiers.iter().any(|modifier| is_thing(&modifier.text)))
        };
        Some(Phrase {
            span: chunk.span.clone(),
            head: subject.head,
            head_span: subject.span,
            modifiers: modifiers.clone(),
            predicate,
            negated: chunk.negated,
            checkable: checkable && !chunk.negated && !chunk.generic,
            closed: false,
        })
    }

    fn mention(&mut self, thing: Subject, governed: bool) {
        if !governed && (self.subject.is_none() || self.has_verb) {
            (self.subject, self.has_verb) = (Some(thing.clone()), false);
        }
        self.latest = Some(thing);
    }
}
