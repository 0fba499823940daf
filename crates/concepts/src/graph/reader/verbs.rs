//! Verbs: whom they are about, and whether they state a relation, an attribute or nothing.

use super::{Link, Reader, Verb, any_animate};
use crate::graph::predicate::Predicate;
use crate::graph::scene::Thing;
use crate::graph::unit::{Role, Unit};
use crate::lexicon::{Class, Form};
use crate::syntax::{Determiner, Tag};
use crate::{Modifier, Span};

impl Link {
    /// "The image shows" and "there is" only bring their objects in, which then act as subjects.
    pub(super) fn only_shows(&self) -> bool {
        self.predicate.is_none() && self.subjects.is_empty()
    }
}

impl<'a> Reader<'a, '_> {
    pub(super) fn copula(&mut self, span: &Span) {
        let is_there = self.tag(-1) == Some(Tag::There) || !self.clause.has_subject;
        let subjects = if is_there { Vec::new() } else { self.actors() };
        self.clause.has_verb = true;
        (self.clause.verb, self.clause.outer) = (None, None);
        self.clause.link = Some(Link::new(subjects, None, span.clone()));
    }

    pub(super) fn verb(&mut self, word: &str, lemma: &'a str, form: Form, unit: &Unit) {
        let passive = form == Form::Ed && !self.is_thing(1);
        let links = Class::Linking.has(lemma) || (passive && Class::Placing.has(lemma));
        let reads = Class::Reading.has(lemma) && !links;
        let is_aside = matches!(self.tag(-1), Some(Tag::Comma | Tag::Relative | Tag::To));
        if reads
            && form != Form::Ed
            && (is_aside || matches!(lemma, "suggest" | "indicate" | "imply"))
        {
            self.clause.guessing = true;
            return;
        }
        if !self.clause.has_subject
            && form == Form::Ing
            && self.is_thing(1)
            && self.tag(2) == Some(Tag::Be)
        {
            // "Surrounding the table are four chairs".
            let link = Link::new(
                Vec::new(),
                Some(Predicate::of_verb(lemma)),
                unit.span.clone(),
            );
            self.clause.fronted = Some((link, Vec::new()));
            return;
        }
        // "On the table sits a vase".
        let is_inverted = !self.clause.has_subject && form == Form::S;
        let mut subjects = if is_inverted {
            Vec::new()
        } else {
            self.actors()
        };
        self.clause.has_verb |= is_inverted;
        let predicate = (!subjects.is_empty() && !links).then(|| Predicate::of_verb(lemma));
        // People make and give things. When a picture does, it is a figure of speech.
        let is_literal = if passive {
            lemma == "make"
        } else {
            any_animate(&subjects)
        };
        if unit.negated || (reads && !is_literal) {
            subjects.clear();
        }
        if let Some(predicate) = &predicate
            && self.is_stranded()
        {
            // "The hat the man is wearing".
            predicate.apply(&subjects, &self.scene.topic.clone(), &unit.span, self.scene);
        } else if !links && let Some(posture) = self.posture(word, lemma, form, &unit.span) {
            self.scene.describe(&subjects, &posture);
        }
        self.clause.outer = self
            .clause
            .link
            .take()
            .filter(|_| self.is_thing(-1) && !self.is_tensed(0));
        self.clause.link = Some(Link::new(subjects.clone(), predicate, unit.span.clone()));
        self.clause.verb = Some(Verb {
            subjects,
            lemma,
            passive,
            span: unit.span.clone(),
        });
    }

    /// A verb with nothing to relate its subject to is an attribute: "two bicycles parked".
    fn posture(&self, word: &str, lemma: &str, form: Form, span: &Span) -> Option<Modifier> {
        let posture = Modifier::new(word, span.clone());
        let is_object = |offset| {
            self.noun_at(offset).map_or(self.is_thing(offset), |noun| {
                noun.is_object || noun.of.is_some()
            })
        };
        match (self.role(1), self.tag(2)) {
            _ if matches!(lemma, "have" | "wear")
                || matches!(self.tag(-1), Some(Tag::To | Tag::Preposition)) =>
            {
                None
            }
            (
                Some(Role::Preposition(_)),
                Some(Tag::Noun | Tag::Pronoun | Tag::Adjective | Tag::Verb | Tag::Preposition),
            ) => {
                let is_related =
                    is_object(2) || (self.tag(2) == Some(Tag::Preposition) && is_object(3));
                Some(posture).filter(|posture| !is_related && posture.kind.is_visible())
            }
            (Some(Role::Preposition(particle)), _) => matches!(
                particle.as_str(),
                "up" | "down" | "out" | "over" | "off" | "around" | "outside"
            )
            .then(|| {
                Modifier::new(
                    &format!("{word} {particle}"),
                    span.start..self.units[self.index + 1].span.end,
                )
            }),
            (Some(Role::Noun(_) | Role::Adjectives(_) | Role::Verb { .. }), _) => None,
            (
                Some(
                    Role::Word(Tag::Pronoun | Tag::To | Tag::Quote | Tag::Be | Tag::Colon, _)
                    | Role::Word(_, "that" | "how"),
                ),
                _,
            ) => None,
            _ => (!form.is_tensed() || self.tag(1).is_none_or(|tag| tag == Tag::Stop))
                .then_some(posture),
        }
    }

    /// Whom the verb at the current unit is about.
    fn actors(&mut self) -> Vec<Thing> {
        if let Some(actors) = self.clause.relative.take() {
            return actors;
        }
        let before = self.tag(-1);
        let is_chained = matches!(
            before,
            Some(Tag::Be | Tag::Not | Tag::To | Tag::Verb | Tag::And | Tag::Or)
        );
        if before == Some(Tag::Modal) || (self.is_tensed(0) && !is_chained) {
            let is_second = self.clause.has_verb && self.is_thing(-1);
            self.clause.has_verb = true;
            return if is_second {
                self.last()
            } else {
                self.clause.subjects.clone()
            };
        }
        let of_verb = self.clause.verb.as_ref().map(|verb| verb.subjects.clone());
        match before {
            Some(Tag::Noun | Tag::Pronoun) => self.modified(),
            _ if !self.clause.has_subject && self.clause.link.is_none() => {
                // "... while holding a cup".
                self.clause.has_subject = before == Some(Tag::Clause);
                self.clause.subjects = self.scene.topic.clone();
                self.scene.topic.clone()
            }
            Some(Tag::Comma | Tag::And) if self.is_tensed(0) => self.clause.subjects.clone(),
            Some(Tag::Comma) if self.clause.has_verb && !self.clause.subjects.is_empty() => {
                self.clause.subjects.clone()
            }
            Some(Tag::And | Tag::Or | Tag::To | Tag::Comma) => {
                of_verb.unwrap_or_else(|| self.doers())
            }
            _ => self.doers(),
        }
    }

    /// Whom a participle or a relative clause after a noun is about. In "a man in a hat holding a cup"
    /// it is the man, and in "a wall with a clock hanging on it" the clock.
    pub(super) fn modified(&self) -> Vec<Thing> {
        let last = self.last();
        let Some(link) = &self.clause.link else {
            return last;
        };
        let acts = match self.role(0) {
            Some(Role::Verb {
                lemma,
                form: Form::Ing,
                ..
            }) => !matches!(
                *lemma,
                "hang" | "cover" | "stick" | "line" | "grow" | "lead" | "surround"
            ),
            Some(Role::Word(_, word)) => *word == "who",
            _ => false,
        };
        // "Has an arm resting on the table", but "a man with a beard holding a cup".
        let is_had = link.text() == "have" && self.tag(-2) != Some(Tag::Preposition);
        let is_raised_part = matches!(self.noun_at(-1), Some(noun) if matches!(noun.phrase.determiner, Determiner::Owner(..)) && link.text() == "have");
        let owners = [&link.subjects, &self.clause.subjects]
            .into_iter()
            .find(|things| any_animate(things));
        match owners {
            Some(owners) if acts && !any_animate(&last) && !is_had && !is_raised_part => {
                owners.clone()
            }
            _ if last.is_empty() && self.tag(0) == Some(Tag::Verb) && link.predicate.is_some() => {
                link.subjects.clone()
            }
            _ => last,
        }
    }
}
