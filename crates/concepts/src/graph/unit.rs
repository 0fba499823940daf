//! Chunks to the units of a clause: "on the left side of" becomes one preposition, and
//! "the handle of the man's umbrella" one noun with its owners.

use super::predicate;
use crate::lexicon::{self, Class, Form};
use crate::syntax::{Chunk, Determiner, NounPhrase, Shape, Tag};
use crate::{Modifier, Span};

/// The longest chain of "of" and "'s" that is read as one unit.
const MOST_LINKS: usize = 4;

pub(super) struct Unit<'a> {
    pub span: Span,
    pub role: Role<'a>,
    pub negated: bool,
    pub hedged: bool,
}

pub(super) enum Role<'a> {
    Noun(Noun<'a>),
    Adjectives(&'a [Modifier]),
    Verb {
        word: &'a str,
        lemma: &'a str,
        form: Form,
    },
    Preposition(String),
    /// "On the side", with the whole left unsaid: holds "on side of".
    Place(String),
    Word(Tag, &'a str),
}

pub(super) struct Noun<'a> {
    pub phrase: &'a NounPhrase,
    /// Whether it becomes an object. "The image" and "a sense of calm" do not.
    pub is_object: bool,
    /// The noun before "'s".
    pub owner: Option<Box<Noun<'a>>>,
    /// The noun after "of".
    pub of: Option<Box<Noun<'a>>>,
    /// The span of that "'s" or "of".
    pub link: Span,
}

pub(super) fn units(chunks: &[Chunk]) -> Vec<Unit<'_>> {
    let mut units: Vec<Unit> = Vec::new();
    let mut index = 0;
    while let Some(chunk) = chunks.get(index) {
        if chunk.generic {
            index += 1;
            continue;
        }
        let (role, end) = match &chunk.shape {
            Shape::Noun(phrase) => {
                let (noun, end) = noun(chunks, index, phrase, MOST_LINKS);
                (Role::Noun(noun), end)
            }
            Shape::Adjectives(modifiers) => (Role::Adjectives(modifiers), index + 1),
            Shape::Verb { word, lemma, form } => (
                Role::Verb {
                    word,
                    lemma,
                    form: *form,
                },
                index + 1,
            ),
            Shape::Word(Tag::Preposition, word) => preposition(chunks, index, word),
            Shape::Word(tag, word) => (Role::Word(*tag, word), index + 1),
        };
        units.push(Unit {
            span: chunk.span.start..chunks[end - 1].span.end,
            role,
            negated: chunk.negated || is_said_to_be_absent(chunks, end),
            hedged: chunk.hedged,
        });
        index = end;
    }
    units
}

/// Whether "is not visible" starts at `index`. "Visible" and "present" leave no modifier.
fn is_said_to_be_absent(chunks: &[Chunk], index: usize) -> bool {
    let rest = [index, index + 1, index + 2].map(|at| shape(chunks, at));
    matches!(rest, [Some(Shape::Word(Tag::Be, _)), Some(Shape::Word(Tag::Not, _)), Some(Shape::Adjectives(said))] if said.is_empty())
}

fn shape(chunks: &[Chunk], index: usize) -> Option<&Shape> {
    chunks.get(index).map(|chunk| &chunk.shape)
}

fn word(chunks: &[Chunk], index: usize) -> &str {
    match shape(chunks, index) {
        Some(Shape::Word(_, word)) => word,
        _ => "",
    }
}

fn phrase(chunks: &[Chunk], index: usize) -> Option<&NounPhrase> {
    match shape(chunks, index) {
        Some(Shape::Noun(phrase)) => Some(phrase),
        _ => None,
    }
}

fn noun<'a>(
    chunks: &'a [Chunk],
    index: usize,
    head: &'a NounPhrase,
    links: usize,
) -> (Noun<'a>, usize) {
    let bare = |at: usize, phrase| Noun {
        phrase,
        is_object: is_object(chunks, at, phrase),
        owner: None,
        of: None,
        link: 0..0,
    };
    let (mut found, mut end) = (bare(index, head), index + 1);
    for _ in 0..links {
        let Some(next) = phrase(chunks, end + 1) else {
            break;
        };
        let link = chunks[end].span.clone();
        if matches!(shape(chunks, end), Some(Shape::Word(Tag::Genitive, _))) {
            found = Noun {
                owner: Some(Box::new(found)),
                link,
                ..bare(end + 1, next)
            };
            end += 2;
        } else if word(chunks, end) == "of" {
            let (whole, after) = noun(chunks, end + 1, next, links - 1);
            return (
                Noun {
                    of: Some(Box::new(whole)),
                    link,
                    ..found
                },
                after,
            );
        }
    }
    (found, end)
}

