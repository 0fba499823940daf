//! How far one word supports another: by lemma, then synonym, then kind, then the encoder.

use std::collections::HashMap;
use std::ops::Range;

use concepts::lexicon::{Link, Part, kind, relate};
use trace::score::Rung;

use super::Claimant;

/// The cosines over which the encoder's credit rises from nothing to all.
const NOUN_COSINES: Range<f64> = 0.45..0.67;
const ATTRIBUTE_COSINES: Range<f64> = 0.35..0.67;
/// Two texts seldom word the same relation alike, so predicates are given more room.
const PREDICATE_COSINES: Range<f64> = 0.25..0.5;
/// The most that a guess earns: "poodle" where the evidence says "dog", or "on" for "in".
const GUESS: f64 = 0.7;
/// What is left of a kind's credit with each further step through the hierarchy.
const STEP: f64 = 0.5;

/// What a word of the evidence does for a claim.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Match {
    /// From 0 to 1.
    pub credit: f64,
    pub rung: Rung,
    pub stance: Stance,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stance {
    /// The claim follows from the evidence.
    Implies,
    Open,
    /// The evidence names an alternative: blue for red, woman for man.
    Opposes,
}

impl Match {
    pub const NONE: Self = Self::open(0.0, Rung::Similar);
    pub const OPPOSED: Self = Self {
        stance: Stance::Opposes,
        ..Self::NONE
    };

    pub fn implied(credit: f64, rung: Rung) -> Self {
        Self {
            credit,
            rung,
            stance: Stance::Implies,
        }
    }

    pub const fn open(credit: f64, rung: Rung) -> Self {
        Self {
            credit,
            rung,
            stance: Stance::Open,
        }
    }

    pub fn times(self, share: f64) -> Self {
        Self {
            credit: self.credit * share,
            ..self
        }
    }
}

pub(super) struct Ladder<'a> {
    /// For all of `Reading::terms`, on both sides.
    pub vectors: &'a HashMap<String, Vec<f32>>,
    pub claimant: Claimant,
}

impl Ladder<'_> {
    pub fn compare(&self, claim: &str, evidence: &str, part: Part) -> Match {
        let by_steps = |first: f64, steps: u8| {
            let credit = first * STEP.powi(i32::from(steps) - 1);
            credit.max(self.likeness(claim, evidence, part))
        };
        match relate(claim, evidence, part) {
            Link::Same => Match::implied(1.0, Rung::Lemma),
            Link::Synonym => Match::implied(1.0, Rung::Synonym),
            // "An animal" is true of any dog. But a reference's animal may be another one.
            Link::Broader(_) if self.claimant == Claimant::Caption => {
                Match::implied(1.0, Rung::Hypernym)
            }
            Link::Broader(steps) => Match::implied(by_steps(1.0, steps).min(1.0), Rung::Hypernym),
            Link::Narrower(steps) => Match::open(by_steps(GUESS, steps).min(GUESS), Rung::Hypernym),
            // The encoder puts opposites side by side, so it is not asked.
            Link::Opposite => Match::OPPOSED,
            Link::Unrelated if part == Part::Attribute && differ_in_kind(claim, evidence) => {
                Match::NONE
            }
            Link::Unrelated => Match::open(self.likeness(claim, evidence, part), Rung::Similar),
        }
    }

    /// For a word that the evidence uses in another role, as "surfing" stands to "surfer". The
    /// lexicon would read it in the wrong sense, so it only has a veto.
    pub fn compare_across(&self, claim: &str, evidence: &str, part: Part) -> Match {
        if claim == evidence {
            return Match::open(1.0, Rung::Lemma);
        }
        match self.likeness(claim, evidence, part) {
            0.0 => Match::NONE,
            _ if relate(claim, evidence, part) == Link::Opposite => Match::NONE,
            credit => Match::open(credit, Rung::Similar),
        }
    }

    fn likeness(&self, a: &str, b: &str, part: Part) -> f64 {
        let cosine = dot(&self.vectors[a], &self.vectors[b]);
        let (cosines, most) = match part {
            Part::Predicate => (PREDICATE_COSINES, GUESS),
            Part::Noun => (NOUN_COSINES, 1.0),
            Part::Attribute => (ATTRIBUTE_COSINES, 1.0),
        };
        ((cosine - cosines.start) / (cosines.end - cosines.start)).clamp(0.0, most)
    }
}

/// The encoder finds all common adjectives somewhat alike, but a size says nothing of a colour.
/// A material does: steel is grey.
fn differ_in_kind(a: &str, b: &str) -> bool {
    use concepts::Kind::{Colour, Count, Shape, Size};
    let kinds = [kind(a), kind(b)];
    kinds[0] != kinds[1]
        && kinds
            .iter()
            .all(|it| matches!(it, Colour | Count | Shape | Size))
}

/// Separate sums let the compiler use SIMD, and keep the result the same on every machine.
fn dot(a: &[f32], b: &[f32]) -> f64 {
    let mut sums = [0.0f32; 16];
    for (a, b) in a.as_chunks::<16>().0.iter().zip(b.as_chunks::<16>().0) {
        for lane in 0..16 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f32>().into()
}
