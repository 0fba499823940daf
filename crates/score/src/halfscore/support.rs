//! Finds the best support for each concept of one graph in the other.

use concepts::lexicon::Part;
use concepts::{Graph, Mention};
use trace::score::{Concept, Kind, Rung, Span, Status, Support};

use super::ladder::Ladder;

/// The words of a graph that the ladder compares.
pub(super) fn terms(graph: &Graph) -> impl Iterator<Item = &str> {
    let objects = graph.objects.iter().map(|object| object.lemma.as_str());
    let attributes = graph
        .attributes
        .iter()
        .map(|attribute| attribute.value.as_str());
    objects.chain(attributes).chain(
        graph
            .relations
            .iter()
            .map(|relation| relation.predicate.as_str()),
    )
}

/// The concepts of `claims`, each with its support in `evidence`.
pub(super) fn concepts(claims: &Graph, evidence: &Graph, ladder: &Ladder) -> Vec<Concept> {
    let first_attribute = evidence.objects.len();
    let first_relation = first_attribute + evidence.attributes.len();
    let name = |object: usize| &claims.objects[object].name;
    let mut concepts = Vec::new();

    // [claimed objects, objects in evidence]
    let mut alike: Vec<Vec<(f64, Rung)>> = Vec::new();
    for object in &claims.objects {
        let credits = evidence
            .objects
            .iter()
            .map(|other| ladder.credit(&object.lemma, &other.lemma, Part::Noun));
        alike.push(credits.collect());
        let support = best(0, alike[alike.len() - 1].iter().copied());
        concepts.push(concept(
            Kind::Object,
            object.name.clone(),
            &object.name,
            vec![],
            &object.mentions,
            support,
        ));
    }
    let on = |present: f64, claim: &str, other: &str, part| {
        let (credit, rung) = if present > 0.0 {
            ladder.credit(claim, other, part)
        } else {
            (0.0, Rung::Similar)
        };
        (present * credit, rung)
    };
    for claim in &claims.attributes {
        let credits = evidence.attributes.iter().map(|other| {
            on(
                alike[claim.object][other.object].0,
                &claim.value,
                &other.value,
                Part::Attribute,
            )
        });
        let label = format!("{} {}", claim.value, name(claim.object));
        concepts.push(concept(
            Kind::Attribute,
            label,
            &claim.value,
            vec![claim.object],
            &claim.mentions,
            best(first_attribute, credits),
        ));
    }
    for claim in &claims.relations {
        let credits = evidence.relations.iter().map(|other| {
            let present =
                alike[claim.subject][other.subject].0 * alike[claim.object][other.object].0;
            on(present, &claim.predicate, &other.predicate, Part::Predicate)
        });
        let label = format!(
            "{} {} {}",
            name(claim.subject),
            claim.predicate,
            name(claim.object)
        );
        let ends = vec![claim.subject, claim.object];
        concepts.push(concept(
            Kind::Relation,
            label,
            &claim.predicate,
            ends,
            &claim.mentions,
            best(first_relation, credits),
        ));
    }
    concepts
}

/// The earliest of the best credits, which belong to the other side's concepts from `first` on.
fn best(first: usize, credits: impl Iterator<Item = (f64, Rung)>) -> Option<Support> {
    let supports = credits.zip(first..).map(|((credit, by), concept)| Support {
        concept,
        by,
        credit,
    });
    supports
        .filter(|support| support.credit > 0.0)
        .reduce(|best, next| {
            if next.credit > best.credit {
                next
            } else {
                best
            }
        })
}

fn concept(
    kind: Kind,
    label: String,
    word: &str,
    objects: Vec<usize>,
    mentions: &[Mention],
    support: Option<Support>,
) -> Concept {
    let spans = mentions
        .iter()
        .map(|mention| Span {
            text: mention.text,
            bytes: mention.span.clone(),
        })
        .collect();
    Concept {
        kind,
        label,
        word: word.to_owned(),
        objects,
        spans,
        status: Status::Matched,
        cost: 0.0,
        support,
    }
}
