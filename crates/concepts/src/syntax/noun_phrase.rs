//! Reads a noun phrase, from its determiner through its head, or a run of adjectives.

use super::closed::Tag;
use super::stream::Stream;
use super::tag::is_compound;
use super::token::Token;
use crate::lexicon::{self, Class, Kind, Pairing, Part};
use crate::{Modifier, Span};

/// No real phrase is longer. The limit keeps the work on a word list linear.
const MOST_WORDS: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Determiner {
    None,
    Indefinite,
    Definite,
    /// "Another", "the other", "a second".
    Another,
    No,
    /// "His", "its", "their".
    Owner(String, Span),
}

#[derive(Clone, Debug)]
pub(crate) struct NounPhrase {
    pub determiner: Determiner,
    pub modifiers: Vec<Modifier>,
    /// The head as written, in lower case: "teddy bears".
    pub name: String,
    pub lemma: String,
    pub head_span: Span,
    pub plural: bool,
    /// Whether the head names something that can be seen.
    pub visible: bool,
    /// The whole that the head is part of: the giraffe of "a giraffe neck".
    pub whole: Option<Box<NounPhrase>>,
}

pub(super) enum Nominal {
    Noun(NounPhrase),
    Adjectives(Vec<Modifier>),
    /// A determiner or number that stands for a thing: "this", "one", "the other".
    Pronoun,
}

/// Reads from `start`, and returns what it found with the index after it.
pub(super) fn read(tokens: &Stream<Token>, start: usize) -> (Nominal, usize) {
    let (mut nominal, mut end) = read_simple(tokens, start);
    // "A group of people" and "one of the men" are about the noun after "of".
    for _ in 0..2 {
        let quantifies = match &nominal {
            Nominal::Noun(phrase) => Class::Collective.has(&phrase.lemma),
            Nominal::Adjectives(_) => false,
            Nominal::Pronoun => true,
        };
        let starts_phrase = |token: &Token| is_nominal(token.tag) || token.text == "very";
        if !(quantifies
            && tokens.get(end).is_some_and(|token| token.text == "of")
            && tokens.get(end + 1).is_some_and(starts_phrase))
        {
            break;
        }
        let (Nominal::Noun(mut inner), inner_end) = read_simple(tokens, end + 1) else {
            break;
        };
        if let Nominal::Noun(outer) = nominal {
            let is_singular_whole = inner.determiner != Determiner::None && !inner.plural;
            if is_singular_whole && !matches!(outer.lemma.as_str(), "piece" | "slice") {
                // "The body of the plane" is a part, not an amount.
                return (Nominal::Noun(outer), end);
            }
            inner = quantify(outer, inner);
        }
        (nominal, end) = (Nominal::Noun(inner), inner_end);
    }
    (nominal, end)
}

pub(super) fn is_nominal(tag: Tag) -> bool {
    matches!(
        tag,
        Tag::Determiner | Tag::Owner | Tag::Number | Tag::Adjective | Tag::Noun
    )
}

fn quantify(outer: NounPhrase, mut inner: NounPhrase) -> NounPhrase {
    let text = match outer.lemma.as_str() {
        "pair" if Class::Plural.has(&inner.name) => Some("pair of"),
        "pair" => Some("2"),
        "group" | "herd" | "flock" | "crowd" => Some("group of"),
        "piece" | "slice" | "patch" | "pile" | "stack" => Some(outer.name.as_str()),
        _ => None,
    };
    let amount = text.map(|text| Modifier::new(text, outer.head_span.clone()));
    // In "two rows of chairs" and "a large group of people", the count and size are not the noun's.
    let describes_both = |modifier: &Modifier| {
        !matches!(modifier.kind, Kind::Count | Kind::Size)
            || matches!(outer.lemma.as_str(), "piece" | "slice")
    };
    let kept = outer
        .modifiers
        .iter()
        .filter(|modifier| describes_both(modifier))
        .cloned();
    inner.modifiers = kept.chain(amount).chain(inner.modifiers).collect();
    if inner.determiner == Determiner::None {
        inner.determiner = outer.determiner;
    }
    inner
}

