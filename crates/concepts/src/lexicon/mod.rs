//! What words mean: lemmas, synonyms, kinds of, opposites, and whether a thing can be seen.
//!
//! Every function but [`lemma`] takes lemmas, as phrases and graphs give them.

mod classes;
mod families;
mod hierarchy;
mod links;
mod spelling;
mod words;

use serde::{Deserialize, Serialize};

pub(crate) use classes::Class;
pub(crate) use hierarchy::{is_a, is_any};
pub use links::{Link, are_converse, relate, swaps, synonyms};
pub(crate) use spelling::{as_attribute, last_word, usual_spelling};
pub use spelling::{lemma, number, takes_an, with_article};
use words::Entry;
pub(crate) use words::{Form, Pairing, Readings};

/// The role of a word in a graph.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    Noun,
    Attribute,
    /// A verb, a preposition or both: "sit on".
    Predicate,
}

/// What an attribute tells about its object.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Colour,
    /// An exact number, in digits, or "pair of".
    Count,
    Material,
    Size,
    Shape,
    /// A visible pattern, posture or condition: "striped", "sitting", "open".
    State,
    /// A judgement that a picture cannot refute: "beautiful", "modern".
    Opinion,
    Other,
}

impl Kind {
    /// Whether a picture can show an attribute of this kind to be wrong.
    pub fn is_visible(self) -> bool {
        !matches!(self, Self::Opinion | Self::Other)
    }
}

/// Whether these words are the name of one thing, as "hot dog" is.
pub(crate) fn is_name(words: &str) -> bool {
    Entry::find(words).is_some() || families::lists(words, Part::Noun)
}

/// Whether the noun names something that a picture can show to be there or not.
pub fn is_visible(noun: &str) -> bool {
    if [Class::Picture, Class::Position, Class::Unseen, Class::Vague]
        .iter()
        .any(|class| class.has(noun))
    {
        return false;
    }
    if Class::Seen.has(noun) || families::lists(noun, Part::Noun) {
        return true;
    }
    match Entry::find(noun) {
        Some(entry) => entry.is_visible(),
        None if last_word(noun) != noun => is_visible(last_word(noun)),
        // Most unknown words are new names for things, or misspelt ones.
        None => {
            let is_abstract = ["ness", "ity", "ism", "tion", "ment"]
                .iter()
                .any(|end| noun.ends_with(end));
            !is_abstract && noun.len() > 2 && noun.bytes().all(|byte| byte.is_ascii_lowercase())
        }
    }
}

/// What sort of attribute this is.
pub fn kind(attribute: &str) -> Kind {
    if let Some(kind) = families::kind(attribute) {
        return kind;
    }
    match last_word(attribute) {
        _ if number(attribute).is_some() => Kind::Count,
        _ if Class::Opinion.has(attribute) => Kind::Opinion,
        "colored" | "coloured" => Kind::Colour,
        "shaped" => Kind::Shape,
        "sized" => Kind::Size,
        last => families::kind(last)
            .filter(|&kind| kind == Kind::Colour)
            .unwrap_or(Kind::Other),
    }
}
