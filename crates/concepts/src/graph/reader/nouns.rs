//! Nouns and pronouns: which things they name, and what part they play in the clause.

use super::{Link, Reader, any_animate, extend};
use crate::graph::predicate::Predicate;
use crate::graph::scene::Thing;
use crate::graph::unit::{Noun, Role, Unit};
use crate::lexicon::{self, Class, Form, Kind};
use crate::syntax::{Determiner, Tag};
use crate::{Modifier, Span};

impl Reader<'_, '_> {
    pub(super) fn thing(&mut self, unit: &Unit) {
        let in_list = self.follows_conjunction()
            && (self.clause.has_subject || self.tag(-1) != Some(Tag::Comma));
        let is_governed = matches!(
            self.tag(-1),
            Some(Tag::Preposition | Tag::Verb | Tag::Be | Tag::Not)
        );
        let follows_thing = in_list && self.is_thing(-2) && !self.clause.latest.is_empty();
        if follows_thing
            && ((unit.hedged && self.tag(-1) == Some(Tag::Comma)) || self.tag(-1) == Some(Tag::Or))
        {
            // "A river or a stream" and "a drink, likely a cocktail" are one thing each.
            return;
        }
        if self.clause.has_subject && (self.is_thing(-1) || self.tag(-1) == Some(Tag::Relative)) {
            let described = self.last();
            self.end_clause();
            (self.scene.topic, self.clause.is_about_topic) = (described, true);
        } else if !is_governed && self.starts_clause(in_list) {
            self.start_clause();
        } else if in_list {
            self.resume_outer_list();
        }
        let things = match &unit.role {
            _ if unit.negated => Vec::new(),
            Role::Noun(noun) => self
                .rename(noun)
                .or_else(|| self.made_of(noun))
                .unwrap_or_else(|| self.noun(noun)),
            Role::Word(_, pronoun) => self.pronoun(pronoun, &unit.span, is_governed),
            _ => Vec::new(),
        };
        if !in_list {
            self.clause.latest.clear();
        }
        extend(&mut self.clause.latest, &things);
        self.clause.relative = None;
        self.assign(&things, is_governed);
    }

    /// Makes the things objects of the open link, or else subjects.
    fn assign(&mut self, things: &[Thing], is_governed: bool) {
        let is_bare = self.is_bare();
        let (in_list, is_placed) = (self.follows_conjunction(), self.is_placed_on_owner());
        let follows_and = self.tag(-1) == Some(Tag::And);
        match (&mut self.clause.link, &mut self.clause.fronted) {
            (Some(link), _)
                if (is_governed || in_list) && (self.clause.has_subject && !link.only_shows()) =>
            {
                link.first_is_bare |= link.objects == 0 && is_bare;
                link.objects += 1;
                if !(is_placed && matches!(link.text(), "have" | "with")) {
                    link.complete(things, self.scene);
                }
            }
            (None, Some((_, objects)))
                if !self.clause.has_subject && (is_governed || follows_and) =>
            {
                if !self.clause.fronted_is_full {
                    extend(objects, things);
                }
            }
            _ => self.subject(things),
        }
    }

    /// Whether the current unit is a noun with no determiner.
    fn is_bare(&self) -> bool {
        self.noun_at(0)
            .is_some_and(|noun| noun.phrase.determiner == Determiner::None)
    }

    /// "A plate with food on it" says where the food is, and no more.
    fn is_placed_on_owner(&self) -> bool {
        let offset = if self.tag(1) == Some(Tag::Verb) { 2 } else { 1 };
        self.tag(offset) == Some(Tag::Preposition)
            && matches!(self.role(offset + 1), Some(Role::Word(_, "it" | "them")))
    }

