//! The sets of alternatives in `data/families.txt`: colours, materials, animals and so on.

use std::collections::HashMap;
use std::sync::LazyLock;

use super::classes::records;
use super::{Kind, Link, Part};

struct Family {
    part: Part,
    kind: Kind,
    options: Vec<Choice>,
}

struct Choice {
    same: Vec<String>,
    narrower: Vec<String>,
}

/// A word's place in one family.
#[derive(Clone, Copy)]
struct Place {
    family: usize,
    option: usize,
    narrower: bool,
}

static FAMILIES: LazyLock<Vec<Family>> = LazyLock::new(|| {
    records(include_str!("../../data/families.txt"))
        .map(|(name, body)| family(name, &body))
        .collect()
});

static PLACES: LazyLock<HashMap<&str, Vec<Place>>> = LazyLock::new(|| {
    let mut places: HashMap<&str, Vec<Place>> = HashMap::new();
    for (family, Family { options, .. }) in FAMILIES.iter().enumerate() {
        for (option, choice) in options.iter().enumerate() {
            for (narrower, words) in [(false, &choice.same), (true, &choice.narrower)] {
                for word in words {
                    places.entry(word).or_default().push(Place {
                        family,
                        option,
                        narrower,
                    });
                }
            }
        }
    }
    places
});

fn family(name: &str, body: &str) -> Family {
    let words = |list: &str| {
        let words = list
            .split(',')
            .map(str::trim)
            .filter(|word| !word.is_empty());
        words.map(str::to_owned).collect()
    };
    let choice = |option: &str| {
        let (same, narrower) = option.split_once('>').unwrap_or((option, ""));
        Choice {
            same: words(same),
            narrower: words(narrower),
        }
    };
    let (part, kind) = name.split_once(' ').unwrap_or((name, ""));
    Family {
        part: match part {
            "noun" => Part::Noun,
            "predicate" => Part::Predicate,
            _ => Part::Attribute,
        },
        kind: match kind {
            "colour" => Kind::Colour,
            "count" => Kind::Count,
            "material" => Kind::Material,
            "size" => Kind::Size,
            "shape" => Kind::Shape,
            "state" => Kind::State,
            _ => Kind::Other,
        },
        options: body.split('|').map(choice).collect(),
    }
}

fn places(word: &str, part: Part) -> impl Iterator<Item = Place> + use<> {
    let all = PLACES.get(word).into_iter().flatten().copied();
    all.filter(move |place| FAMILIES[place.family].part == part)
}

pub(super) fn kind(attribute: &str) -> Option<Kind> {
    places(attribute, Part::Attribute)
        .next()
        .map(|place| FAMILIES[place.family].kind)
}

/// Whether the word can be a colour, a size or a shape.
pub(super) fn describes(word: &str) -> bool {
    matches!(kind(word), Some(Kind::Colour | Kind::Size | Kind::Shape))
}

pub(super) fn lists(word: &str, part: Part) -> bool {
    places(word, part).next().is_some()
}

/// How two words stand, if some family holds both. Agreement in one family outweighs contrast in another.
pub(super) fn link(a: &str, b: &str, part: Part) -> Option<Link> {
    let mut found = None;
    for first in places(a, part) {
        for second in places(b, part).filter(|second| second.family == first.family) {
            match (
                first.option == second.option,
                first.narrower,
                second.narrower,
            ) {
                (false, ..) => found = Some(Link::Opposite),
                (true, false, false) => return Some(Link::Synonym),
                (true, true, false) => return Some(Link::Narrower(1)),
                (true, false, true) => return Some(Link::Broader(1)),
                (true, true, true) => {}
            }
        }
    }
    found
}

pub(super) fn synonyms(word: &str, part: Part) -> impl Iterator<Item = &'static str> + use<> {
    places(word, part)
        .filter(|place| !place.narrower)
        .flat_map(|place| &FAMILIES[place.family].options[place.option].same)
        .map(String::as_str)
}

/// The first word of each other option in the word's families.
pub(super) fn alternatives(word: &str, part: Part) -> impl Iterator<Item = &'static str> + use<> {
    places(word, part).flat_map(|place| {
        let options = FAMILIES[place.family].options.iter().enumerate();
        options
            .filter(move |(option, _)| *option != place.option)
            .map(|(_, choice)| choice.same[0].as_str())
    })
}
