//! The generated word list: parts of speech, inflection and senses.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::classes::Class;

static WORDS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let lines: Vec<_> = include_str!("../../data/generated/words.tsv")
        .lines()
        .collect();
    let mut words = HashMap::with_capacity(lines.len());
    words.extend(lines.iter().filter_map(|line| line.split_once('\t')));
    words
});

/// From an inflected form and `n` or `v` to the base form.
static IRREGULAR: LazyLock<HashMap<(&str, &str), &str>> = LazyLock::new(|| {
    let lines = include_str!("../../data/generated/irregular.tsv").lines();
    lines
        .filter_map(|line| {
            let (key, base) = line.rsplit_once('\t')?;
            Some((key.split_once('\t')?, base))
        })
        .collect()
});

static PAIRS: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let lines = include_str!("../../data/generated/pairs.tsv").lines();
    lines.filter_map(|line| line.split_once('\t')).collect()
});

/// One line of the word list.
#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub word: &'static str,
    columns: &'static str,
}

impl Entry {
    pub fn find(word: &str) -> Option<Self> {
        WORDS
            .get_key_value(word)
            .map(|(word, columns)| Self { word, columns })
    }

    pub fn all() -> impl Iterator<Item = Self> {
        WORDS.iter().map(|(word, columns)| Self { word, columns })
    }

    fn share(self, column: usize) -> u8 {
        self.columns.as_bytes()[column] - b'0'
    }

    pub fn is_visible(self) -> bool {
        self.columns.as_bytes().get(4) == Some(&b'+')
    }

    /// Sense numbers, from column 1 (noun), 2 (verb) or 3 (adjective).
    pub fn senses(self, column: usize) -> impl Iterator<Item = usize> {
        sense_numbers(self.columns.split('\t').nth(column).unwrap_or(""))
    }
}

pub(super) fn sense_numbers(list: &str) -> impl Iterator<Item = usize> {
    list.split(' ')
        .filter_map(|number| usize::from_str_radix(number, 16).ok())
}

/// How to read two nouns in a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Pairing {
    /// "Tennis racket".
    Name,
    /// "Brick wall".
    Attribute,
    /// "Giraffe neck".
    Owner,
}

impl Pairing {
    pub fn of(first: &str, head: &str) -> Self {
        let keys = [
            (format!("{first} *"), 3),
            (format!("* {head}"), 2),
            (format!("{first} {head}"), 12),
        ];
        let votes = |reading: Self| -> u32 {
            let vote = |(key, weight): &(String, u32)| {
                Some(
                    weight
                        * u32::from(PAIRS.get(key.as_str())?.as_bytes()[reading as usize] - b'0'),
                )
            };
            keys.iter().filter_map(vote).sum()
        };
        // Thin evidence leaves the first noun an attribute, which is the reading that claims least.
        let score =
            |reading: &Self| votes(*reading) + if *reading == Self::Attribute { 4 } else { 0 };
        [Self::Owner, Self::Name, Self::Attribute]
            .into_iter()
            .max_by_key(score)
            .unwrap_or(Self::Attribute)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) enum Form {
    #[default]
    Base,
    S,
    Ing,
    Ed,
}

impl Form {
    /// Whether it can be a clause's main verb in the present.
    pub fn is_tensed(self) -> bool {
        matches!(self, Self::S | Self::Base)
    }
}

/// What a word could be. Each share runs from 0 (never) to 9 (nearly always).
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Readings {
    pub noun: u8,
    pub verb: u8,
    pub adjective: u8,
    pub adverb: u8,
    pub plural: bool,
    pub form: Form,
}

impl Readings {
    pub fn of(word: &str) -> Self {
        let mut readings = Entry::find(word).map_or_else(Self::default, |entry| Self {
            noun: entry.share(0),
            verb: entry.share(1),
            adjective: entry.share(2),
            adverb: entry.share(3),
            ..Self::default()
        });
        if let Some(entry) = singular(word) {
            readings.noun = entry.share(0);
            readings.plural = true;
        }
        readings.plural |= Class::Plural.has(word) || word == "people";
        if let Some((entry, form)) = infinitive(word) {
            readings.form = form;
            let is_irregular = form == Form::Ed && !word.ends_with("ed");
            readings.verb = match form {
                Form::S => entry.share(1),
                // "Stove" and "ground" are past tenses too.
                _ if Class::Nominal.has(word)
                    || (is_irregular && readings.noun >= 7 && super::is_visible(word)) =>
                {
                    (readings.noun, readings.adjective) = (9, 0);
                    2
                }
                _ => 9,
            };
        }
        let is_activity = word.len() > 7 && word.ends_with("ing") && !Class::Nominal.has(word);
        if is_activity && readings.verb == 0 && readings.noun > 0 && !super::is_visible(word) {
            // WordNet knows "parasailing" only as a noun.
            (readings.verb, readings.form) = (9, Form::Ing);
        }
        if super::families::describes(word) {
            readings.adjective = readings.adjective.max(1);
        }
        let is_comparative = word
            .strip_suffix("er")
            .is_some_and(|stem| super::kind(stem) == super::Kind::Size);
        if Class::Opinion.has(word) || is_comparative || word == "overall" {
            (readings.noun, readings.adjective) = (0, 9);
        }
        if readings.noun + readings.verb + readings.adjective + readings.adverb == 0 {
            return Self::guess(word);
        }
        readings
    }

