//! What words mean: lemmas, synonyms, kinds of, opposites, and whether a thing can be seen.
//!
//! Every function but [`lemma`] takes lemmas, as phrases and graphs give them.

mod classes;
mod families;
mod hierarchy;
mod words;

use serde::{Deserialize, Serialize};

pub(crate) use classes::Class;
pub(crate) use hierarchy::is_a;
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

/// How a first word stands to a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Link {
    Same,
    Synonym,
    /// The first is a kind of the second, this many steps down: "poodle" and "dog".
    Narrower(u8),
    /// The second is a kind of the first.
    Broader(u8),
    /// Alternatives that exclude each other: red and blue, 2 and 3, cat and dog, on and under.
    Opposite,
    Unrelated,
}

/// The dictionary form, in lower case: "Teddy Bears" gives "teddy bear", "sitting on" gives "sit on",
/// and the attribute "two" gives "2".
pub fn lemma(word: &str, part: Part) -> String {
    let word = word.trim().to_lowercase();
    match part {
        Part::Attribute => number(&word).map_or(word, |value| value.to_string()),
        Part::Noun => {
            let (modifiers, head) = word.split_at(word.rfind([' ', '-']).map_or(0, |at| at + 1));
            let plain = match words::singular(head) {
                _ if word == "people" => "person",
                _ if head == "glasses" && modifiers.starts_with("wine") => "glass",
                Some(entry) => entry.word,
                None if Entry::find(head).is_none()
                    && !Class::Plural.has(head)
                    && Readings::of(head).plural =>
                {
                    head.strip_suffix('s').unwrap_or(head)
                }
                None => head,
            };
            format!("{modifiers}{plain}")
        }
        Part::Predicate => {
            let (verb, rest) = word.split_at(word.find(' ').unwrap_or(word.len()));
            let plain = words::infinitive(verb).map_or(verb, |(entry, _)| entry.word);
            format!("{plain}{rest}")
        }
    }
}

/// Whether these words are the name of one thing, as "hot dog" is.
pub(crate) fn is_name(words: &str) -> bool {
    Entry::find(words).is_some() || families::lists(words, Part::Noun)
}

/// One spelling for a name or an attribute that has several.
pub(crate) fn usual_spelling(word: &str) -> &str {
    match word {
        "surf board" => "surfboard",
        "snow board" => "snowboard",
        "skate board" => "skateboard",
        "side walk" => "sidewalk",
        "counter top" => "countertop",
        "wet suit" => "wetsuit",
        "cell phone" => "cellphone",
        "hotdog" => "hot dog",
        "streetlight" => "street light",
        "tee shirt" | "t shirt" | "tshirt" => "t-shirt",
        "someone" | "somebody" => "person",
        "multicolored" | "multi colored" | "multicoloured" => "multi-colored",
        "blond" => "blonde",
        _ => word,
    }
}

/// The form that a word has as an attribute: a "wood table" is "wooden".
pub(crate) fn as_attribute(word: &str) -> &str {
    if word == "wood" {
        "wooden"
    } else {
        usual_spelling(word)
    }
}

/// The value of a whole number, in digits or as one word.
pub fn number(word: &str) -> Option<u32> {
    const SMALL: [&str; 20] = [
        "one",
        "two",
        "three",
        "four",
        "five",
        "six",
        "seven",
        "eight",
        "nine",
        "ten",
        "eleven",
        "twelve",
        "thirteen",
        "fourteen",
        "fifteen",
        "sixteen",
        "seventeen",
        "eighteen",
        "nineteen",
        "twenty",
    ];
    const TENS: [&str; 7] = [
        "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
    ];
    let named = (1..)
        .zip(SMALL)
        .chain((30..).step_by(10).zip(TENS))
        .find(|(_, name)| *name == word);
    named.map(|(value, _)| value).or_else(|| word.parse().ok())
}

/// How `a` stands to `b`.
pub fn relate(a: &str, b: &str, part: Part) -> Link {
    if a == b {
        return Link::Same;
    }
    if let Some(link) = families::link(a, b, part) {
        return link;
    }
    if part == Part::Attribute && number(a).is_some() && number(b).is_some() {
        return Link::Opposite;
    }
    let by_parts = || match part {
        Part::Predicate => relate_predicates(a, b),
        Part::Noun | Part::Attribute => relate_heads(a, b, part),
    };
    hierarchy::link(a, b, part).unwrap_or_else(by_parts)
}

