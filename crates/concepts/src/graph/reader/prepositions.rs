//! Prepositions: what they attach to.

use super::{Link, Reader, any_animate};
use crate::graph::predicate::Predicate;
use crate::graph::scene::Thing;

use crate::lexicon::{self, Class};
use crate::syntax::{self, Tag};
use crate::{Modifier, Span};

impl Reader<'_, '_> {
    pub(super) fn preposition(&mut self, word: &str, span: &Span) {
        if self.tag(1) == Some(Tag::Preposition) {
            // A particle: "sitting down on".
            return;
        }
        if word == "about" && self.tag(1) == Some(Tag::To) {
            // "About to throw a ball" is read as throwing it.
            return;
        }
        let is_general = |thing: &Thing| {
            let lemma = self.scene.lemma(*thing);
            thing.plural || Class::Vague.has(lemma) || Class::Worn.has(lemma)
        };
        if word == "including" && self.clause.link.is_some() && self.last().iter().all(is_general) {
            // "Playing instruments, including flutes" is playing flutes.
            return;
        }
        if !self.clause.has_subject && self.clause.link.is_none() {
            let link = Link::new(Vec::new(), Some(Predicate::forward(word)), span.clone());
            self.clause.fronted_is_full = self
                .clause
                .fronted
                .as_ref()
                .is_some_and(|(_, objects)| !objects.is_empty());
            self.clause.fronted.get_or_insert((link, Vec::new()));
            return;
        }
        let before = self.tag(if self.tag(-1) == Some(Tag::Preposition) {
            -2
        } else {
            -1
        });
        let (mut subjects, predicate, span) = match (&self.clause.verb, before) {
            (Some(verb), Some(Tag::Verb)) => {
                let predicate = Predicate::of_verb_and(verb.lemma, verb.passive, word);
                (verb.subjects.clone(), predicate, verb.span.start..span.end)
            }
            (_, Some(Tag::Noun | Tag::Pronoun | Tag::Quote)) => (
                self.attachment(word),
                Predicate::forward(word),
                span.clone(),
            ),
            (_, Some(Tag::Comma)) if !self.clause.subjects.is_empty() => (
                self.clause.subjects.clone(),
                Predicate::forward(word),
                span.clone(),
            ),
            _ => (self.doers(), Predicate::forward(word), span.clone()),
        };
        let is_no_relation = matches!(
            word,
            "as" | "like"
                | "than"
                | "due to"
                | "during"
                | "despite"
                | "except"
                | "about"
                | "including"
                | "without"
        );
        if is_no_relation || (predicate.text == "of" && self.tag(1) != Some(Tag::Adjective)) {
            subjects.clear();
        }
        let predicate = self.with_object_in_mind(predicate, &subjects);
        let link = Link::new(subjects, Some(predicate), span);
        let is_particle = matches!(word, "up" | "down" | "out" | "off" | "over" | "around");
        if self.is_stranded() && !is_particle {
            // "The table that the cat is on".
            let earlier = self.scene.topic.clone();
            link.complete(&earlier, self.scene);
        }
        let interrupted = self.clause.link.replace(link);
        if before != Some(Tag::Verb) {
            let list_of_subjects = || Link {
                objects: self.clause.subjects.len(),
                ..Link::new(Vec::new(), None, 0..0)
            };
            self.clause.outer = Some(interrupted.unwrap_or_else(list_of_subjects));
        }
    }

    /// A person in a hat wears it, and one with a beard has it.
    fn with_object_in_mind(&self, predicate: Predicate, subjects: &[Thing]) -> Predicate {
        let Some(object) = self.noun_at(1).map(|noun| noun.phrase.lemma.as_str()) else {
            return predicate;
        };

        match predicate.text.as_str() {
            "in" | "with" if subjects.iter().any(|thing| thing.person) && is_worn(object) => {
                Predicate::forward("wear")
            }
            "with" if any_animate(subjects) && is_body_part(object) => Predicate::forward("have"),
            _ => predicate,
        }
    }

    /// Whom a preposition after a noun is about: that noun, or the subject before it.
    fn attachment(&self, preposition: &str) -> Vec<Thing> {
        let last = self.last();
        let Some(link) = self
            .clause
            .link
            .as_ref()
            .filter(|link| !link.subjects.is_empty())
        else {
            return last;
        };
        let previous = link.text();
        let is_direct = !previous.split(' ').any(syntax::starts_preposition) || previous == "with";
        if last.is_empty() {
            // "Stands in the foreground with a dog", but not "has a mark on its nose".
            return if is_direct {
                last
            } else {
                link.subjects.clone()
            };
        }
        let refers_back = self.tag(1) == Some(Tag::Pronoun)
            || self
                .noun_at(1)
                .is_some_and(|noun| is_body_part(&noun.phrase.lemma));
        let is_possession = matches!(previous, "have" | "with" | "hold" | "wear" | "carry");
        let is_second_place = !is_direct
            && !syntax::starts_preposition(previous.split(' ').next().unwrap_or(""))
            && matches!(preposition, "in" | "on");
        let object = self
            .noun_at(1)
            .map_or("", |noun| noun.phrase.lemma.as_str());
        let is_holder = matches!(preposition, "in" | "on")
            && lexicon::is_any(object, &["furniture", "container", "appliance", "plate"])
            && !lexicon::is_a(object, "vehicle");
        let is_venue = is_direct
            && (Class::Venue.has(lexicon::last_word(object)) || lexicon::is_a(object, "room"));
        let is_instrument = preposition == "with" && object == "hand";
        let stays = refers_back || is_possession || is_second_place || (is_direct && is_holder);
        let goes_to_doer = any_animate(&link.subjects) && (is_venue || is_instrument || !stays);
        let is_more_clothing = previous == "wear" && preposition == "with" && is_worn(object);
        if goes_to_doer || is_more_clothing {
            link.subjects.clone()
        } else {
            last
        }
    }

    /// "On the left" is an attribute. "With writing on the side" relates the writing to its owner.
    pub(super) fn place(&mut self, name: &str, span: &Span) {
        let link = self.clause.link.as_ref();
        let owners = link
            .filter(|link| matches!(link.text(), "with" | "have"))
            .map(|link| link.subjects.clone());
        let follows_place = link
            .is_some_and(|link| link.text().split(' ').any(syntax::starts_preposition))
            && owners.is_none();
        let placed = if self.is_thing(-1) && !follows_place {
            self.last()
        } else {
            self.doers()
        };
        if let Some(side) = ["left", "right"]
            .into_iter()
            .find(|side| name.contains(side))
        {
            let side = Modifier::new(&format!("on the {side}"), span.clone());
            if self.clause.has_subject {
                self.scene.describe(&placed, &side);
            } else {
                self.clause.side = Some(side);
            }
        } else if let Some(owners) = owners.filter(|_| self.is_thing(-1) && name.ends_with(" of")) {
            self.scene.relate(&placed, name, &owners, span);
        }
    }
}

fn is_body_part(lemma: &str) -> bool {
    lexicon::is_a(lemma, "body part")
        || matches!(
            lemma,
            "hair" | "beard" | "mustache" | "mane" | "tail" | "horn" | "tusk" | "fur" | "spot"
        )
}

fn is_worn(lemma: &str) -> bool {
    Class::Worn.has(lemma) || lexicon::is_any(lemma, &["clothing", "footwear"])
}