fn is_object(chunks: &[Chunk], index: usize, noun: &NounPhrase) -> bool {
    let lemma = noun.lemma.as_str();
    let before = index
        .checked_sub(1)
        .and_then(|before| shape(chunks, before));
    if noun.visible {
        return true;
    }
    if matches!(
        lemma,
        "picture" | "photo" | "photograph" | "frame" | "illustration"
    ) {
        // The picture being described, or one that hangs in it?
        let is_placed = |at| matches!(shape(chunks, at), Some(Shape::Word(Tag::Preposition, word)) if word != "of");
        let is_held = match before {
            Some(Shape::Verb { lemma, .. }) => !Class::Showing.has(lemma),
            Some(Shape::Word(Tag::Preposition | Tag::And, _)) => {
                noun.determiner != Determiner::Definite
            }
            _ => false,
        };
        let hangs =
            matches!(shape(chunks, index + 1), Some(Shape::Verb { lemma, .. }) if lemma == "hang");
        let is_this = noun.determiner == Determiner::Definite
            && before.is_some()
            && noun.modifiers.is_empty();
        return !is_this
            && (noun.plural
                || noun
                    .modifiers
                    .iter()
                    .any(|modifier| modifier.text == "framed")
                || is_held
                || hangs
                || is_placed(index + 1)
                || (lemma == "frame" && word(chunks, index + 1) == "of"));
    }
    if Class::Position.has(lemma) && !Class::Vague.has(lemma) {
        // "A striped top", "the base of the lamp".
        let is_part = matches!(
            lemma,
            "top" | "base" | "back" | "bottom" | "edge" | "tip" | "front"
        );
        let has_whole = phrase(chunks, index + 2)
            .is_some_and(|whole| word(chunks, index + 1) == "of" && whole.visible);
        return is_part
            && (has_whole || noun.whole.is_some() || noun.determiner != Determiner::Definite);
    }
    // "The area is busy" and "a modern design" are about the picture as a whole.
    let is_topic = before.is_none() && noun.determiner == Determiner::Definite;
    let is_judged = !noun.modifiers.is_empty()
        && !noun
            .modifiers
            .iter()
            .any(|modifier| modifier.kind.is_visible());
    let is_setting = (is_topic || is_judged)
        && matches!(
            lemma,
            "area" | "space" | "landscape" | "architecture" | "design"
        );
    let is_heading = before.is_none()
        && matches!(
            shape(chunks, index + 1),
            None | Some(Shape::Word(Tag::Colon, _))
        )
        && noun.determiner == Determiner::None;
    Class::Vague.has(lemma) && !is_setting && !is_heading
}

fn preposition<'a>(chunks: &'a [Chunk], index: usize, first: &str) -> (Role<'a>, usize) {
    let plain = (
        Role::Preposition(predicate::plain_preposition(first).to_owned()),
        index + 1,
    );
    let (place, side) = match shape(chunks, index + 1) {
        Some(Shape::Noun(noun)) => {
            let side = noun
                .modifiers
                .iter()
                .map(|modifier| modifier.text.as_str())
                .chain(noun.name.split(' '));
            let is_described = noun.determiner == Determiner::Indefinite
                || noun
                    .modifiers
                    .iter()
                    .any(|m| m.kind == lexicon::Kind::Colour);
            let is_of_thing =
                noun.whole.is_some() || noun.modifiers.iter().any(|m| lexicon::is_visible(&m.text));
            if is_described || is_of_thing || matches!(noun.lemma.as_str(), "area" | "tank top") {
                return plain;
            }
            (
                lexicon::last_word(&noun.lemma),
                side.into_iter()
                    .find(|word| matches!(*word, "left" | "right")),
            )
        }
        Some(Shape::Adjectives(modifiers)) => {
            (modifiers.last().map_or("", |last| last.text.as_str()), None)
        }
        _ => return plain,
    };
    if !Class::Position.has(place)
        || !matches!(
            first,
            "on" | "in"
                | "at"
                | "to"
                | "along"
                | "near"
                | "by"
                | "toward"
                | "towards"
                | "from"
                | "off"
                | "against"
                | "across"
        )
    {
        return plain;
    }
    let name = predicate::place(first, place, side);
    if word(chunks, index + 2) != "of" {
        // "Moving towards the right" does not say where it is.
        let is_heading = matches!(first, "toward" | "towards" | "from");
        return (
            Role::Place(if is_heading { String::new() } else { name }),
            index + 2,
        );
    }
    if phrase(chunks, index + 3).is_some_and(|whole| Class::Picture.has(&whole.lemma)) {
        return (Role::Place(name), index + 4);
    }
    (Role::Preposition(name), index + 3)
}
