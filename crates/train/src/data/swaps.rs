//! Makes a true phrase false by changing one object, attribute or number to a plausible other.

use std::collections::{HashMap, HashSet};

use concepts::lexicon::{self, Part};
use concepts::{Kind, Phrase, Span};
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

use super::evidence::{Evidence, Support};
use super::passage::Origin;
use super::reading::Script;
use crate::corpus::{Corpus, checkable};

pub const NUMBERS: [&str; 5] = ["two", "three", "four", "five", "six"];

/// The words that people used in the corpus. Drawing a stand-in as often as people use it keeps a
/// rare word from giving the false phrase away.
pub struct Swaps {
    /// For a noun's lemma, and whether it is plural, each use as written.
    nouns: HashMap<(String, bool), Vec<String>>,
    attributes: HashMap<String, usize>,
}

impl Swaps {
    pub fn new(corpus: &Corpus) -> Self {
        let mut swaps = Self {
            nouns: HashMap::new(),
            attributes: HashMap::new(),
        };
        for text in corpus.pictures.iter().flat_map(|picture| &picture.captions) {
            for phrase in checkable(text) {
                let written = text[phrase.head_span].to_lowercase();
                swaps
                    .nouns
                    .entry((phrase.head.clone(), written != phrase.head))
                    .or_default()
                    .push(written);
                for modifier in phrase.modifiers {
                    *swaps.attributes.entry(modifier.text).or_default() += 1;
                }
            }
        }
        swaps
    }

    /// A noun as people first wrote it, if they did in this number.
    pub fn written(&self, noun: &str, is_plural: bool) -> Option<&str> {
        Some(self.nouns.get(&(noun.to_owned(), is_plural))?.first()?)
    }

    /// False versions of `text`, each ending with its changed phrase. The last phrase comes first, so
    /// that each version finds its beginning still in the cache.
    pub fn falsify(
        &self,
        text: &str,
        evidence: &Evidence,
        most: usize,
        random: &mut impl Rng,
    ) -> Vec<Script> {
        let (mut changes, mut named) = (Vec::new(), HashSet::new());
        for phrase in checkable(text) {
            if evidence.noun(text, &phrase) != Support::Present {
                continue;
            }
            let change = self.attribute(&phrase, evidence, random);
            changes.extend(change.map(|change| (phrase.span.end, change)));
            // A later mention with another noun would contradict the text, not only the picture.
            if named.insert(phrase.head.clone()) && !phrase.predicate && random.random_bool(0.7) {
                changes.extend(
                    self.noun(text, &phrase, evidence, random)
                        .map(|change| (phrase.span.end, change)),
                );
            }
        }
        let mut changes: Vec<_> = changes.sample(random, most).collect();
        changes.sort_by_key(|(_, (span, _))| std::cmp::Reverse(span.start));
        changes
            .into_iter()
            .map(|(end, (span, word))| replace(&text[..*end], span, word))
            .collect()
    }

    fn noun(
        &self,
        text: &str,
        phrase: &Phrase,
        evidence: &Evidence,
        random: &mut impl Rng,
    ) -> Option<(Span, String)> {
        let plural = text[phrase.head_span.clone()].to_lowercase() != phrase.head;
        let others = lexicon::swaps(&phrase.head, Part::Noun)
            .into_iter()
            .filter(|other| !evidence.may_show(other));
        let uses: Vec<&String> = others
            .filter_map(|other| self.nouns.get(&(other.to_owned(), plural)))
            .flatten()
            .collect();
        Some((phrase.head_span.clone(), (*uses.choose(random)?).clone()))
    }

    fn attribute(
        &self,
        phrase: &Phrase,
        evidence: &Evidence,
        random: &mut impl Rng,
    ) -> Option<(Span, String)> {
        let visible: Vec<_> = phrase
            .modifiers
            .iter()
            .filter(|modifier| modifier.kind.is_visible())
            .collect();
        let modifier = visible.choose(random)?;
        let others = match modifier.kind {
            // "One" would need the noun changed too.
            Kind::Count if lexicon::number(&modifier.text)? > 1 => NUMBERS.to_vec(),
            Kind::Count => return None,
            _ => lexicon::swaps(&modifier.text, Part::Attribute),
        };
        let uses = |word: &&str| {
            let word = lexicon::lemma(word, Part::Attribute);
            let is_true = phrase.modifiers.iter().any(|own| own.text == word)
                || evidence.attributes(phrase).any(|said| said.text == word);
            if is_true {
                0
            } else {
                self.attributes.get(&word).copied().unwrap_or(0)
            }
        };
        let uses: Vec<&str> = others
            .iter()
            .flat_map(|word| std::iter::repeat_n(*word, uses(word)))
            .collect();
        Some((modifier.span.clone(), (*uses.choose(random)?).to_owned()))
    }
}

/// Puts `word` in the place of `span`, with the old capital and the right article.
pub fn replace(text: &str, span: &Span, word: &str) -> Script {
    let mut changed = text[..span.start].to_owned();
    let lower = changed.to_ascii_lowercase();
    if let Some(article) = [" a ", " an "]
        .into_iter()
        .find(|article| lower.ends_with(article))
    {
        changed.truncate(changed.len() - article.len() + " a".len());
        changed += if lexicon::takes_an(word) { "n " } else { " " };
    }
    let start = changed.len();
    changed += word;
    if text[span.clone()].starts_with(char::is_uppercase)
        && let Some(initial) = changed.get_mut(start..=start)
    {
        initial.make_ascii_uppercase();
    }
    let origin = Origin::Falsified(start..changed.len());
    Script::caption(origin, &(changed + &text[span.end..]))
}
