//! The graph under construction, and what pronouns and "the ..." refer to.

use std::collections::HashMap;

use super::{Attribute, Graph, Mention, Object, Relation};
use crate::lexicon::{self, Class, Link, Part};
use crate::syntax::{Determiner, NounPhrase};
use crate::{Modifier, Span};

/// How many of the latest things a pronoun can reach back to.
const MEMORY: usize = 12;

/// One mention of an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Thing {
    pub object: usize,
    pub plural: bool,
    pub person: bool,
    /// A person or an animal.
    pub animate: bool,
}

#[derive(Default)]
pub(super) struct Scene {
    graph: Graph,
    objects: HashMap<String, usize>,
    attributes: HashMap<(usize, String), usize>,
    relations: HashMap<(usize, String, usize), usize>,
    text: usize,
    /// The latest things mentioned, newest last.
    recent: Vec<Thing>,
    /// The latest subject, which pronouns prefer.
    pub topic: Vec<Thing>,
}

impl Scene {
    pub fn start_text(&mut self, index: usize) {
        self.text = index;
        self.recent.clear();
        self.topic.clear();
    }

    pub fn finish(self) -> Graph {
        self.graph
    }

    pub fn lemma(&self, thing: Thing) -> &str {
        &self.graph.objects[thing.object].lemma
    }

    /// Records a noun phrase with its attributes.
    pub fn mention(&mut self, noun: &NounPhrase) -> Thing {
        let known = self
            .antecedent(noun)
            .or_else(|| self.objects.get(&noun.lemma).copied());
        let object = known.unwrap_or_else(|| self.add_object(&noun.name, &noun.lemma));
        let thing = self.thing(object, noun.plural);
        self.refer(thing, &noun.head_span);
        let whole = noun
            .whole
            .as_ref()
            .map(|whole| (self.mention(whole), &whole.head_span));
        if let Some((whole, span)) = whole {
            if lexicon::is_a(self.lemma(whole), "room") {
                self.relate(&[thing], "in", &[whole], span);
            } else {
                self.relate(&[whole], "have", &[thing], span);
            }
        }
        // "One" says no more than the singular does.
        for modifier in noun
            .modifiers
            .iter()
            .filter(|modifier| !matches!(modifier.text.as_str(), "1" | "single"))
        {
            self.describe(&[thing], modifier);
        }
        thing
    }

    fn add_object(&mut self, name: &str, lemma: &str) -> usize {
        let object = *self
            .objects
            .entry(lemma.to_owned())
            .or_insert(self.graph.objects.len());
        if object == self.graph.objects.len() {
            self.graph.objects.push(Object {
                name: name.to_owned(),
                lemma: lemma.to_owned(),
                mentions: Vec::new(),
            });
        }
        object
    }

    fn thing(&self, object: usize, plural: bool) -> Thing {
        let lemma = &self.graph.objects[object].lemma;
        let person = lexicon::is_a(lemma, "person");
        Thing {
            object,
            plural,
            person,
            animate: person || lexicon::is_a(lemma, "animal"),
        }
    }

    fn refer(&mut self, thing: Thing, span: &Span) {
        note(
            &mut self.graph.objects[thing.object].mentions,
            self.text,
            span,
        );
        self.recent.retain(|other| other.object != thing.object);
        if self.recent.len() == MEMORY {
            self.recent.remove(0);
        }
        self.recent.push(thing);
    }

    /// "The court" after "a tennis court", or "the vehicle" after "a bus".
    fn antecedent(&self, noun: &NounPhrase) -> Option<usize> {
        if noun.determiner != Determiner::Definite || self.topic.is_empty() {
            return None;
        }
        let fits = |thing: &&Thing| {
            let lemma = self.lemma(**thing);
            let is_broad = matches!(
                noun.lemma.as_str(),
                "person" | "individual" | "animal" | "vehicle" | "structure"
            );
            thing.plural == noun.plural
                && match lexicon::relate(lemma, &noun.lemma, Part::Noun) {
                    Link::Same => true,
                    Link::Narrower(_) => {
                        (is_broad && !self.objects.contains_key(&noun.lemma))
                            || lexicon::last_word(lemma) == noun.lemma
                    }
                    _ => false,
                }
        };
        self.recent
            .iter()
            .rev()
            .find(fits)
            .map(|thing| thing.object)
    }