/// A compound is a kind of its last word, as "light blue" and "tennis court" are and "hot dog" is not.
fn relate_heads(a: &str, b: &str, part: Part) -> Link {
    let head =
        |name| Some(last_word(name)).filter(|&head| head != name && !families::lists(name, part));
    match (head(a), head(b)) {
        (None, None) => Link::Unrelated,
        _ if a.replace([' ', '-'], "") == b.replace([' ', '-'], "") => Link::Synonym,
        (first, second) => match (
            relate(first.unwrap_or(a), second.unwrap_or(b), part),
            first,
            second,
        ) {
            (Link::Opposite, ..) => Link::Opposite,
            (Link::Same | Link::Synonym, Some(_), None) => Link::Narrower(1),
            (Link::Same | Link::Synonym, None, Some(_)) => Link::Broader(1),
            (Link::Narrower(steps), Some(_), None) => Link::Narrower(steps + 1),
            (Link::Broader(steps), None, Some(_)) => Link::Broader(steps + 1),
            _ => Link::Unrelated,
        },
    }
}

/// Compares verb with verb and preposition with preposition: "sit on" is a kind of "on".
fn relate_predicates(a: &str, b: &str) -> Link {
    let compare = |a: &str, b: &str| match (a, b) {
        _ if a == b => Link::Same,
        (_, "") => Link::Narrower(1),
        ("", _) => Link::Broader(1),
        _ => families::link(a, b, Part::Predicate)
            .or_else(|| hierarchy::link(a, b, Part::Predicate))
            .unwrap_or(Link::Unrelated),
    };
    let ((verb_a, place_a), (verb_b, place_b)) = (split_predicate(a), split_predicate(b));
    match (compare(verb_a, verb_b), compare(place_a, place_b)) {
        (Link::Opposite, _) | (_, Link::Opposite) => Link::Opposite,
        (Link::Same, link) | (link, Link::Same) | (Link::Synonym, link) | (link, Link::Synonym) => {
            link
        }
        _ => Link::Unrelated,
    }
}

/// Whether "A `a` B" says what "B `b` A" says: "above" and "under", "filled with" and "in".
pub fn are_converse(a: &str, b: &str) -> bool {
    const PLACES: [[&str; 2]; 3] = [
        ["above", "under"],
        ["in front of", "behind"],
        ["at the left of", "at the right of"],
    ];
    let means = |words: &str, plain| {
        matches!(
            relate(words, plain, Part::Predicate),
            Link::Same | Link::Synonym
        )
    };
    let one_way = |a: &str, b: &str| {
        let (place_a, place_b) = (split_predicate(a).1, split_predicate(b).1);
        let holds = means(a, "have") || matches!(a, "fill with" | "top with" | "full of");
        (holds && (means(place_b, "in") || means(place_b, "on")))
            || PLACES
                .iter()
                .any(|[first, second]| means(place_a, first) && means(place_b, second))
    };
    one_way(a, b) || one_way(b, a)
}

fn split_predicate(predicate: &str) -> (&str, &str) {
    let (first, rest) = predicate.split_once(' ').unwrap_or((predicate, ""));
    if crate::syntax::starts_preposition(first) {
        ("", predicate)
    } else {
        (first, rest)
    }
}

pub(crate) fn last_word(name: &str) -> &str {
    name.rsplit([' ', '-']).next().unwrap_or(name)
}

/// Other words for the same thing, in alphabetical order.
pub fn synonyms(word: &str, part: Part) -> Vec<&'static str> {
    let found =
        families::synonyms(word, part).chain(hierarchy::synonyms(word, part).iter().copied());
    linked(word, part, found, Link::Synonym)
}

/// Plausible but wrong stand-ins, in alphabetical order: other colours for a colour, other animals for a dog.
pub fn swaps(word: &str, part: Part) -> Vec<&'static str> {
    linked(
        word,
        part,
        families::alternatives(word, part),
        Link::Opposite,
    )
}

fn linked(
    word: &str,
    part: Part,
    found: impl Iterator<Item = &'static str>,
    link: Link,
) -> Vec<&'static str> {
    let mut words: Vec<_> = found
        .filter(|other| relate(word, other, part) == link)
        .collect();
    words.sort_unstable();
    words.dedup();
    words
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
