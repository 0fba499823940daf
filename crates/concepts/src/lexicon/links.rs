//! How two words stand to each other.

use super::{Part, families, hierarchy, last_word, number};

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