fn read_simple(tokens: &Stream<Token>, start: usize) -> (Nominal, usize) {
    let tag_at = |index: usize| tokens.get(index).map_or(Tag::Stop, |token| token.tag);
    let mut determiner = Determiner::None;
    let mut end = start;
    while end < start + 3 && matches!(tag_at(end), Tag::Determiner | Tag::Owner) {
        determiner = match tokens.items[end].text.as_str() {
            owner if tag_at(end) == Tag::Owner => {
                Determiner::Owner(owner.to_owned(), tokens.items[end].span.clone())
            }
            "the" | "this" | "that" | "these" | "those" | "both" | "each" => Determiner::Definite,
            "another" => Determiner::Another,
            "no" | "neither" => Determiner::No,
            _ if determiner == Determiner::None => Determiner::Indefinite,
            _ => determiner,
        };
        end += 1;
    }
    let first_word = end;
    let mut last = None;
    while end < start + MOST_WORDS {
        let (tag, after_noun) = (tag_at(end), last == Some(Tag::Noun));
        // Whether adjectives from this index on lead to a noun, in a word or two.
        let modifies = |from: usize| {
            let next = (from..from + 3)
                .map(tag_at)
                .find(|tag| !matches!(tag, Tag::Adjective | Tag::Adverb));
            next == Some(Tag::Noun)
        };
        let continues = match tag {
            Tag::Noun => !(after_noun && ends_phrase(&tokens.items[end - 1], &tokens.items[end])),
            Tag::Adjective => {
                !after_noun || (!tokens.items[end - 1].readings.plural && modifies(end))
            }
            Tag::Number => {
                last.is_none_or(|last| last == Tag::Adjective)
                    && (last.is_none() || modifies(end + 1))
            }
            Tag::Adverb => {
                !after_noun && matches!(tag_at(end + 1), Tag::Adjective | Tag::Adverb | Tag::Number)
            }
            Tag::Quote => !after_noun && end > start && modifies(end + 1),
            Tag::Comma | Tag::And | Tag::Or => {
                let next = || {
                    if matches!(tag_at(end + 1), Tag::And | Tag::Or | Tag::Adverb) {
                        end + 2
                    } else {
                        end + 1
                    }
                };
                let is_attributive = first_word > start || !follows_link(tokens, start);
                matches!(last, Some(Tag::Adjective | Tag::Comma))
                    && match tag_at(next()) {
                        Tag::Adjective => true,
                        Tag::Noun if tag == Tag::Comma && first_word > start => true,
                        Tag::Noun => is_attributive && tag_at(next() + 1) == Tag::Noun,
                        _ => false,
                    }
            }
            _ => false,
        };
        if !continues {
            break;
        }
        last = Some(tag);
        end += 1;
    }
    let words = &tokens.items[first_word..end];
    if determiner != Determiner::No
        && words
            .iter()
            .any(|word| matches!(word.text.as_str(), "other" | "second" | "third"))
    {
        determiner = Determiner::Another;
    }
    let nominal = match last {
        Some(Tag::Noun) => Nominal::Noun(noun_phrase(determiner, words)),
        Some(Tag::Adjective) if determiner != Determiner::Another => {
            Nominal::Adjectives(modifiers(words))
        }
        _ => Nominal::Pronoun,
    };
    (nominal, end.max(start + 1))
}

fn follows_link(tokens: &Stream<Token>, start: usize) -> bool {
    start > 0 && tokens.items[start - 1].tag == Tag::Be
}

/// A plural seldom modifies a noun, so "people" and "cars" side by side are two phrases.
fn ends_phrase(previous: &Token, next: &Token) -> bool {
    previous.readings.plural
        && next.readings.plural
        && !is_compound(&previous.text, &next.text)
        && previous.text != "sports"
}

fn joined(words: &[Token]) -> String {
    words
        .iter()
        .map(|word| word.text.as_str())
        .collect::<Vec<_>>()
        .join(" ")
}

fn span_of(words: &[Token]) -> Span {
    words[0].span.start..words[words.len() - 1].span.end
}

