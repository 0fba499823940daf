//! WordNet's senses: which words share one, and which is a kind of which.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::words::{Entry, sense_numbers};
use super::{Link, Part};

/// Line `n` lists the parents of sense `n`.
static PARENTS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    include_str!("../../data/generated/senses.txt")
        .lines()
        .collect()
});

static WORDS_OF_SENSE: LazyLock<HashMap<usize, Vec<&str>>> = LazyLock::new(|| {
    let mut words: HashMap<usize, Vec<&str>> = HashMap::new();
    for entry in Entry::all() {
        for sense in (1..=3).flat_map(|column| entry.senses(column).take(1)) {
            words.entry(sense).or_default().push(entry.word);
        }
    }
    words
});

fn senses(word: &str, part: Part) -> Vec<usize> {
    let column = match part {
        Part::Noun => 1,
        Part::Predicate => 2,
        Part::Attribute => 3,
    };
    Entry::find(word)
        .into_iter()
        .flat_map(|entry| entry.senses(column))
        .collect()
}

/// The fewest steps up from any of `from` to any of `to`.
fn steps_up(from: &[usize], to: &[usize]) -> Option<u8> {
    let mut level = from.to_vec();
    let mut steps = 0;
    while !level.is_empty() {
        if level.iter().any(|sense| to.contains(sense)) {
            return Some(steps);
        }
        level = level
            .iter()
            .flat_map(|&sense| sense_numbers(PARENTS[sense]))
            .collect();
        steps += 1;
    }
    None
}

pub(super) fn link(a: &str, b: &str, part: Part) -> Option<Link> {
    let (a, b) = (senses(a, part), senses(b, part));
    if a.is_empty() || b.is_empty() {
        return None;
    }
    match steps_up(&a, &b) {
        Some(0) => Some(Link::Synonym),
        Some(steps) => Some(Link::Narrower(steps)),
        None => steps_up(&b, &a).map(Link::Broader),
    }
}

/// Whether the noun, in its main sense, is `ancestor` or a kind of it.
pub(crate) fn is_a(noun: &str, ancestor: &str) -> bool {
    let main = senses(noun, Part::Noun);
    noun == ancestor
        || steps_up(&main[..main.len().min(1)], &senses(ancestor, Part::Noun)).is_some()
}

pub(crate) fn is_any(noun: &str, ancestors: &[&str]) -> bool {
    ancestors.iter().any(|ancestor| is_a(noun, ancestor))
}

/// The words whose main sense is this word's main sense.
pub(super) fn synonyms(word: &str, part: Part) -> &'static [&'static str] {
    let main = senses(word, part)
        .first()
        .and_then(|sense| WORDS_OF_SENSE.get(sense));
    main.map_or(&[], Vec::as_slice)
}