    /// What a pronoun stands for: the first fit among `preferred`, the topic and the latest things.
    pub fn resolve(
        &mut self,
        pronoun: &str,
        span: &Span,
        preferred: &[Thing],
        excluded: &[Thing],
    ) -> Vec<Thing> {
        let plural = matches!(
            pronoun,
            "they"
                | "them"
                | "their"
                | "some"
                | "others"
                | "each"
                | "both"
                | "all"
                | "one"
                | "another"
                | "other"
        );
        let is = |thing: &Thing, names: [&str; 3]| lexicon::is_any(self.lemma(*thing), &names);
        let fits = |thing: &Thing| {
            !excluded.contains(thing)
                && match pronoun {
                    "it" | "its" => !thing.plural && !thing.person,
                    "he" | "him" | "his" => {
                        !thing.plural && thing.animate && !is(thing, ["woman", "girl", "female"])
                    }
                    "she" | "her" => {
                        !thing.plural && thing.animate && !is(thing, ["man", "boy", "male"])
                    }
                    "one" | "another" | "other" => thing.plural || preferred.contains(thing),
                    "their" | "they" => thing.plural || thing.person,
                    _ => plural && thing.plural,
                }
        };
        let group = [preferred, &self.topic]
            .into_iter()
            .find(|group| !group.is_empty());
        let found: Vec<Thing> = match group {
            Some(group)
                if group.len() > 1 && matches!(pronoun, "they" | "them" | "their" | "both") =>
            {
                group.to_vec()
            }
            _ => preferred
                .iter()
                .chain(&self.topic)
                .chain(self.recent.iter().rev())
                .copied()
                .find(fits)
                .into_iter()
                .collect(),
        };
        for &thing in &found {
            self.refer(thing, span);
        }
        found
    }

    /// An object that has no noun of its own, such as a "she" with nobody to refer to.
    pub fn implied(&mut self, name: &str, span: &Span) -> Thing {
        let object = self.add_object(name, name);
        let thing = self.thing(object, false);
        self.refer(thing, span);
        thing
    }

    pub fn describe(&mut self, things: &[Thing], modifier: &Modifier) {
        if Class::Empty.has(&modifier.text) || modifier.text.is_empty() {
            return;
        }
        if let Some((noun, verb)) = hidden_relation(&modifier.text)
            && !things.is_empty()
        {
            // "Snow-covered hills" says what "hills covered in snow" says.
            let cover = self.implied(noun, &modifier.span);
            return self.relate(&[cover], verb, things, &modifier.span);
        }
        for thing in things {
            let all = &mut self.graph.attributes;
            let index = *self
                .attributes
                .entry((thing.object, modifier.text.clone()))
                .or_insert(all.len());
            if index == all.len() {
                all.push(Attribute {
                    object: thing.object,
                    value: modifier.text.clone(),
                    kind: modifier.kind,
                    mentions: Vec::new(),
                });
            }
            note(&mut all[index].mentions, self.text, &modifier.span);
        }
    }

    pub fn relate(&mut self, subjects: &[Thing], predicate: &str, objects: &[Thing], span: &Span) {
        for (from, to) in subjects
            .iter()
            .flat_map(|from| objects.iter().map(move |to| (from, to)))
        {
            let (subject, object) = (from.object, to.object);
            // Two men can face each other, but a wall on a wall is a misreading.
            let is_beside =
                || lexicon::relate(predicate, "next to", Part::Predicate) != Link::Unrelated;
            if subject == object && (predicate == "have" || !(from.animate || is_beside())) {
                continue;
            }
            let all = &mut self.graph.relations;
            let index = *self
                .relations
                .entry((subject, predicate.to_owned(), object))
                .or_insert(all.len());
            if index == all.len() {
                all.push(Relation {
                    subject,
                    predicate: predicate.to_owned(),
                    object,
                    mentions: Vec::new(),
                });
            }
            note(&mut all[index].mentions, self.text, span);
        }
    }
}

fn hidden_relation(attribute: &str) -> Option<(&str, &'static str)> {
    let (noun, participle) = attribute.split_once([' ', '-'])?;
    let verb = match participle {
        "covered" | "capped" => "cover",
        "lined" => "line",
        _ => return None,
    };
    lexicon::is_visible(noun).then_some((noun, verb))
}

fn note(mentions: &mut Vec<Mention>, text: usize, span: &Span) {
    let mention = Mention {
        text,
        span: span.clone(),
    };
    if mentions.last() != Some(&mention) {
        mentions.push(mention);
    }
}
