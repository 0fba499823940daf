//! Finds the best support for each concept of one graph in the other.

use concepts::lexicon::{self, Link, Part};
use concepts::{Attribute, Graph, Mention, Object, Relation};
use trace::score::{Concept, Kind, Rung, Span, Status, Support};

use super::ladder::{Ladder, Match, Stance};
use super::reading::{Reading, verb};

/// The credit for an entry whose objects are there, and whose own word is neither borne out nor
/// opposed. It is also what an opposing word leaves of a guess.
const HALF: f64 = 0.5;

/// A concept of the evidence, by its index among all of them, and what it does for a claim.
type Candidate = (usize, Match);

/// What it does to an attribute that the evidence has its object and says nothing of it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Silence {
    CostsHalf,
    CostsAll,
}

/// The concepts of `claims`, each with its support in `evidence`.
pub(super) fn concepts(
    silence: Silence,
    claims: &Reading,
    evidence: &Reading,
    ladder: &Ladder,
) -> Vec<Concept> {
    let Graph {
        objects,
        attributes,
        relations,
    } = &claims.graph;
    let mut judge = Judge {
        silence,
        evidence,
        ladder,
        objects: Vec::new(),
    };
    judge.objects = objects.iter().map(|object| judge.object(object)).collect();

    let name = |object: usize| &objects[object].name;
    let mut concepts = Vec::new();
    let mut add =
        |kind, label, word: &str, objects, mentions: &[Mention], candidates: &[Candidate]| {
            let span = |mention: &Mention| Span {
                text: mention.text,
                bytes: mention.span.clone(),
            };
            concepts.push(Concept {
                kind,
                label,
                word: word.to_owned(),
                objects,
                spans: mentions.iter().map(span).collect(),
                weight: match kind {
                    Kind::Object => claims.object_weight(mentions),
                    Kind::Attribute | Kind::Relation => claims.detail_weight(mentions),
                },
                support: best(candidates),
                // Counting fills these in.
                status: Status::Matched,
                cost: 0.0,
            });
        };
    for (object, candidates) in objects.iter().zip(&judge.objects) {
        add(
            Kind::Object,
            object.name.clone(),
            &object.name,
            vec![],
            &object.mentions,
            candidates,
        );
    }
    for each in attributes {
        let label = format!("{} {}", each.value, name(each.object));
        add(
            Kind::Attribute,
            label,
            &each.value,
            vec![each.object],
            &each.mentions,
            &judge.attribute(each),
        );
    }
    for each in relations {
        let label = format!(
            "{} {} {}",
            name(each.subject),
            each.predicate,
            name(each.object)
        );
        let ends = vec![each.subject, each.object];
        add(
            Kind::Relation,
            label,
            &each.predicate,
            ends,
            &each.mentions,
            &judge.relation(each),
        );
    }
    concepts
}

struct Judge<'a> {
    silence: Silence,
    evidence: &'a Reading,
    ladder: &'a Ladder<'a>,
    /// The candidates for each claimed object. The evidence's objects come first, each at its own index.
    objects: Vec<Vec<Candidate>>,
}

