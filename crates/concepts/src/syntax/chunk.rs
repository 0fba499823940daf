//! Tagged words to chunks: noun phrases, runs of adjectives and single words, with negation marked.

use super::closed::Tag;
use super::noun_phrase::{self, Determiner, Nominal, NounPhrase};
use super::stream::Stream;
use super::token::Token;
use crate::lexicon::{self, Class, Form, Part};
use crate::{Modifier, Span};

#[derive(Clone, Debug)]
pub(crate) struct Chunk {
    pub span: Span,
    pub shape: Shape,
    /// Whether "no", "not" or "without" governs it.
    pub negated: bool,
    /// Whether it is offered as a guess or a gloss: ", likely a church".
    pub hedged: bool,
    /// Whether it is part of a remark on things in general: "which is typical for benches".
    pub generic: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Shape {
    Noun(NounPhrase),
    /// Adjectives with no noun after them.
    Adjectives(Vec<Modifier>),
    Verb {
        word: String,
        lemma: String,
        form: Form,
    },
    Word(Tag, String),
}

pub(super) fn chunks(tokens: &Stream<Token>) -> Stream<Chunk> {
    let mut negation = Negation::Off;
    let mut generic = false;
    tokens.map(|index, token, output: &mut Vec<Chunk>| {
        let (shape, end) = match token.tag {
            Tag::Adverb => return index + 1,
            Tag::Verb => {
                let lemma = lexicon::lemma(&token.text, Part::Predicate);
                (
                    Shape::Verb {
                        word: token.text.clone(),
                        lemma,
                        form: token.readings.form,
                    },
                    index + 1,
                )
            }
            Tag::Number if is_answer(tokens, index) => {
                let count = Modifier::new(
                    &lexicon::lemma(&token.text, Part::Attribute),
                    token.span.clone(),
                );
                (Shape::Adjectives(vec![count]), index + 1)
            }
            tag if noun_phrase::is_nominal(tag) => {
                let (nominal, end) = noun_phrase::read(tokens, index);
                let shape = match nominal {
                    Nominal::Noun(mut phrase) => {
                        phrase.visible &= !is_viewpoint(&phrase, output.last());
                        Shape::Noun(phrase)
                    }
                    Nominal::Adjectives(modifiers) => Shape::Adjectives(modifiers),
                    Nominal::Pronoun => {
                        Shape::Word(Tag::Pronoun, tokens.items[end - 1].text.clone())
                    }
                };
                (shape, end)
            }
            tag => (Shape::Word(tag, token.text.clone()), index + 1),
        };
        negation = negation.after(&shape);
        let span = token.span.start..tokens.items[end - 1].span.end;
        generic = match (output.last().map(|chunk| &chunk.shape), &shape) {
            (Some(Shape::Word(Tag::Be, _)), _)
                if tokens.items[index..end]
                    .iter()
                    .any(|token| Class::Remark.has(&token.text)) =>
            {
                true
            }
            (_, Shape::Word(Tag::Stop | Tag::Colon, _)) | (Some(Shape::Word(Tag::Comma, _)), _) => {
                false
            }
            _ => generic,
        };
        let hedged = tokens.items[..index].last().is_some_and(|before| {
            matches!(
                before.text.as_str(),
                "likely"
                    | "possibly"
                    | "probably"
                    | "perhaps"
                    | "maybe"
                    | "presumably"
                    | "specifically"
            )
        });
        output.push(Chunk {
            span,
            shape,
            negated: negation != Negation::Off,
            hedged,
            generic,
        });
        end
    })
}

/// A number that is the whole statement: "Two." or "There are 3."
fn is_answer(tokens: &Stream<Token>, index: usize) -> bool {
    let before = tokens.items[..index].last();
    before.is_none_or(|before| before.tag == Tag::Be)
        && tokens
            .get(index + 1)
            .is_none_or(|next| next.tag == Tag::Stop)
}

/// The camera of "looking at the camera" is not in the picture.
fn is_viewpoint(phrase: &NounPhrase, before: Option<&Chunk>) -> bool {
    let faces = before.is_some_and(|chunk| match &chunk.shape {
        Shape::Verb { lemma, .. } => lemma == "face",
        Shape::Word(_, word) => matches!(
            word.as_str(),
            "at" | "to" | "toward" | "towards" | "from" | "away from" | "close to" | "for" | "into"
        ),
        _ => false,
    });
    faces && phrase.lemma == "camera" && phrase.determiner == Determiner::Definite
}

#[derive(Clone, Copy, PartialEq)]
enum Negation {
    Off,
    /// After "not" or "without", before the thing denied.
    Waiting,
    /// After the thing denied. It carries on through a list: "no cars, buses or people".
    Listing,
}

impl Negation {
    fn after(self, shape: &Shape) -> Self {
        match (self, shape) {
            (_, Shape::Word(Tag::Not, _)) => Self::Waiting,
            (_, Shape::Word(_, word)) if word == "without" => Self::Waiting,
            (_, Shape::Verb { lemma, .. }) if lemma == "lack" => Self::Waiting,
            (_, Shape::Noun(phrase)) if phrase.determiner == Determiner::No => Self::Listing,
            (_, Shape::Noun(phrase)) if matches!(phrase.lemma.as_str(), "absence" | "lack") => {
                Self::Listing
            }
            (Self::Off, _) | (_, Shape::Word(Tag::Clause | Tag::Stop | Tag::Colon, _)) => Self::Off,
            (Self::Waiting, Shape::Word(Tag::Comma | Tag::And, _)) => Self::Off,
            (Self::Waiting, Shape::Noun(_) | Shape::Adjectives(_)) => Self::Listing,
            (Self::Waiting, _) => Self::Waiting,
            (Self::Listing, Shape::Noun(phrase)) if phrase.determiner == Determiner::None => {
                Self::Listing
            }
            (Self::Listing, Shape::Word(Tag::Or, _)) => Self::Waiting,
            (Self::Listing, Shape::Word(Tag::Comma | Tag::And, _)) => Self::Listing,
            (Self::Listing, Shape::Word(_, word))
                if matches!(word.as_str(), "of" | "including") =>
            {
                Self::Waiting
            }
            (Self::Listing, _) => Self::Off,
        }
    }
}