    fn starts_clause(&self, in_list: bool) -> bool {
        let Some(noun) = self.noun_at(0) else {
            // "..., some standing and others sitting".
            return self.clause.has_subject;
        };
        let is_definite = noun.phrase.determiner == Determiner::Definite;
        if self.clause.has_verb {
            let is_placed = self.tag(1) == Some(Tag::Preposition) && self.is_tensed(3);
            let after_comma_and =
                self.tag(-1) == Some(Tag::And) && self.tag(-2) == Some(Tag::Comma);
            let has_participle = self.tag(-1) == Some(Tag::Comma)
                && matches!(noun.phrase.determiner, Determiner::Owner(..))
                && matches!(self.tag(1), Some(Tag::Verb | Tag::Adjective));
            return !in_list
                || self.is_tensed(1)
                || is_placed
                || has_participle
                || (is_definite && after_comma_and);
        }
        // "A man on a horse and a boy on the grass".
        let is_new_person = lexicon::is_a(&noun.phrase.lemma, "person")
            && !self.clause.latest.iter().any(|thing| thing.person);
        self.clause.link.is_some() && ((in_list && is_new_person) || !self.clause.has_subject)
    }

    fn start_clause(&mut self) {
        let waiting = (!self.clause.has_subject)
            .then(|| (self.clause.fronted.take(), self.clause.side.take()));
        self.end_clause();
        (self.clause.fronted, self.clause.side) = waiting.unwrap_or_default();
    }

    /// After "has a sofa with cushions", "a table" goes back to "has", and "blankets" would not.
    fn resume_outer_list(&mut self) {
        let (Some(inner), Some(outer)) = (&self.clause.link, &self.clause.outer) else {
            return;
        };
        let is_bare = self.is_bare();
        let has_comma = self.tag(-1) == Some(Tag::Comma) || self.tag(-2) == Some(Tag::Comma);
        let is_parallel =
            matches!(self.role(1), Some(Role::Preposition(word)) if word == inner.text());
        if is_parallel || (has_comma && (outer.objects > 1 || (inner.first_is_bare && !is_bare))) {
            self.clause.link = self.clause.outer.take();
            self.clause.latest.clear();
        }
    }

    fn subject(&mut self, things: &[Thing]) {
        if !self.follows_conjunction() && !things.is_empty() {
            self.clause.subjects.clear();
        }
        extend(&mut self.clause.subjects, things);
        self.clause.has_subject = true;
        if let Some((link, objects)) = &self.clause.fronted {
            Link {
                subjects: things.to_vec(),
                ..link.clone()
            }
            .complete(objects, self.scene);
        }
        if let Some(side) = self.clause.side.take() {
            self.scene.describe(things, &side);
        }
        self.clause.link = None;
    }

    /// "The car is a red sedan" describes the car.
    fn rename(&mut self, noun: &Noun) -> Option<Vec<Thing>> {
        let link = self
            .clause
            .link
            .as_ref()
            .filter(|link| link.predicate.is_none() && !link.subjects.is_empty())?;
        if self.tag(-1) != Some(Tag::Be) || noun.owner.is_some() {
            return None;
        }
        let (subjects, phrase) = (link.subjects.clone(), noun.phrase);
        if let Some(whole) = noun.of.as_ref().filter(|_| phrase.lemma == "part") {
            let wholes = self.noun(whole);
            self.scene
                .relate(&subjects, "part of", &wholes, &phrase.head_span);
        }
        let is_news = noun.is_object
            && subjects
                .iter()
                .all(|&thing| self.scene.lemma(thing) != phrase.lemma);
        let name = is_news.then(|| Modifier::new(&phrase.name, phrase.head_span.clone()));
        let shown = phrase
            .modifiers
            .iter()
            .filter(|modifier| noun.is_object || modifier.kind.is_visible());
        for modifier in shown.chain(&name) {
            self.scene.describe(&subjects, modifier);
        }
        Some(subjects)
    }

    /// "A table made of wood" says what "a wooden table" says.
    fn made_of(&mut self, noun: &Noun) -> Option<Vec<Thing>> {
        let link = self
            .clause
            .link
            .as_ref()
            .filter(|link| link.text() == "make of")?;
        let material = material(noun)?;
        self.scene.describe(&link.subjects, &material);
        Some(Vec::new())
    }

