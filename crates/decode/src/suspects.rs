//! The ideas that a run has rejected, and whether a new phrase brings one back.

use concepts::{
    Modifier, Phrase,
    lexicon::{self, Link, Part},
};
use trace::Outcome;

use crate::{
    Model,
    answer::Answer,
    draft::{Claim, Draft},
};

/// Why the answer cannot stand as it is.
pub struct Fault {
    /// The first token of the phrase.
    pub start: usize,
    /// The first token of the word at fault.
    pub blamed: usize,
    /// The question itself names the rejected thing.
    pub is_premise: bool,
    pub is_loop: bool,
}

impl Fault {
    pub fn looping(start: usize) -> Self {
        Self {
            start,
            blamed: start,
            is_premise: false,
            is_loop: true,
        }
    }
}

/// Doubts up to this are wrong about half the time, so they do not settle a matter.
const UNSURE: f32 = 0.6;

/// A thing that is not there, or an attribute that it does not have.
struct Idea {
    noun: String,
    attribute: Option<String>,
    /// Of the phrase that was rejected for it.
    un: f32,
}

#[derive(Default)]
pub struct Suspects {
    ideas: Vec<Idea>,
    /// As written, in lower case, oldest first.
    phrases: Vec<String>,
}

impl Suspects {
    /// Judges a phrase, and remembers it if it is doubted.
    pub fn examine<M: Model>(
        &mut self,
        claim: &Claim,
        draft: &Draft<'_, M>,
        tau: f32,
    ) -> (Outcome, Option<Fault>) {
        let (phrase, answer) = (&claim.phrase, &draft.answer);
        let written = answer.text[phrase.span.clone()].to_lowercase();
        // Doubting "another man" does not take back the man whom the answer has already accepted.
        let is_accepted = draft.claims.iter().any(|earlier| {
            earlier.positions.end <= claim.positions.start
                && earlier.judge(tau) == Outcome::Passed
                && same(&earlier.phrase.head, &phrase.head, Part::Noun)
        });

        let (outcome, attribute) = if claim.judge(tau) == Outcome::Doubted {
            // The doubt falls on the first attribute that raises it, or else on the noun.
            let raised = attributes(phrase).find(|modifier| claim.un_after(modifier, answer) > tau);
            let attribute = raised.or_else(|| {
                attributes(phrase)
                    .next()
                    .filter(|_| is_accepted || phrase.predicate)
            });
            self.ideas.push(Idea {
                noun: phrase.head.clone(),
                attribute: attribute.map(|modifier| modifier.text.clone()),
                un: claim.un(),
            });
            self.phrases.retain(|earlier| *earlier != written);
            self.phrases.push(written);
            (Outcome::Doubted, attribute)
        } else if let Some(attribute) =
            self.recurrence(phrase, is_accepted, claim.un() <= tau / 2.0)
        {
            (Outcome::Repeated, attribute)
        } else {
            return (Outcome::Passed, None);
        };

        let word = attribute.map_or(&phrase.head_span, |modifier| &modifier.span);
        let asked = concepts::phrases(&draft.settings.prompt);
        let fault = Fault {
            start: claim.positions.start,
            blamed: answer.position(word.start).max(claim.positions.start),
            is_premise: attribute.is_none()
                && asked
                    .iter()
                    .any(|it| same(&it.head, &phrase.head, Part::Noun)),
            is_loop: false,
        };
        (outcome, Some(fault))
    }

    /// Whether a single word names a thing that was rejected.
    pub fn is_rejected_noun(&self, word: &str) -> bool {
        let noun = lexicon::lemma(word, Part::Noun);
        self.ideas
            .iter()
            .any(|idea| idea.attribute.is_none() && implies(&noun, &idea.noun))
    }

    pub fn latest(&self, count: usize) -> &[String] {
        &self.phrases[self.phrases.len().saturating_sub(count)..]
    }

    /// If the phrase repeats an idea: the attribute that does, or `None` if its noun does. A phrase
    /// that `is_clear` of doubt by a wide margin overturns a rejection that was unsure.
    fn recurrence<'p>(
        &self,
        phrase: &'p Phrase,
        is_accepted: bool,
        is_clear: bool,
    ) -> Option<Option<&'p Modifier>> {
        let mut related = self
            .ideas
            .iter()
            .filter(|idea| implies(&phrase.head, &idea.noun) && !(is_clear && idea.un <= UNSURE));
        related.find_map(|idea| match &idea.attribute {
            None => (!is_accepted && !phrase.predicate).then_some(None),
            Some(rejected) => {
                let mut own = attributes(phrase);
                own.find(|modifier| same(&modifier.text, rejected, Part::Attribute))
                    .map(Some)
            }
        })
    }
}

/// The doubt that a phrase takes over from the first mention of its noun, less any that fell on an
/// attribute there. Once the model has named a thing it believes in it, and so would the verifier.
pub fn inherited(phrase: &Phrase, earlier: &[Claim], answer: &Answer) -> f32 {
    let names_it = |claim: &&Claim| {
        !phrase.predicate
            && !claim.phrase.predicate
            && same(&claim.phrase.head, &phrase.head, Part::Noun)
    };
    earlier.iter().find(names_it).map_or(0.0, |first| {
        let doubts = attributes(&first.phrase).map(|modifier| first.un_after(modifier, answer));
        first.un() - doubts.fold(0.0, f32::max)
    })
}

/// The modifiers that a picture could contradict.
fn attributes(phrase: &Phrase) -> impl Iterator<Item = &Modifier> {
    let modifiers = phrase.modifiers.iter();
    modifiers.filter(|modifier| modifier.kind.is_visible())
}

fn same(a: &str, b: &str, part: Part) -> bool {
    matches!(lexicon::relate(a, b, part), Link::Same | Link::Synonym)
}

/// If there is no dog, there is no puppy; but there may be an animal.
fn implies(noun: &str, other: &str) -> bool {
    matches!(
        lexicon::relate(noun, other, Part::Noun),
        Link::Same | Link::Synonym | Link::Narrower(_)
    )
}
