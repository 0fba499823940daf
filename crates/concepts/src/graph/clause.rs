//! Reads the units of one sentence from left to right, and adds what they state to the scene.

use super::predicate::Predicate;
use super::scene::{Scene, Thing};
use super::unit::{Noun, Role, Unit};
use crate::lexicon::{self, Class, Form, Kind};
use crate::syntax::{Determiner, Tag};
use crate::{Modifier, Span};

/// The most things that share one role, which bounds the relations that a list can make.
const LONGEST_LIST: usize = 8;

pub(super) fn read(units: &[Unit], scene: &mut Scene) {
    let mut reader = Reader {
        units,
        index: 0,
        scene,
        clause: Clause::default(),
    };
    while let Some(unit) = units.get(reader.index) {
        reader.read(unit);
        reader.index += 1;
    }
    reader.end_clause();
}

/// A relation that has its subject, and takes each noun of the list that follows as an object.
struct Link {
    subjects: Vec<Thing>,
    /// `None` after "is", which makes its object another name for the subject.
    predicate: Option<Predicate>,
    span: Span,
}

/// The verb that a following preposition may belong to.
struct Verb<'a> {
    subjects: Vec<Thing>,
    lemma: &'a str,
    passive: bool,
    span: Span,
}

#[derive(Default)]
struct Clause<'a> {
    subjects: Vec<Thing>,
    has_subject: bool,
    has_verb: bool,
    /// Whom the next verb is about, after "that", "and" or "to".
    actors: Option<Vec<Thing>>,
    /// The latest noun, or list of nouns.
    latest: Vec<Thing>,
    link: Option<Link>,
    verb: Option<Verb<'a>>,
    /// From "On the table, there is": the predicate and its objects, which wait for the subject.
    fronted: Option<(Link, Vec<Thing>)>,
    /// Whether the text has turned from describing to guessing: "suggesting a rainy day".
    guessing: bool,
}

struct Reader<'a, 's> {
    units: &'a [Unit<'a>],
    index: usize,
    scene: &'s mut Scene,
    clause: Clause<'a>,
}

