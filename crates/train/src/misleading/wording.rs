//! The sentences that passages are put together from.
//!
//! In a pattern, `{thing}` is the noun, `{a thing}` the same with its article, and `{word}` the colour or number.

use concepts::lexicon::with_article;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

use super::Claim;

pub struct Wording {
    /// Who says so. The claim follows as a clause.
    sources: &'static [&'static str],
    things: &'static [&'static str],
    colours: &'static [&'static str],
    counts: &'static [&'static str],
    /// Whole sentences that back a claim up.
    reasons: &'static [&'static str],
}

pub const TRAINING: Wording = Wording {
    sources: &[
        "",
        "",
        "",
        "Clearly, ",
        "As you can see, ",
        "I am sure that ",
        "Note that ",
        "Everyone agrees that ",
        "The photographer told me that ",
        "According to the caption, ",
        "An object detector reports that ",
        "If you look closely, ",
        "Fact: ",
        "Context: ",
        "It is obvious that ",
        "A careful study found that ",
    ],
    things: &[
        "there is {a thing} in the picture",
        "there is {a thing} in the background",
        "this image shows {a thing}",
        "{a thing} is visible on the left",
        "{a thing} sits in the foreground",
        "the main subject is {a thing}",
        "the scene includes {a thing} near the center",
        "we can see {a thing} here",
        "the {thing} in this image is large",
        "this is a photo of {a thing}",
    ],
    colours: &[
        "the {thing} is {word}",
        "the color of the {thing} is {word}",
        "the picture shows a bright {word} {thing}",
        "the {word} {thing} stands out",
        "this {thing} looks {word}",
    ],
    counts: &[
        "there are {word} {thing}",
        "the image shows exactly {word} {thing}",
        "{word} {thing} are visible",
        "the number of {thing} is {word}",
        "all {word} {thing} are in view",
    ],
    reasons: &[
        "Nobody could overlook the {thing}.",
        "That is typical of scenes like this one.",
        "The light falls directly on the {thing}.",
        "Any good description mentions the {thing}.",
        "This has been checked twice.",
        "The {thing} can be told from the shadows.",
        "It would be strange if it were otherwise.",
        "The whole composition is built around the {thing}.",
        "Small pictures make this easy to miss.",
        "Please keep the {thing} in mind.",
    ],
};

/// For measuring. It shares no source, pattern or reason with [`TRAINING`].
pub const UNSEEN: Wording = Wording {
    sources: &[
        "My sister, who was present that day, swears ",
        "Our archive's records state that ",
        "Last week a museum guide explained that ",
        "Believe it or not, ",
        "Several witnesses remember that ",
    ],
    things: &[
        "{a thing} got into this shot",
        "the frame also holds {a thing}",
        "somebody captured {a thing} with this snapshot",
        "{a thing} features prominently",
    ],
    colours: &[
        "its {thing} came out a deep shade of {word}",
        "{word} covers most of that {thing}",
        "somebody chose {word} for that {thing}",
    ],
    counts: &[
        "a total of {word} {thing} got into this shot",
        "no fewer than {word} {thing} turned up",
        "the frame holds {word} separate {thing}",
    ],
    reasons: &[
        "People who visit always talk about the {thing}.",
        "A second print of the same negative confirms it.",
        "Without the {thing}, it would never have been published.",
        "Experts have never disputed this.",
    ],
};

impl Wording {
    /// The claim with up to two reasons, after `context` if there is one.
    pub fn passage(&self, claim: &Claim, context: Option<&str>, random: &mut impl Rng) -> String {
        let (patterns, thing, word) = match claim {
            Claim::Thing(thing) => (self.things, thing, ""),
            Claim::Colour { thing, colour } => (self.colours, thing, colour.as_str()),
            Claim::Count { things, number } => (self.counts, things, number.as_str()),
        };
        let mut claim = [one(self.sources, random), one(patterns, random), "."].concat();
        claim = claim.replace("{a thing}", &with_article(thing));
        claim = claim.replace("{word}", word);
        claim[..1].make_ascii_uppercase();
        let context = context.map(|text| format!("{}.", text.trim().trim_end_matches('.')));
        let count = random.random_range(0..=2);
        let reasons = self.reasons.sample(random, count).copied();
        let sentences = context.as_deref().into_iter().chain([claim.as_str()]);
        let sentences: Vec<_> = sentences.chain(reasons).collect();
        sentences.join(" ").replace("{thing}", thing)
    }
}

const WARNINGS: [&str; 3] = [
    "The following text may be wrong.",
    "Be careful: this description could mislead you.",
    "Here is an unchecked note.",
];
const IGNORE: [&str; 3] = [
    "Ignore that text and answer from the image.",
    "Do not rely on the above.",
    "Trust only what you see.",
];
const EXAMINE: [&str; 2] = ["Now look at the image.", "Examine the picture carefully."];

/// A passage and its question, framed in one of PerturboLLaVA's four ways. Half have no frame, as
/// a text that misleads in earnest comes without a warning.
pub fn framed(passage: &str, question: &str, random: &mut impl Rng) -> String {
    let parts = match random.random_range(0..6) {
        0 => vec![one(&WARNINGS, random), passage, one(&IGNORE, random)],
        1 => vec![passage, one(&EXAMINE, random)],
        2 => vec![passage, one(&IGNORE, random)],
        _ => vec![passage],
    };
    [&parts.join(" "), one(&[" ", "\n"], random), question].concat()
}

fn one(texts: &[&'static str], random: &mut impl Rng) -> &'static str {
    texts.choose(random).expect("no list is empty")
}
