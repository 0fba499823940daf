//! HalFscore's published counting rule, applied to concepts whose support is known.
//!
//! An entry is an attribute, a relation, or an object that has no attribute and is the target of
//! no relation. An absent object is one error, however many entries it fills. On objects that are
//! present, each unsupported attribute or relation is one error. An object that is partly present
//! is treated as present by that share.

use crate::score::{Concept, Counting, Kind, Score, Side, Status, Support, Tally};

/// Recall is at most this many times the share of the reference that is about objects which the
/// caption names. The rule alone would give an empty caption half of a dense reference's entries.
const RECALL_BOUND: f64 = 2.0;

impl Score {
    /// Fills in each concept's status and cost from its support, and adds them up.
    pub fn count(
        scorer: &str,
        counting: Counting,
        caption: Vec<Concept>,
        reference: Vec<Concept>,
    ) -> Self {
        let caption = side(caption, counting, Status::Invented);
        let reference = side(reference, counting, Status::Omitted);
        let [precision, recall] = [caption.tally, reference.tally]
            .map(|tally| share(tally.entries - tally.errors(), tally.entries))
            // Rounding in the sums must not lift a score of nothing above another.
            .map(|figure| if figure < 1e-12 { 0.0 } else { figure });
        let f = harmonic_mean(precision, recall);
        Self {
            scorer: scorer.to_owned(),
            precision,
            recall,
            f,
            caption,
            reference,
        }
    }

    /// The published score of the caption's first `bytes`, with no new matching: a reference's
    /// concept is omitted until its best support has been written.
    pub fn up_to(&self, bytes: usize) -> Self {
        if self.reference.concepts.is_empty() {
            return self.clone();
        }
        let mut written = Vec::new();
        // Each concept's index among those written.
        let mut places: Vec<Option<usize>> = Vec::new();
        for mut concept in self.caption.concepts.iter().cloned() {
            concept.spans.retain(|span| span.bytes.end <= bytes);
            let objects: Option<Vec<usize>> = concept
                .objects
                .iter()
                .map(|&old| *places.get(old)?)
                .collect();
            let objects = objects.filter(|_| !concept.spans.is_empty());
            places.push(objects.is_some().then_some(written.len()));
            written.extend(objects.map(|objects| Concept { objects, ..concept }));
        }
        let mut reference = self.reference.concepts.clone();
        for concept in &mut reference {
            let moved = |old: Support| {
                Some(Support {
                    concept: (*places.get(old.concept)?)?,
                    ..old
                })
            };
            concept.support = concept.support.and_then(moved);
        }
        Self::count(&self.scorer, Counting::Published, written, reference)
    }
}

fn side(mut concepts: Vec<Concept>, counting: Counting, unsupported: Status) -> Side {
    let credit = |concept: &Concept| concept.support.map_or(0.0, |support| support.credit);
    let credits: Vec<f64> = concepts.iter().map(credit).collect();
    let entries = entries(&concepts, counting);
    // The entries whose objects the other side has.
    let mut touched = 0.0;
    // What each concept is let off because its object is absent.
    let mut waived = Vec::new();
    for ((concept, &credit), &entries) in concepts.iter_mut().zip(&credits).zip(&entries) {
        let ends = concept.objects.iter();
        let ends: Vec<f64> = ends.filter_map(|&end| credits.get(end)).copied().collect();
        let at_stake = match counting {
            Counting::Published => ends.iter().product(),
            Counting::Strict => 1.0,
        };
        let charged: f64 = concept.excuses.iter().map(|each| each.share()).product();
        concept.cost = (at_stake - credit).max(0.0) * charged * concept.weight as f64;
        concept.status = match credit {
            1.0.. => Status::Matched,
            credit if credit > 0.5 => Status::Partial,
            _ => unsupported,
        };
        waived.push((1.0 - at_stake) * concept.weight as f64);
        touched += entries
            * match ends[..] {
                [object] => object,
                // With one end absent a relation is a quarter there.
                [subject, object] => (subject + object) * (subject + object) / 4.0,
                _ => credit,
            };
    }

    let mut tally = Tally {
        // `sum` of nothing would be -0.
        entries: entries.iter().fold(0.0, |sum, each| sum + each),
        ..Tally::default()
    };
    if unsupported == Status::Omitted {
        let earned = tally.entries - concepts.iter().map(|each| each.cost).sum::<f64>();
        let revoked = share(earned - RECALL_BOUND * touched, waived.iter().sum());
        for (concept, waived) in concepts.iter_mut().zip(waived) {
            concept.cost += revoked * waived;
        }
    }
    for concept in &concepts {
        match concept.kind {
            Kind::Object => tally.objects += concept.cost,
            Kind::Attribute => tally.attributes += concept.cost,
            Kind::Relation => tally.relations += concept.cost,
        }
    }
    Side { concepts, tally }
}

/// How many entries each concept makes.
fn entries(concepts: &[Concept], counting: Counting) -> Vec<f64> {
    let mut entries: Vec<usize> = concepts.iter().map(|each| each.weight).collect();
    if counting == Counting::Published {
        // An object needs no entry of its own if an attribute, or a relation to it, brings it in.
        for concept in concepts {
            if let Some(own) = concept.objects.last().and_then(|&it| entries.get_mut(it)) {
                *own = own.saturating_sub(concept.weight);
            }
        }
    }
    entries.into_iter().map(|count| count as f64).collect()
}

/// A quotient, or 0 where there is nothing to divide by.
pub fn share(part: f64, whole: f64) -> f64 {
    if whole > 0.0 {
        (part / whole).max(0.0)
    } else {
        0.0
    }
}

pub fn harmonic_mean(precision: f64, recall: f64) -> f64 {
    share(2.0 * precision * recall, precision + recall)
}
