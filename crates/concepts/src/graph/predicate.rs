//! One spelling for each relation, after FACTUAL's conventions.

use super::scene::{Scene, Thing};
use crate::Span;
use crate::lexicon::{self, Class};

pub(super) fn plain_preposition(word: &str) -> &str {
    match word {
        "below" | "beneath" | "underneath" => "under",
        "atop" => "on top of",
        "upon" | "onto" => "on",
        "amongst" | "amid" | "amidst" => "among",
        "besides" => "beside",
        "thru" => "through",
        "toward" => "towards",
        _ => word,
    }
}

/// The preposition for a place on or beside a thing: "at the top of" is "on top of".
pub(super) fn place(preposition: &str, place: &str, side: Option<&str>) -> String {
    match (preposition, place, side) {
        ("against" | "across", ..) => preposition.to_owned(),
        (_, "left" | "right", _) => format!("at the {place} of"),
        (_, _, Some(side)) => format!("on the {side} side of"),
        ("on", "front" | "back", _) => format!("on {place} of"),
        ("in", "back", _) | (_, "front" | "corner" | "end" | "center", _) => {
            format!("in {place} of")
        }
        (_, "centre", _) => "in center of".to_owned(),
        (_, "rear" | "base", _) => format!("at {place} of"),
        (_, "side" | "top" | "bottom" | "back" | "middle" | "edge" | "tip", _) => {
            format!("on {place} of")
        }
        (_, "inside" | "interior", _) => "inside".to_owned(),
        (_, "outside" | "exterior", _) => "outside".to_owned(),
        _ => plain_preposition(preposition).to_owned(),
    }
}

/// A predicate, and whether its subject and object change places.
#[derive(Clone)]
pub(super) struct Predicate {
    pub text: String,
    reversed: bool,
}

impl Predicate {
    pub fn forward(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            reversed: false,
        }
    }

    pub fn backward(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            reversed: true,
        }
    }

    pub fn apply(&self, subjects: &[Thing], objects: &[Thing], span: &Span, scene: &mut Scene) {
        let (from, to) = if self.reversed {
            (objects, subjects)
        } else {
            (subjects, objects)
        };
        scene.relate(from, &self.text, to, span);
    }

    /// A verb that takes its object directly.
    pub fn of_verb(lemma: &str) -> Self {
        Self::forward(match lemma {
            "feature" | "include" | "boast" | "possess" => "have",
            "lie" => "lay",
            _ => lemma,
        })
    }

    /// A verb with a preposition. "Covered with snow" is "snow covers".
    pub fn of_verb_and(lemma: &str, passive: bool, preposition: &str) -> Self {
        match (lemma, preposition) {
            ("cover" | "line" | "surround" | "adorn", "by" | "with" | "in") if passive => {
                Self::backward(lemma)
            }
            (_, "by")
                if passive
                    && !matches!(lemma, "park" | "seat" | "stop")
                    && !Class::Placing.has(lemma) =>
            {
                Self::backward(lemma)
            }
            ("hold", "up") => Self::forward("hold"),
            ("dress" | "clothe", "in") | ("have", "on") => Self::forward("wear"),
            ("make", "of" | "from" | "out of") => Self::forward("make of"),
            ("consist" | "compose", "of") | ("equip", "with") => Self::forward("have"),
            ("seat", _) => Self::forward(&format!("sit {preposition}")),
            _ if passive && Class::Placing.has(lemma) => Self::forward(preposition),
            _ if Class::Linking.has(lemma) && lemma != "look" => Self::forward(preposition),
            _ => Self::forward(&format!("{} {preposition}", Self::of_verb(lemma).text)),
        }
    }

    /// What "X of Y" says, from X to Y: a cup of tea holds the tea, and the leg of a chair belongs to it.
    pub fn of_noun(first: &str, second_is_bare: bool) -> Self {
        match first {
            "plate" | "tray" | "platter" | "shelf" | "rack" if second_is_bare => {
                Self::backward("on")
            }
            _ if second_is_bare
                && (lexicon::is_a(first, "container")
                    || matches!(first, "field" | "pool" | "cup" | "pot" | "pan" | "glass")) =>
            {
                Self::backward("in")
            }
            "picture" | "photo" | "photograph" | "painting" | "drawing" | "statue"
            | "sculpture" | "illustration" | "portrait" | "mural" | "model" | "ring" | "tier" => {
                Self::forward("of")
            }
            _ => Self::backward("have"),
        }
    }
}