impl Judge<'_> {
    fn object(&self, claim: &Object) -> Vec<Candidate> {
        let across = |word: &str| self.ladder.compare_across(&claim.lemma, word, Part::Noun);
        let mut candidates: Vec<Candidate> = Vec::new();
        let objects = self.evidence.graph.objects.iter().enumerate();
        candidates.extend(objects.clone().map(|(index, other)| {
            (
                index,
                self.ladder.compare(&claim.lemma, &other.lemma, Part::Noun),
            )
        }));
        // "A snowy slope", "a pizza box" and "surfs a wave" name things without making them objects.
        for (index, _) in
            objects.filter(|(_, other)| modifiers(other).any(|word| word == claim.lemma))
        {
            candidates.push((index, across(&claim.lemma)));
        }
        let names_a_thing =
            |other: &Attribute| !matches!(other.kind, lexicon::Kind::Colour | lexicon::Kind::Count);
        let attributes = self.attributes().filter(|(_, other)| names_a_thing(other));
        candidates.extend(attributes.map(|(index, other)| (index, across(&other.value))));
        candidates.extend(
            self.relations()
                .map(|(index, other)| (index, across(verb(other)))),
        );
        weigh_opposition(&mut candidates);
        candidates
    }

    fn attribute(&self, claim: &Attribute) -> Vec<Candidate> {
        let Some((namesake, present)) = self.present(claim.object) else {
            return Vec::new();
        };
        let across = |word: &str| {
            self.ladder
                .compare_across(&claim.value, word, Part::Attribute)
        };
        let objects = &self.evidence.graph.objects;
        let mut candidates = Vec::new();
        let mut offer = |index, object: usize, compare: &dyn Fn() -> Match| {
            let alike = self.alike(claim.object, object);
            if alike > 0.0 {
                candidates.push((index, scaled(compare(), alike, present)));
            }
        };
        for (index, other) in self.attributes() {
            offer(index, other.object, &|| {
                self.ladder
                    .compare(&claim.value, &other.value, Part::Attribute)
            });
        }
        // "A tennis player" is borne out by "plays tennis", and "sitting" by "sits on a bench".
        let action = lexicon::lemma(&claim.value, Part::Predicate);
        for (index, other) in self.relations() {
            offer(index, other.subject, &|| match lexicon::relate(
                &action,
                verb(other),
                Part::Predicate,
            ) {
                Link::Same | Link::Synonym | Link::Opposite => {
                    self.ladder.compare(&action, verb(other), Part::Predicate)
                }
                _ => across(&objects[other.object].lemma),
            });
            offer(index, other.object, &|| {
                across(&objects[other.subject].lemma)
            });
        }
        for (index, other) in objects.iter().enumerate() {
            for word in other.lemma.split(' ') {
                offer(index, index, &|| across(word));
            }
        }
        if !weigh_opposition(&mut candidates) && self.silence == Silence::CostsHalf {
            candidates.push((namesake, Match::open(HALF * present, Rung::Objects)));
        }
        candidates
    }

    fn relation(&self, claim: &Relation) -> Vec<Candidate> {
        let Some(((_, subject), (_, object))) =
            self.present(claim.subject).zip(self.present(claim.object))
        else {
            return Vec::new();
        };
        let is_mutual = lexicon::relate(&claim.predicate, "next to", Part::Predicate);
        let is_mutual = matches!(is_mutual, Link::Same | Link::Synonym | Link::Narrower(_));
        let mut candidates = Vec::new();
        for (index, other) in self.relations() {
            let ends =
                |first, second| self.alike(claim.subject, first) * self.alike(claim.object, second);
            let reversed = if is_mutual {
                ends(other.object, other.subject)
            } else {
                0.0
            };
            let alike = ends(other.subject, other.object).max(reversed);
            if alike > 0.0 {
                let found =
                    self.ladder
                        .compare(&claim.predicate, &other.predicate, Part::Predicate);
                candidates.push((index, scaled(found, alike, subject * object)));
            }
        }
        if weigh_opposition(&mut candidates) {
            return candidates;
        }
        // Both objects are there. Half of the relation is found if one sentence holds both, or if
        // one of them stands in the same relation to something else.
        let half = Match::open(HALF * subject * object, Rung::Objects);
        let seconds: Vec<usize> = self.namesakes(claim.object).collect();
        let together = |&first: &usize| {
            seconds
                .iter()
                .any(|&second| self.evidence.in_one_sentence(first, second))
        };
        candidates.extend(
            self.namesakes(claim.subject)
                .find(together)
                .map(|index| (index, half)),
        );
        for (index, other) in self
            .relations()
            .filter(|(_, other)| other.predicate == claim.predicate)
        {
            let end = self
                .alike(claim.subject, other.subject)
                .max(self.alike(claim.object, other.object));
            candidates.push((index, half.times(end)));
        }
        candidates
    }

    /// The credit that one of the evidence's objects gives to a claimed one.
    fn alike(&self, claimed: usize, other: usize) -> f64 {
        self.objects[claimed][other].1.credit
    }

    /// The evidence's objects that are taken for a claimed one.
    fn namesakes(&self, claimed: usize) -> impl Iterator<Item = usize> {
        (0..self.evidence.graph.objects.len())
            .filter(move |&other| self.alike(claimed, other) > HALF)
    }

    /// A claimed object's best support, and its credit.
    fn present(&self, claimed: usize) -> Option<(usize, f64)> {
        best(&self.objects[claimed]).map(|support| (support.concept, support.credit))
    }

    fn attributes(&self) -> impl Iterator<Item = (usize, &Attribute)> {
        let graph = &self.evidence.graph;
        (graph.objects.len()..).zip(&graph.attributes)
    }

    fn relations(&self) -> impl Iterator<Item = (usize, &Relation)> {
        let graph = &self.evidence.graph;
        (graph.objects.len() + graph.attributes.len()..).zip(&graph.relations)
    }
}

/// Scales a match of words by how `alike` their objects are. Only the objects that fit `best`
/// can oppose a claim: a blue truck says nothing against a red car while a car is at hand.
fn scaled(words: Match, alike: f64, best: f64) -> Match {
    if alike >= best {
        words.times(alike)
    } else {
        Match::open(words.credit * alike, words.rung)
    }
}

/// Returns whether the evidence opposes the claim and nowhere implies it. Guesses are then halved.
fn weigh_opposition(candidates: &mut [Candidate]) -> bool {
    let has = |stance| candidates.iter().any(|(_, found)| found.stance == stance);
    let opposed = has(Stance::Opposes) && !has(Stance::Implies);
    if opposed {
        for (_, found) in candidates {
            *found = found.times(HALF);
        }
    }
    opposed
}

/// Of equal credits the lowest rung wins, and then the earliest concept.
fn best(candidates: &[Candidate]) -> Option<Support> {
    let credited = candidates.iter().filter(|(_, found)| found.credit > 0.0);
    let &(concept, found) = credited
        .min_by(|(_, a), (_, b)| b.credit.total_cmp(&a.credit).then(a.rung.cmp(&b.rung)))?;
    Some(Support {
        concept,
        by: found.rung,
        credit: found.credit,
    })
}

/// The words of a compound before its head.
fn modifiers(object: &Object) -> impl Iterator<Item = &str> {
    object.lemma.split(' ').rev().skip(1)
}
