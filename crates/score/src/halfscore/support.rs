//! Finds the support for each concept of one graph in the other.

use concepts::lexicon::{self, Link, Part};
use concepts::{Attribute, Object, Relation};
use trace::score::{Rung, Support};

use super::Claimant;
use super::ladder::{Ladder, Match, Stance};
use super::reading::{Reading, verb};

/// The credit for a caption's entry whose objects are there, and whose own word is neither borne out nor
/// opposed. It is also what an opposing word leaves of a guess.
const HALF: f64 = 0.5;

/// A concept of the evidence, by its index among all of them, and what it does for a claim.
type Candidate = (usize, Match);

/// All that the evidence has for one claim.
#[derive(Default)]
pub(super) struct Finding {
    candidates: Vec<Candidate>,
    /// The evidence opposes the claim, and nowhere implies it.
    pub opposed: bool,
}

impl Finding {
    /// Opposition halves every guess.
    fn new(mut candidates: Vec<Candidate>) -> Self {
        let has = |stance| candidates.iter().any(|(_, found)| found.stance == stance);
        let opposed = has(Stance::Opposes) && !has(Stance::Implies);
        if opposed {
            for (_, found) in &mut candidates {
                *found = found.times(HALF);
            }
        }
        Self {
            candidates,
            opposed,
        }
    }

    /// Of equal credits the lowest rung wins, and then the earliest concept.
    pub fn best(&self) -> Option<Support> {
        let credited = self.candidates.iter().filter(|(_, it)| it.credit > 0.0);
        let &(concept, found) = credited
            .min_by(|(_, a), (_, b)| b.credit.total_cmp(&a.credit).then(a.rung.cmp(&b.rung)))?;
        Some(Support {
            concept,
            by: found.rung,
            credit: found.credit,
        })
    }
}

pub(super) struct Judge<'a> {
    pub claims: &'a Reading,
    pub evidence: &'a Reading,
    pub ladder: Ladder<'a>,
    /// For each claimed object. The evidence's objects come first, each at its own index.
    pub objects: Vec<Finding>,
}

impl<'a> Judge<'a> {
    pub fn new(claims: &'a Reading, evidence: &'a Reading, ladder: Ladder<'a>) -> Self {
        let others = &evidence.graph.objects;
        let compare = |claim: &Object| -> Vec<Match> {
            let with = |other: &Object| ladder.compare(&claim.lemma, &other.lemma, Part::Noun);
            others.iter().map(with).collect()
        };
        let mut matches: Vec<_> = claims.graph.objects.iter().map(compare).collect();
        if ladder.claimant == Claimant::Caption {
            discount_taken(&mut matches, others.len());
        }
        let mut judge = Self {
            claims,
            evidence,
            ladder,
            objects: Vec::new(),
        };
        let objects = claims.graph.objects.iter().zip(matches);
        judge.objects = objects.map(|(it, found)| judge.object(it, found)).collect();
        judge
    }

    /// `matches` has one for each of the evidence's objects.
    fn object(&self, claim: &Object, matches: Vec<Match>) -> Finding {
        let across = |word: &str| self.ladder.compare_across(&claim.lemma, word, Part::Noun);
        let mut candidates: Vec<Candidate> = matches.into_iter().enumerate().collect();
        let objects = self.evidence.graph.objects.iter().enumerate();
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
        Finding::new(candidates)
    }

    pub fn attribute(&self, claim: &Attribute) -> Finding {
        let Some((namesake, present)) = self.present(claim.object) else {
            return Finding::default();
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
        let mut finding = Finding::new(candidates);
        if self.earns_half(&finding) {
            let half = Match::open(HALF * present, Rung::Objects);
            finding.candidates.push((namesake, half));
        }
        finding
    }

    pub fn relation(&self, claim: &Relation) -> Finding {
        let Some(((_, subject), (_, object))) =
            self.present(claim.subject).zip(self.present(claim.object))
        else {
            return Finding::default();
        };
        let is_mutual = lexicon::relate(&claim.predicate, "next to", Part::Predicate);
        let is_mutual = matches!(is_mutual, Link::Same | Link::Synonym | Link::Narrower(_));
        let mut candidates = Vec::new();
        for (index, other) in self.relations() {
            let ends =
                |first, second| self.alike(claim.subject, first) * self.alike(claim.object, second);
            let mut offer = |found, alike| {
                candidates.push((index, scaled(found, alike, subject * object)));
            };
            let (ours, theirs) = (&claim.predicate, &other.predicate);
            let words = || self.ladder.compare(ours, theirs, Part::Predicate);
            let forward = ends(other.subject, other.object);
            let reversed = ends(other.object, other.subject);
            if forward > 0.0 {
                offer(words(), forward);
            }
            if reversed > forward {
                if is_mutual {
                    offer(words(), reversed);
                } else if lexicon::are_converse(ours, theirs) {
                    offer(Match::implied(1.0, Rung::Synonym), reversed);
                } else if ours == theirs && !ours.ends_with("with") {
                    offer(Match::OPPOSED, reversed);
                }
            }
        }
        let mut finding = Finding::new(candidates);
        if !self.earns_half(&finding) {
            return finding;
        }
        // Both objects are there. Half of the relation is found if one sentence holds both.
        let half = Match::open(HALF * subject * object, Rung::Objects);
        let seconds: Vec<usize> = self.namesakes(claim.object).collect();
        let together = |&first: &usize| {
            seconds
                .iter()
                .any(|&second| self.evidence.in_one_sentence(first, second))
        };
        let first = self.namesakes(claim.subject).find(together);
        finding.candidates.extend(first.map(|index| (index, half)));
        finding
    }

    fn earns_half(&self, finding: &Finding) -> bool {
        self.ladder.claimant == Claimant::Caption && !finding.opposed
    }

    /// The credit that one of the evidence's objects gives to a claimed one.
    fn alike(&self, claimed: usize, other: usize) -> f64 {
        self.objects[claimed].candidates[other].1.credit
    }

    /// The evidence's objects that are taken for a claimed one.
    fn namesakes(&self, claimed: usize) -> impl Iterator<Item = usize> {
        (0..self.evidence.graph.objects.len())
            .filter(move |&other| self.alike(claimed, other) > HALF)
    }

    /// A claimed object's best support, and its credit.
    fn present(&self, claimed: usize) -> Option<(usize, f64)> {
        self.objects[claimed]
            .best()
            .map(|support| (support.concept, support.credit))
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

/// Takes `[claims][others]`. A sandwich that the caption names is poor evidence for its plate too.
fn discount_taken(matches: &mut [Vec<Match>], others: usize) {
    for other in 0..others {
        if matches.iter().any(|row| row[other].rung <= Rung::Synonym) {
            let column = matches.iter_mut().map(|row| &mut row[other]);
            for found in column.filter(|found| found.rung == Rung::Similar) {
                *found = found.times(HALF);
            }
        }
    }
}

/// The words of a compound before its head.
fn modifiers(object: &Object) -> impl Iterator<Item = &str> {
    object.lemma.split(' ').rev().skip(1)
}