    fn guess(word: &str) -> Self {
        let ends = |endings: &[&str]| endings.iter().any(|ending| word.ends_with(ending));
        let mut readings = Self::default();
        if let Some((first, last)) = word.rsplit_once('-') {
            let last_readings = Self::of(last);
            let is_noun =
                last_readings.noun >= 5 && last_readings.verb < 9 && !ends(&["-like", "-style"]);
            let measures = first.starts_with(|c: char| c.is_ascii_digit());
            readings.noun = if is_noun && !measures { 4 } else { 0 };
            readings.plural = last_readings.plural;
            readings.adjective = if readings.plural { 0 } else { 5 };
            readings.noun = readings.noun.max(u8::from(readings.plural));
        } else if ends(&["ly"]) {
            readings.adverb = 9;
        } else if Class::Nominal.has(word) {
            readings.noun = 9;
        } else if ends(&["ing", "ed"]) {
            readings.verb = 9;
            readings.form = if ends(&["ed"]) { Form::Ed } else { Form::Ing };
        } else if ends(&[
            "ous", "ful", "ish", "less", "able", "ive", "ical", "est", "ier", "ese", "ian", "ican",
        ]) {
            readings.adjective = 9;
        } else {
            readings.noun = 9;
            readings.plural = ends(&["s"]) && !ends(&["ss", "us", "is"]);
        }
        readings
    }
}

fn stems(word: &str, rules: &[(&str, &str)]) -> impl Iterator<Item = Entry> {
    rules.iter().filter_map(move |(ending, base)| {
        Entry::find(&format!("{}{base}", word.strip_suffix(ending)?))
    })
}

const S_ENDINGS: [(&str, &str); 3] = [("s", ""), ("ies", "y"), ("es", "")];

/// The singular, if `word` is the plural of a known noun.
pub(crate) fn singular(word: &str) -> Option<Entry> {
    if Class::Plural.has(word)
        || word.ends_with("ss")
        || matches!(word, "gas" | "bus" | "lens" | "canvas")
    {
        return None;
    }
    let irregular = IRREGULAR
        .get(&(word, "n"))
        .and_then(|base| Entry::find(base));
    // "Cola" and "salami" are no Latin plurals.
    let irregular =
        irregular.filter(|_| !(word.ends_with(['a', 'i']) && Entry::find(word).is_some()));
    // "Bases" and "axes" have a regular reading too, and captions mean that one.
    let regular = || stems(word, &S_ENDINGS).chain(stems(word, &[("men", "man")]));
    let preferred = regular().find(|entry| entry.is_visible() && !word.ends_with("ves"));
    preferred
        .or(irregular)
        .or_else(|| regular().find(|entry| entry.share(0) > 0))
        .filter(|entry| entry.word != word)
}

/// The base form, if `word` is an inflected form of a known verb.
pub(crate) fn infinitive(word: &str) -> Option<(Entry, Form)> {
    let (form, rules): (_, &[_]) = match word {
        _ if word.ends_with("ing") => (Form::Ing, &[("ing", "e"), ("ing", "")]),
        _ if word.ends_with('s') && !word.ends_with("ss") => (Form::S, &S_ENDINGS),
        _ => (Form::Ed, &[("ed", "e"), ("ed", "")]),
    };
    if matches!(
        word,
        "lay"
            | "bed"
            | "feed"
            | "seed"
            | "weed"
            | "shed"
            | "wing"
            | "ring"
            | "swing"
            | "red"
            | "left"
    ) {
        return None;
    }
    let irregular = IRREGULAR
        .get(&(word, "v"))
        .and_then(|base| Entry::find(base));
    let entry = irregular.or_else(|| {
        let mut verbs = stems(word, rules).filter(|entry| entry.share(1) > 0);
        let first = verbs.next()?;
        // "Swinging" is not of "swinge", nor "singing" of "singe".
        let rare = first.senses(2).next().is_none();
        Some(verbs.next().filter(|_| rare).unwrap_or(first))
    })?;
    (entry.word != word).then_some((entry, form))
}
