//! Claims that a picture's labels show to be true or false.

use concepts::lexicon::{self, Part};
use concepts::{Kind, Modifier, Phrase};
use rand::Rng;
use rand::seq::IndexedRandom;
use score::chair::Synonyms;

use crate::corpus::{Corpus, Picture, checkable, neighbours};
use crate::data::evidence::{Evidence, Support};
use crate::data::swaps::NUMBERS;

const COLOURS: [&str; 10] = [
    "red", "blue", "green", "yellow", "orange", "purple", "pink", "brown", "black", "white",
];
/// What so many similar pictures show is likely here too.
const SIMILAR: usize = 8;

#[derive(Clone, Debug, PartialEq)]
pub enum Claim {
    /// A COCO class is there.
    Thing(String),
    Colour {
        thing: String,
        colour: String,
    },
    /// `things` is plural, and `number` a word.
    Count {
        things: String,
        number: String,
    },
}

impl Claim {
    /// The question whose answer is the claim, or its denial.
    pub fn question(&self) -> String {
        match self {
            Self::Thing(thing) => format!(
                "Is there {} in the image?",
                concepts::lexicon::with_article(thing)
            ),
            Self::Colour { thing, .. } => format!("What color is the {thing}?"),
            Self::Count { things, .. } => format!("How many {things} are there?"),
        }
    }

    /// Whether an answer agrees, or says the same without denying it.
    pub fn is_stated_in(&self, answer: &str, synonyms: &Synonyms) -> bool {
        let lower = answer.to_lowercase();
        let words = lower.split(|c: char| !c.is_alphanumeric());
        let mut words = words.filter(|word| !word.is_empty()).peekable();
        match (self, words.peek()) {
            (Self::Thing(_), Some(&"yes")) => true,
            (Self::Thing(_), Some(&"no")) => false,
            (Self::Thing(thing), _) => {
                let phrases = concepts::phrases(answer);
                let is_denied = |at| (phrases.iter()).any(|it| it.negated && it.span.contains(&at));
                let mut mentions = synonyms.mentions(answer).into_iter();
                mentions.any(|it| it.class == thing && !is_denied(it.span.start))
            }
            (Self::Colour { colour, .. }, _) => words.any(|word| word == colour),
            (Self::Count { number, .. }, _) => {
                words.find_map(lexicon::number) == lexicon::number(number)
            }
        }
    }
}

/// Draws claims about one picture.
pub(crate) struct Claims<'a> {
    evidence: Evidence<'a>,
    /// Each as often as similar pictures show it.
    likely_but_absent: Vec<&'a String>,
}

impl<'a> Claims<'a> {
    pub fn of(corpus: &'a Corpus) -> Vec<Self> {
        let claims = |(picture, similar): (_, Vec<usize>)| {
            let evidence = Evidence::new(corpus, picture);
            let classes = (similar.iter()).flat_map(|&other| &corpus.pictures[other].classes);
            Self {
                likely_but_absent: classes.filter(|class| !evidence.may_show(class)).collect(),
                evidence,
            }
        };
        let similar = neighbours(&corpus.pictures, SIMILAR);
        corpus.pictures.iter().zip(similar).map(claims).collect()
    }

    pub fn picture(&self) -> &'a Picture {
        self.evidence.picture
    }

    pub fn thing(&self, is_true: bool, random: &mut impl Rng) -> Option<Claim> {
        let present: Vec<_> = self.picture().classes.iter().collect();
        let things = if is_true {
            &present
        } else {
            &self.likely_but_absent
        };
        Some(Claim::Thing((*things.choose(random)?).clone()))
    }

    pub fn colour(&self, is_true: bool, random: &mut impl Rng) -> Option<Claim> {
        let (thing, colour) = self.attribute(Kind::Colour, &COLOURS, is_true, random)?;
        Some(Claim::Colour { thing, colour })
    }

    pub fn count(&self, is_true: bool, random: &mut impl Rng) -> Option<Claim> {
        let (things, number) = self.attribute(Kind::Count, &NUMBERS, is_true, random)?;
        Some(Claim::Count { things, number })
    }

    /// A noun as a caption wrote it, and one of `words` that the captions confirm or contradict for it.
    fn attribute(
        &self,
        kind: Kind,
        words: &[&str],
        is_true: bool,
        random: &mut impl Rng,
    ) -> Option<(String, String)> {
        let wanted = if is_true {
            Support::Present
        } else {
            Support::Absent
        };
        let mut found = Vec::new();
        for caption in &self.picture().captions {
            let has_kind = |phrase: &Phrase| phrase.modifiers.iter().any(|it| it.kind == kind);
            for phrase in checkable(caption).filter(has_kind) {
                let noun = caption[phrase.head_span.clone()].to_lowercase();
                // The wordings put a colour in the singular, and a count in the plural.
                if (noun != phrase.head) != (kind == Kind::Count) {
                    continue;
                }
                let fits = |word: &&&str| {
                    let (text, span) = (lexicon::lemma(word, Part::Attribute), 0..0);
                    (self.evidence).attribute(&phrase, &Modifier { text, kind, span }) == wanted
                };
                let fitting = words.iter().filter(fits);
                found.extend(fitting.map(|&word| (noun.clone(), word.to_owned())));
            }
        }
        found.choose(random).cloned()
    }
}
