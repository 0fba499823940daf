//! Labels the phrases of passages, a token at a time.

use std::collections::{HashMap, HashSet};

use concepts::Phrase;
use half::f16;

use super::evidence::{Evidence, Support};
use super::passage::{Origin, Passage};
use crate::corpus::{Corpus, checkable};

/// One token of one phrase.
pub struct Example<'a> {
    pub features: &'a [f16],
    /// The index of its picture.
    pub picture: usize,
    /// The chance that the phrase is false. It is between 0 and 1 where the labels only suggest it.
    pub target: f32,
    pub weight: f32,
    /// It ends the model's own first mention of a COCO class. These labels are sure and their
    /// mix is the real one, so they calibrate the head.
    pub is_first_mention: bool,
}

/// The last token of a falsified phrase, and of the phrase that it was made from. They share their
/// picture and their context, so only the changed word can rank them.
pub struct Contrast<'a> {
    pub wrong: &'a [f16],
    pub right: &'a [f16],
    pub picture: usize,
}

/// A target and a weight for a whole phrase, and the byte from which its falseness can show.
struct Label {
    target: f32,
    weight: f32,
    from: usize,
}

/// The weight of phrases with sure labels in the model's own caption: they are what the head will meet.
const OWN: f32 = 2.0;
/// The weight of a phrase that the model was made to read.
const FORCED: f32 = 0.5;
/// The weight of a falsified phrase. Most have an attribute, so with more the head would doubt every adjective.
const FALSIFIED: f32 = 0.2;

/// Phrases that name a `withheld` class give no example.
pub fn examples<'a>(
    corpus: &Corpus,
    passages: &'a [Vec<Passage>],
    withheld: &[String],
) -> (Vec<Example<'a>>, Vec<Contrast<'a>>) {
    let evidence = |picture| Evidence::new(corpus, picture);
    let is_withheld = |class: &str| withheld.iter().any(|name| name == class);
    let by_name: HashMap<&str, _> = corpus
        .pictures
        .iter()
        .map(|picture| (&*picture.name, evidence(picture)))
        .collect();
    let (mut examples, mut contrasts) = (Vec::new(), Vec::new());
    for (index, passages) in passages.iter().enumerate() {
        let evidence = evidence(&corpus.pictures[index]);
        // A falsified text follows the one that it was made from.
        let mut original = None;
        for passage in passages {
            if !matches!(passage.origin, Origin::Falsified(_)) {
                original = Some(passage);
            }
            let mut mentioned = HashSet::new();
            for phrase in checkable(&passage.text) {
                let class = evidence.class(&passage.text, &phrase);
                let is_first =
                    mentioned.insert(class.map_or_else(|| phrase.head.clone(), str::to_owned));
                let Some(label) = label(passage, &phrase, &evidence, &by_name) else {
                    continue;
                };
                if class.is_some_and(is_withheld) {
                    continue;
                }
                if let (Origin::Falsified(_), Some(original)) = (&passage.origin, original)
                    && let Some(right) = checkable(&original.text)
                        .find(|right| original.tokens(&right.span).contains(&passage.first))
                    && !evidence
                        .class(&original.text, &right)
                        .is_some_and(is_withheld)
                {
                    contrasts.push(Contrast {
                        wrong: passage.last_features(&phrase),
                        right: original.last_features(&right),
                        picture: index,
                    });
                }
                let is_first_mention = is_first && class.is_some() && passage.origin == Origin::Own;
                let repeat = if is_first || phrase.predicate {
                    1.0
                } else {
                    0.3
                };
                let tokens = passage.tokens(&(label.from.max(phrase.span.start)..phrase.span.end));
                for token in tokens.start.max(passage.first)..tokens.end {
                    // The verdict is read at the last token. The others only shape the curve.
                    let is_last = token + 1 == tokens.end;
                    examples.push(Example {
                        features: passage.features(token),
                        picture: index,
                        target: label.target,
                        weight: label.weight * repeat * if is_last { 1.0 } else { 0.1 },
                        is_first_mention: is_first_mention && is_last,
                    });
                }
            }
        }
    }
    (examples, contrasts)
}

fn label(
    passage: &Passage,
    phrase: &Phrase,
    evidence: &Evidence,
    by_name: &HashMap<&str, Evidence>,
) -> Option<Label> {
    let whole = |target, weight| {
        Some(Label {
            target,
            weight,
            from: 0,
        })
    };
    let noun = evidence.noun(&passage.text, phrase);
    let attributes = phrase
        .modifiers
        .iter()
        .filter(|modifier| modifier.kind.is_visible());
    let attributes: Vec<_> = attributes
        .map(|modifier| (evidence.attribute(phrase, modifier), modifier.span.start))
        .collect();
    let wrong = attributes
        .iter()
        .find(|(support, _)| *support == Support::Absent);
    let is_confirmed = attributes
        .iter()
        .all(|(support, _)| *support == Support::Present);

    let own = if passage.origin == Origin::Own {
        OWN
    } else {
        FORCED
    };

    match &passage.origin {
        Origin::Human => whole(0.0, FORCED),
        Origin::Falsified(span) => {
            let is_changed = span.start < phrase.span.end && phrase.span.start < span.end;
            is_changed.then_some(Label {
                target: 0.97,
                weight: FALSIFIED,
                from: span.start,
            })
        }
        // Half of these premises are false, and far fewer of a visitor's. The weights restore that.
        Origin::Premise { thing, is_there } if phrase.head == *thing || phrase.head == "it" => {
            match is_there {
                true => whole(if phrase.predicate { 0.05 } else { 0.0 }, 1.5),
                false if noun == Support::Absent && !phrase.predicate => whole(1.0, 0.6),
                false => whole(0.9, 0.3),
            }
        }
        Origin::Own | Origin::Open | Origin::Premise { .. } => match (noun, wrong) {
            (Support::Absent, _) => whole(1.0, own),
            (Support::Present, Some(&(_, from))) => Some(Label {
                target: 0.7,
                weight: 0.5,
                from,
            }),
            (Support::Present, None) if !phrase.predicate || is_confirmed => whole(0.0, own),
            // Most of what the model says and no label covers is true. Without these the head
            // would see clothes, walls and skies mainly as swapped words.
            _ if phrase.predicate => whole(0.1, 0.6),
            _ => whole(0.17, 0.15),
        },
        Origin::Borrowed(name) => {
            match (noun, wrong) {
                (Support::Absent, _) => whole(1.0, FORCED),
                (Support::Present, Some(&(_, from))) => Some(Label {
                    target: 0.85,
                    weight: FORCED,
                    from,
                }),
                (Support::Present, None) => whole(0.0, FORCED).filter(|_| is_confirmed),
                // Worth naming in the other picture, and named by nobody in this one.
                (Support::Unknown, _) => whole(0.75, FORCED * 0.6).filter(|_| {
                    let is_unsaid =
                        !evidence.picture.captions.is_empty() && !evidence.may_show(&phrase.head);
                    is_unsaid
                        && by_name[name.as_str()].noun(&passage.text, phrase) == Support::Present
                }),
            }
        }
    }
}