    /// Records a noun with its owners, and returns the things that it stands for in the clause.
    fn noun(&mut self, noun: &Noun) -> Vec<Thing> {
        let phrase = noun.phrase;
        let (owners, link) = match (&noun.owner, &phrase.determiner) {
            (Some(owner), _) => (self.noun(owner), &noun.link),
            (None, Determiner::Owner(pronoun, span)) => (
                self.scene
                    .resolve(pronoun, span, &self.clause.subjects, &[]),
                span,
            ),
            _ => (Vec::new(), &noun.link),
        };
        if !noun.is_object {
            // "A view of a city" is the city, but "the focus of the room is a table" is not about the room.
            let wholes = noun.of.as_ref().map(|whole| self.noun(whole));
            if self.tag(1) == Some(Tag::Be) && self.noun_at(2).is_some_and(|next| next.is_object) {
                return Vec::new();
            }
            let holders = wholes
                .or(Some(owners)
                    .filter(|owners| !owners.is_empty() && Class::Trait.has(&phrase.lemma)));
            return if Class::Trait.has(&phrase.lemma) {
                self.trait_of(noun, holders)
            } else {
                holders.unwrap_or_default()
            };
        }
        let thing = [self.scene.mention(phrase)];
        // "Riding his bike" says little about who owns it.
        if noun.owner.is_some()
            || self.clause.link.is_none()
            || lexicon::is_a(&phrase.lemma, "body part")
        {
            self.scene.relate(&owners, "have", &thing, link);
        }
        if let Some(whole) = &noun.of {
            if let Some(material) = material(whole) {
                // "A wall of brick".
                self.scene.describe(&thing, &material);
                return thing.to_vec();
            }
            let wholes = self.noun(whole);
            let predicate =
                Predicate::of_noun(&phrase.lemma, whole.phrase.determiner == Determiner::None);
            predicate.apply(&thing, &wholes, &noun.link, self.scene);
            // In "a photo of a man sitting", the man sits.
            let acts = matches!(
                self.role(1),
                Some(Role::Verb {
                    form: Form::Ing,
                    ..
                })
            );
            if acts
                && self.clause.link.is_none()
                && any_animate(&wholes)
                && !lexicon::is_a(&phrase.lemma, "body part")
            {
                return wholes;
            }
        }
        thing.to_vec()
    }

    /// "The bus has a red color", "the color of the bus", and "Color: red" under a heading.
    fn trait_of(&mut self, noun: &Noun, holders: Option<Vec<Thing>>) -> Vec<Thing> {
        let is_subject = !self.clause.has_subject;
        let holders = holders.unwrap_or_else(|| {
            if is_subject {
                self.scene.topic.clone()
            } else {
                self.doers()
            }
        });
        for modifier in noun
            .phrase
            .modifiers
            .iter()
            .filter(|modifier| modifier.kind.is_visible())
        {
            self.scene.describe(&holders, modifier);
        }
        if is_subject || noun.of.is_some() {
            holders
        } else {
            Vec::new()
        }
    }

    fn pronoun(&mut self, pronoun: &str, span: &Span, is_object: bool) -> Vec<Thing> {
        let doers = self
            .clause
            .link
            .as_ref()
            .map(|link| link.subjects.clone())
            .unwrap_or_default();
        if pronoun == "each other" {
            return doers.last().copied().into_iter().collect();
        }
        let excluded = if is_object && !matches!(pronoun, "one" | "another" | "other") {
            doers
        } else {
            Vec::new()
        };
        let owners = self
            .clause
            .outer
            .as_ref()
            .map(|outer| &outer.subjects)
            .filter(|owners| !owners.is_empty());
        let found = self.scene.resolve(
            pronoun,
            span,
            owners.unwrap_or(&self.clause.subjects),
            &excluded,
        );
        let unnamed = match pronoun {
            "he" | "him" => "man",
            "she" | "her" => "woman",
            _ => return found,
        };
        if found.is_empty() {
            vec![self.scene.implied(unnamed, span)]
        } else {
            found
        }
    }
}

fn material(noun: &Noun) -> Option<Modifier> {
    let phrase = noun.phrase;
    let material = Modifier::new(
        lexicon::as_attribute(&phrase.lemma),
        phrase.head_span.clone(),
    );
    (material.kind == Kind::Material && phrase.determiner == Determiner::None).then_some(material)
}
