//! HalFscore's published counting rule, applied to concepts whose support is known.
//!
//! An entry is an attribute, a relation, or an object that has no attribute. An absent object is
//! one error, however many entries it fills. On objects that are present, each unsupported
//! attribute or relation is one error. An object that is partly present is treated as present by
//! that share.

use crate::score::{Concept, Counting, Kind, Score, Side, Status, Support, Tally};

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
            .map(|tally| share(tally.entries - tally.errors(), tally.entries));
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
    // The entries that an object's attributes make, which stand in for its own.
    let mut described = vec![0; concepts.len()];
    for attribute in concepts.iter().filter(|each| each.kind == Kind::Attribute) {
        if let Some(entries) = attribute
            .objects
            .first()
            .and_then(|&object| described.get_mut(object))
        {
            *entries = attribute.weight.saturating_add(*entries);
        }
    }

    let mut tally = Tally::default();
    for (index, concept) in concepts.iter_mut().enumerate() {
        let present: f64 = concept
            .objects
            .iter()
            .filter_map(|&object| credits.get(object))
            .product();
        let (at_stake, entries) = match counting {
            Counting::Published => (present, concept.weight.saturating_sub(described[index])),
            Counting::Strict => (1.0, concept.weight),
        };
        concept.cost = (at_stake - credits[index]).max(0.0) * concept.weight as f64;
        concept.status = match credits[index] {
            1.0.. => Status::Matched,
            credit if credit > 0.5 => Status::Partial,
            _ => unsupported,
        };
        tally.entries += entries as f64;
        match concept.kind {
            Kind::Object => tally.objects += concept.cost,
            Kind::Attribute => tally.attributes += concept.cost,
            Kind::Relation => tally.relations += concept.cost,
        }
    }
    Side { concepts, tally }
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