fn noun_phrase(determiner: Determiner, mut words: &[Token]) -> NounPhrase {
    let lemma_of = |words: &[Token]| lexicon::lemma(&joined(words), Part::Noun);
    let is_thing = |word: &Token| {
        word.tag == Tag::Noun && lexicon::is_visible(&lemma_of(std::slice::from_ref(word)))
    };
    if let [.., thing, last] = words
        && Class::Ambient.has(&last.text)
        && is_thing(thing)
        && lexicon::kind(&thing.text) == Kind::Other
    {
        words = &words[..words.len() - 1];
    }
    let is_known = |length: &usize| {
        words
            .len()
            .checked_sub(*length)
            .map(|from| &words[from..])
            .is_some_and(|name| {
                let spelling = joined(name);
                name.iter().all(is_content)
                    && (lexicon::is_name(&lemma_of(name))
                        || lexicon::usual_spelling(&spelling) != spelling)
            })
    };
    let known = [3, 2].into_iter().find(is_known);
    let pairing = match words {
        [.., first, last] if known.is_none() && first.tag == Tag::Noun => {
            match Pairing::of(&first.text, &lemma_of(std::slice::from_ref(last))) {
                Pairing::Owner if is_thing(first) && lexicon::kind(&first.text) == Kind::Other => {
                    Pairing::Owner
                }
                Pairing::Name if is_thing(last) && lexicon::kind(&first.text) == Kind::Other => {
                    Pairing::Name
                }
                _ => Pairing::Attribute,
            }
        }
        _ => Pairing::Attribute,
    };
    let length = known.unwrap_or(if pairing == Pairing::Name { 2 } else { 1 });
    let (before, head) = words.split_at(words.len() - length);
    let whole = (pairing == Pairing::Owner)
        .then(|| noun_phrase(Determiner::None, &before[before.len() - 1..]));
    let name = lexicon::usual_spelling(&joined(head)).to_owned();
    let lemma = lexicon::lemma(&name, Part::Noun);
    // "A red top" and "a wooden frame" are things, unlike "the top" and "the frame".
    let is_named_part = matches!(lemma.as_str(), "top" | "frame")
        && determiner != Determiner::Definite
        && !before.is_empty();
    NounPhrase {
        determiner,
        modifiers: modifiers(&before[..before.len() - usize::from(whole.is_some())]),
        visible: is_named_part || lexicon::is_visible(&lemma),
        lemma,
        name,
        head_span: span_of(head),
        plural: head[length - 1].readings.plural,
        whole: whole.map(Box::new),
    }
}

fn is_content(word: &Token) -> bool {
    matches!(word.tag, Tag::Noun | Tag::Adjective)
}

fn modifiers(mut words: &[Token]) -> Vec<Modifier> {
    let mut found = Vec::new();
    while let [first, rest @ ..] = words {
        let length = 1 + usize::from(
            rest.first()
                .is_some_and(|second| is_one_modifier(first, second)),
        );
        let (modifier, rest) = words.split_at(length);
        words = rest;
        let text = joined(modifier);
        match first.tag {
            Tag::Noun | Tag::Adjective | Tag::Number if !Class::Empty.has(&text) => {
                let text = lexicon::as_attribute(&text);
                found.push(Modifier::new(
                    &lexicon::lemma(text, Part::Attribute),
                    span_of(modifier),
                ));
            }
            Tag::Quote => found.push(Modifier {
                text,
                kind: Kind::Other,
                span: first.span.clone(),
            }),
            _ => {}
        }
    }
    found
}

/// "Light blue", "snow covered", "stainless steel".
fn is_one_modifier(first: &Token, second: &Token) -> bool {
    let is_shade = first.text.ends_with("ish")
        || matches!(
            first.text.as_str(),
            "light" | "dark" | "bright" | "pale" | "deep" | "navy" | "neon" | "lime" | "golden"
        );
    let is_set = matches!(
        (first.text.as_str(), second.text.as_str()),
        ("stainless", "steel")
            | ("wrought", "iron")
            | ("polka", "dot")
            | ("chain", "link")
            | ("double", "decker")
            | ("rear", "view")
    );
    is_content(first)
        && is_content(second)
        && (is_set
            || (is_shade && lexicon::kind(&second.text) == Kind::Colour)
            || (Class::Suffix.has(&second.text)
                && (first.tag == Tag::Noun
                    || !matches!(second.text.as_str(), "framed" | "patterned" | "covered")
                    || first.readings.noun > first.readings.adjective))
            || (second.tag == Tag::Noun && is_compound(&first.text, &second.text)))
}
