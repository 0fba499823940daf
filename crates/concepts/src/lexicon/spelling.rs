//! The forms of a word: its lemma, its usual spelling and its article.

use super::words::{self, Entry, Readings};
use super::{Class, Part};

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

pub(crate) fn last_word(name: &str) -> &str {
    name.rsplit([' ', '-']).next().unwrap_or(name)
}

pub fn takes_an(word: &str) -> bool {
    word.starts_with(['a', 'e', 'i', 'o', 'u'])
}

/// "a dog", "an apple".
pub fn with_article(noun: &str) -> String {
    format!("{} {noun}", if takes_an(noun) { "an" } else { "a" })
}