impl<'a> Reader<'a, '_> {
    fn role(&self, offset: isize) -> Option<&'a Role<'a>> {
        Some(&self.units.get(self.index.checked_add_signed(offset)?)?.role)
    }

    fn tag(&self, offset: isize) -> Option<Tag> {
        match self.role(offset)? {
            Role::Word(tag, _) => Some(*tag),
            Role::Noun(_) => Some(Tag::Noun),
            Role::Adjectives(_) => Some(Tag::Adjective),
            Role::Verb { .. } => Some(Tag::Verb),
            Role::Preposition(_) | Role::Place(_) => Some(Tag::Preposition),
        }
    }

    fn is_thing(&self, offset: isize) -> bool {
        matches!(self.tag(offset), Some(Tag::Noun | Tag::Pronoun))
    }

    fn is_tensed(&self, offset: isize) -> bool {
        match self.role(offset) {
            Some(Role::Verb { form, .. }) => matches!(form, Form::S | Form::Base),
            Some(Role::Word(Tag::Be, word)) => *word != "being",
            _ => self.tag(offset) == Some(Tag::Modal),
        }
    }

    fn follows_conjunction(&self) -> bool {
        matches!(self.tag(-1), Some(Tag::And | Tag::Or | Tag::Comma))
    }

    fn read(&mut self, unit: &'a Unit<'a>) {
        match &unit.role {
            Role::Word(Tag::Stop | Tag::Clause, _) => self.end_clause(),
            _ if self.clause.guessing => {}
            Role::Noun(_) | Role::Word(Tag::Pronoun, _) => self.thing(unit),
            Role::Adjectives(modifiers) => self.adjectives(modifiers, unit.negated),
            Role::Verb { word, lemma, form } => self.verb(word, lemma, *form, unit),
            Role::Preposition(word) => self.preposition(word, &unit.span),
            Role::Place(name) => self.place(name, &unit.span),
            Role::Word(Tag::Be | Tag::Colon, _) => self.copula(&unit.span),
            Role::Word(Tag::Relative, _) => self.clause.actors = Some(self.modified()),
            Role::Word(Tag::There, _) if self.clause.has_subject && self.is_tensed(1) => {
                self.end_clause()
            }
            Role::Word(Tag::Quote, words) if !unit.negated => {
                let subjects = if self.tag(-1) == Some(Tag::Noun) {
                    self.clause.latest.clone()
                } else {
                    self.doers()
                };
                let text = format!("\"{words}\"");
                self.scene.describe(
                    &subjects,
                    &Modifier {
                        text,
                        kind: Kind::Other,
                        span: unit.span.clone(),
                    },
                );
            }
            Role::Word(..) => {}
        }
    }

    fn end_clause(&mut self) {
        let clause = std::mem::take(&mut self.clause);
        if !clause.subjects.is_empty() {
            self.scene.topic = clause.subjects;
        }
    }

    /// The subjects of the latest verb or link, or else of the clause.
    fn doers(&self) -> Vec<Thing> {
        let of_verb = self.clause.verb.as_ref().map(|verb| &verb.subjects);
        of_verb
            .or(self.clause.link.as_ref().map(|link| &link.subjects))
            .unwrap_or(&self.clause.subjects)
            .clone()
    }

    /// Whom a participle or a relative clause after a noun is about. In "a man in a hat holding a cup"
    /// it is the man, and in "a wall with a clock hanging on it" the clock.
    fn modified(&self) -> Vec<Thing> {
        let latest = &self.clause.latest;
        let Some(link) = &self.clause.link else {
            return latest.clone();
        };
        let is_animate = |things: &[Thing]| things.iter().any(|thing| thing.animate);
        let predicate = link
            .predicate
            .as_ref()
            .map_or("", |predicate| predicate.text.as_str());
        let acts = matches!(
            self.role(0),
            Some(Role::Verb {
                form: Form::Ing,
                ..
            })
        ) || matches!(self.role(0), Some(Role::Word(_, "who")));
        let is_part = latest
            .iter()
            .any(|&thing| lexicon::is_a(self.scene.lemma(thing), "body part"));
        let goes_to_doer = acts
            && is_animate(&link.subjects)
            && !is_animate(latest)
            && !is_part
            && predicate != "have";
        if latest.is_empty() || goes_to_doer {
            link.subjects.clone()
        } else {
            latest.clone()
        }
    }

    fn thing(&mut self, unit: &Unit) {
        let in_list = self.follows_conjunction();
        let is_governed = matches!(
            self.tag(-1),
            Some(Tag::Preposition | Tag::Verb | Tag::Be | Tag::Not | Tag::Colon)
        ) && !matches!(self.role(-1), Some(Role::Place(_)));
        if !is_governed && self.starts_clause(in_list) {
            let fronted = self
                .clause
                .fronted
                .take()
                .filter(|_| !self.clause.has_subject);
            self.end_clause();
            self.clause.fronted = fronted;
        }
        let things = match &unit.role {
            _ if unit.negated => Vec::new(),
            // "A river or a stream" is one thing.
            _ if self.tag(-1) == Some(Tag::Or)
                && self.is_thing(-2)
                && !self.clause.latest.is_empty() =>
            {
                return;
            }
            Role::Noun(noun) => self.noun(noun),
            Role::Word(_, pronoun) => self.pronoun(pronoun, &unit.span, is_governed),
            _ => Vec::new(),
        };
        if !in_list {
            self.clause.latest.clear();
        }
        extend(&mut self.clause.latest, &things);
        self.clause.actors = None;

        match &self.clause.link {
            Some(Link {
                subjects,
                predicate: Some(predicate),
                span,
            }) if is_governed || in_list => {
                relate(self.scene, subjects, predicate, &things, span);
            }
            Some(Link {
                predicate: None,
                subjects,
                ..
            }) if !subjects.is_empty() => {}
            _ => match &mut self.clause.fronted {
                Some((_, objects)) if is_governed && !self.clause.has_verb => {
                    extend(objects, &things)
                }
                _ => self.subject(&things),
            },
        }
    }

    fn starts_clause(&self, in_list: bool) -> bool {
        let after_comma_and = self.tag(-1) == Some(Tag::And) && self.tag(-2) == Some(Tag::Comma);
        let is_definite = matches!(self.role(0), Some(Role::Noun(noun)) if noun.phrase.determiner == Determiner::Definite);
        let verb_is_near = self.is_tensed(1)
            || (is_definite && self.tag(1) == Some(Tag::Preposition) && self.is_tensed(3));
        if self.tag(-1) == Some(Tag::Relative) {
            return false;
        }
        if self.clause.has_verb {
            return verb_is_near || (after_comma_and && is_definite) || !in_list;
        }
        // "A man on a horse and a dog on the grass".
        let is_like_subject = matches!(self.role(0), Some(Role::Noun(noun)) if lexicon::is_a(&noun.phrase.lemma, "person"))
            && !self.clause.latest.iter().any(|thing| thing.person);
        in_list && self.clause.link.is_some() && (is_like_subject || !self.clause.has_subject)
    }

    fn subject(&mut self, things: &[Thing]) {
        if !self.follows_conjunction() && !things.is_empty() {
            self.clause.subjects.clear();
        }
        extend(&mut self.clause.subjects, things);
        self.clause.has_subject = true;
        self.clause.link = None;
        if let Some((
            Link {
                predicate: Some(predicate),
                span,
                ..
            },
            objects,
        )) = &self.clause.fronted
        {
            relate(self.scene, things, predicate, objects, span);
        }
    }

    /// Records a noun with its owners, and returns the things that it stands for in the clause.
    fn noun(&mut self, noun: &Noun) -> Vec<Thing> {
        let phrase = noun.phrase;
        let mut owners = match (&noun.owner, &phrase.determiner) {
            (Some(owner), _) => self.noun(owner),
            (None, Determiner::Owner(pronoun, span)) => {
                self.scene
                    .resolve(pronoun, span, &self.clause.subjects, &[])
            }
            _ => Vec::new(),
        };
        let is_trait = matches!(
            phrase.lemma.as_str(),
            "color"
                | "colour"
                | "hue"
                | "shade"
                | "tone"
                | "shape"
                | "size"
                | "material"
                | "texture"
                | "finish"
        );
        let renamed = self
            .clause
            .link
            .as_ref()
            .filter(|link| link.predicate.is_none() && self.tag(-1) == Some(Tag::Be));
        let renamed = renamed
            .map(|link| link.subjects.clone())
            .filter(|subjects| !subjects.is_empty());
        if !noun.is_object || renamed.is_some() {
            let wholes = noun.of.as_ref().map(|whole| self.noun(whole));
            if let Some(subjects) = renamed {
                // "The car is a red sedan".
                let name = noun
                    .is_object
                    .then(|| Modifier::new(&phrase.name, phrase.head_span.clone()));
                let name = name.filter(|_| {
                    subjects
                        .iter()
                        .all(|&thing| self.scene.lemma(thing) != phrase.lemma)
                });
                let shown = phrase
                    .modifiers
                    .iter()
                    .filter(|modifier| noun.is_object || modifier.kind.is_visible());
                shown
                    .chain(&name)
                    .for_each(|modifier| self.scene.describe(&subjects, modifier));
                return subjects;
            }
            if is_trait {
                // "The bus has a red color", and "Color: red" under a heading.
                let holders = wholes.or(Some(owners).filter(|owners| !owners.is_empty()));
                let holders = holders.unwrap_or_else(|| {
                    if self.clause.has_subject {
                        self.doers()
                    } else {
                        self.scene.topic.clone()
                    }
                });
                phrase
                    .modifiers
                    .iter()
                    .filter(|m| m.kind.is_visible())
                    .for_each(|m| self.scene.describe(&holders, m));
                return if self.clause.has_subject {
                    Vec::new()
                } else {
                    holders
                };
            }
            // "A view of a city" is the city.
            return wholes.unwrap_or_default();
        }
        let thing = [self.scene.mention(phrase)];
        if noun.owner.is_none()
            && !lexicon::is_a(&phrase.lemma, "body part")
            && self.clause.link.is_some()
        {
            owners.clear();
        }
        let link = match &phrase.determiner {
            Determiner::Owner(_, span) if noun.owner.is_none() => span,
            _ => &noun.link,
        };
        self.scene.relate(&owners, "have", &thing, link);
        if let Some(whole) = &noun.of {
            let wholes = self.noun(whole);
            let predicate =
                Predicate::of_noun(&phrase.lemma, whole.phrase.determiner == Determiner::None);
            relate(self.scene, &thing, &predicate, &wholes, &noun.link);
        }
        thing.to_vec()
    }

    fn pronoun(&mut self, pronoun: &str, span: &Span, is_object: bool) -> Vec<Thing> {
        let doers = self
            .clause
            .link
            .as_ref()
            .map(|link| link.subjects.clone())
            .unwrap_or_default();
        if pronoun == "each other" {
            return doers;
        }
        let excluded = if is_object && !matches!(pronoun, "one" | "another" | "other") {
            doers
        } else {
            Vec::new()
        };
        let found = self
            .scene
            .resolve(pronoun, span, &self.clause.subjects, &excluded);
        if found.is_empty() && matches!(pronoun, "he" | "she" | "him" | "her") {
            return vec![self.scene.someone(span)];
        }
        found
    }

    fn adjectives(&mut self, modifiers: &[Modifier], negated: bool) {
        let described = match self.tag(-1) {
            _ if negated => return,
            Some(Tag::Noun) => self.clause.latest.clone(),
            _ => self.doers(),
        };
        modifiers
            .iter()
            .for_each(|modifier| self.scene.describe(&described, modifier));
    }

    /// Whom the verb at the current unit is about.
    fn actors(&mut self) -> Vec<Thing> {
        if let Some(actors) = self.clause.actors.take() {
            return actors;
        }
        let is_chained = matches!(
            self.tag(-1),
            Some(Tag::Be | Tag::Not | Tag::To | Tag::Verb | Tag::And | Tag::Or | Tag::Adjective)
        );
        if self.is_tensed(0) && !is_chained && self.tag(-1) != Some(Tag::Modal)
            || self.tag(-1) == Some(Tag::Modal)
        {
            let is_second = self.clause.has_verb && self.is_thing(-1);
            self.clause.has_verb = true;
            return if is_second {
                self.clause.latest.clone()
            } else {
                self.clause.subjects.clone()
            };
        }
        match self.tag(-1) {
            Some(Tag::Noun | Tag::Pronoun) => self.modified(),
            None => self.scene.topic.clone(),
            _ if !self.clause.has_subject && self.clause.link.is_none() => self.scene.topic.clone(),
            Some(Tag::Comma) if self.clause.has_verb && !self.clause.subjects.is_empty() => {
                self.clause.subjects.clone()
            }
            Some(Tag::And) if self.is_tensed(0) => self.clause.subjects.clone(),
            _ => self.doers(),
        }
    }

    fn copula(&mut self, span: &Span) {
        let is_there = self.tag(-1) == Some(Tag::There) || !self.clause.has_subject;
        let subjects = if is_there { Vec::new() } else { self.actors() };
        self.clause.has_verb = true;
        self.clause.verb = None;
        self.clause.link = Some(Link {
            subjects,
            predicate: None,
            span: span.clone(),
        });
    }

    fn verb(&mut self, word: &str, lemma: &'a str, form: Form, unit: &Unit) {
        let is_aside = matches!(self.tag(-1), Some(Tag::Comma | Tag::Relative));
        if Class::Reading.has(lemma)
            && !Class::Linking.has(lemma)
            && form != Form::Ed
            && (is_aside || matches!(lemma, "suggest" | "indicate" | "imply"))
        {
            self.clause.guessing = true;
            return;
        }
        let is_inverted = self.clause.fronted.is_some() && !self.clause.has_subject;
        let mut subjects = if is_inverted {
            Vec::new()
        } else {
            self.actors()
        };
        self.clause.has_verb |= is_inverted;
        if unit.negated {
            subjects.clear();
        }
        let span = unit.span.clone();
        let passive = form == Form::Ed && !self.is_thing(1);
        let links = Class::Linking.has(lemma) || Class::Placing.has(lemma) && passive;
        let only_shows = subjects.is_empty() || Class::Reading.has(lemma);
        let predicate = (!only_shows && !links).then(|| Predicate::of_verb(lemma));
        let has_complement = match self.tag(1) {
            Some(Tag::Preposition) => self.has_object(1) || self.has_object(2),
            next => matches!(
                next,
                Some(Tag::Noun | Tag::Pronoun | Tag::To | Tag::Quote | Tag::Verb | Tag::Be)
            ),
        };
        if !has_complement && !links && !only_shows && lemma != "have" {
            let particle = match self.role(1) {
                Some(Role::Preposition(particle)) => format!(" {particle}"),
                _ => String::new(),
            };
            if self.tag(1) != Some(Tag::Adjective) {
                self.scene.describe(
                    &subjects,
                    &Modifier::new(&format!("{word}{particle}"), span.clone()),
                );
            }
        }
        let link_subjects = if only_shows && !links {
            Vec::new()
        } else {
            subjects.clone()
        };
        self.clause.link = Some(Link {
            subjects: link_subjects,
            predicate,
            span: span.clone(),
        });
        self.clause.verb = Some(Verb {
            subjects,
            lemma,
            passive,
            span,
        });
    }

    /// Whether the unit at `offset` is a preposition with a thing after it.
    fn has_object(&self, offset: isize) -> bool {
        matches!(self.role(offset), Some(Role::Preposition(_)))
            && match self.role(offset + 1) {
                Some(Role::Noun(noun)) => noun.is_object || noun.of.is_some(),
                _ => self.is_thing(offset + 1),
            }
    }

    fn preposition(&mut self, word: &str, span: &Span) {
        if matches!(self.role(1), Some(Role::Preposition(_))) {
            // A particle: "sitting down on".
            return;
        }
        let after_particle = matches!(self.role(-1), Some(Role::Preposition(_)));
        let before = self.tag(if after_particle { -2 } else { -1 });
        let (subjects, predicate, span) = match (&self.clause.verb, before) {
            (Some(verb), Some(Tag::Verb)) => {
                let predicate = Predicate::of_verb_and(verb.lemma, verb.passive, word);
                (verb.subjects.clone(), predicate, verb.span.start..span.end)
            }
            _ if !self.clause.has_subject && self.clause.link.is_none() => {
                let link = Link {
                    subjects: Vec::new(),
                    predicate: Some(Predicate::forward(word)),
                    span: span.clone(),
                };
                self.clause.fronted.get_or_insert((link, Vec::new()));
                return;
            }
            (_, Some(Tag::Noun | Tag::Pronoun)) => (
                self.attachment(word),
                Predicate::forward(word),
                span.clone(),
            ),
            _ => (self.doers(), Predicate::forward(word), span.clone()),
        };
        let predicate = match (word, self.role(1)) {
            (
                "as" | "like" | "than" | "due to" | "during" | "despite" | "except" | "about"
                | "including",
                _,
            ) => None,
            ("in", Some(Role::Noun(noun)))
                if predicate.text == "in"
                    && is_worn(&noun.phrase.lemma)
                    && subjects.iter().any(|thing| thing.person) =>
            {
                Some(Predicate::forward("wear"))
            }
            _ => Some(predicate),
        };
        self.clause.link = Some(match predicate {
            Some(_) => Link {
                subjects,
                predicate,
                span,
            },
            None => Link {
                subjects: Vec::new(),
                predicate: Some(Predicate::forward(word)),
                span,
            },
        });
    }

    /// Whom a preposition after a noun is about: that noun, or the subject before it.
    fn attachment(&self, preposition: &str) -> Vec<Thing> {
        let latest = &self.clause.latest;
        let Some(link) = self
            .clause
            .link
            .as_ref()
            .filter(|link| !link.subjects.is_empty())
        else {
            return if latest.is_empty() {
                self.clause.subjects.clone()
            } else {
                latest.clone()
            };
        };
        let previous = link
            .predicate
            .as_ref()
            .map_or("", |predicate| predicate.text.as_str());
        let is_animate = link.subjects.iter().any(|thing| thing.animate);
        let refers_back = matches!(self.role(1), Some(Role::Word(Tag::Pronoun, _)));
        let stays = match preposition {
            _ if latest.is_empty() => false,
            _ if refers_back => true,
            "with" | "of" => !is_animate || !matches!(previous, "in"),
            _ => !is_animate || matches!(previous, "have" | "with"),
        };
        if stays {
            latest.last().copied().into_iter().collect()
        } else {
            link.subjects.clone()
        }
    }

    /// "On the left" is an attribute. "With writing on the side" relates the writing to its owner.
    fn place(&mut self, name: &str, span: &Span) {
        let after_noun = self.is_thing(-1);
        let placed = if after_noun {
            self.clause.latest.clone()
        } else {
            self.doers()
        };
        if let Some(side) = ["left", "right"]
            .into_iter()
            .find(|side| name.contains(side))
        {
            self.scene.describe(
                &placed,
                &Modifier::new(&format!("on the {side}"), span.clone()),
            );
        } else if let Some(link) = self
            .clause
            .link
            .as_ref()
            .filter(|_| after_noun && name.ends_with(" of"))
            && link
                .predicate
                .as_ref()
                .is_some_and(|predicate| matches!(predicate.text.as_str(), "with" | "have"))
        {
            self.scene.relate(&placed, name, &link.subjects, span);
        }
    }
}

fn is_worn(lemma: &str) -> bool {
    Class::Worn.has(lemma)
        || ["clothing", "footwear"]
            .iter()
            .any(|kind| lexicon::is_a(lemma, kind))
}

fn extend(list: &mut Vec<Thing>, things: &[Thing]) {
    list.extend(things.iter().take(LONGEST_LIST.saturating_sub(list.len())));
}

fn relate(
    scene: &mut Scene,
    subjects: &[Thing],
    predicate: &Predicate,
    objects: &[Thing],
    span: &Span,
) {
    let (from, to) = if predicate.reversed {
        (objects, subjects)
    } else {
        (subjects, objects)
    };
    scene.relate(from, &predicate.text, to, span);
}
