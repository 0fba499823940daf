//! A graph's concepts as a score lists them, each with its best support.

use concepts::{Graph, Mention};
use trace::score::{Concept, Excuse, Kind, Span, Status};

use super::support::{Finding, Judge};

/// What nearly every picture has, and few descriptions name.
const BACKDROPS: [&str; 6] = ["sky", "air", "ground", "floor", "wall", "ceiling"];

impl Judge<'_> {
    pub(super) fn concepts(&self) -> Vec<Concept> {
        let Graph {
            objects,
            attributes,
            relations,
        } = &self.claims.graph;
        let name = |object: usize| &objects[object].name;
        let mut concepts = Vec::new();
        for (each, finding) in objects.iter().zip(&self.objects) {
            let is_backdrop = BACKDROPS.contains(&each.lemma.as_str());
            let excuse = is_backdrop.then_some(Excuse::Backdrop);
            concepts.push(Concept {
                label: each.name.clone(),
                weight: self.claims.object_weight(&each.mentions),
                ..self.concept(Kind::Object, &each.name, &each.mentions, finding, excuse)
            });
        }
        let excuse = Some(Excuse::Unopposed);
        for each in attributes {
            let finding = &self.attribute(each);
            concepts.push(Concept {
                label: format!("{} {}", each.value, name(each.object)),
                objects: vec![each.object],
                ..self.concept(
                    Kind::Attribute,
                    &each.value,
                    &each.mentions,
                    finding,
                    excuse,
                )
            });
        }
        for each in relations {
            let (word, finding) = (&each.predicate, &self.relation(each));
            concepts.push(Concept {
                label: format!("{} {word} {}", name(each.subject), name(each.object)),
                objects: vec![each.subject, each.object],
                ..self.concept(Kind::Relation, word, &each.mentions, finding, excuse)
            });
        }
        concepts
    }

    /// `excuse` holds for a claim that nothing opposes.
    fn concept(
        &self,
        kind: Kind,
        word: &str,
        mentions: &[Mention],
        finding: &Finding,
        excuse: Option<Excuse>,
    ) -> Concept {
        let support = finding.best();
        let mut excuses = Vec::new();
        // The paper's one reference is dense. Several are brief as a rule, and leave much unsaid.
        if self.evidence.texts > 1 && support.is_none_or(|it| it.credit < 1.0) {
            excuses.extend(self.claims.is_hedged(mentions).then_some(Excuse::Hedged));
            excuses.extend(excuse.filter(|_| !finding.opposed));
        }
        let span = |mention: &Mention| Span {
            text: mention.text,
            bytes: mention.span.clone(),
        };
        Concept {
            kind,
            label: String::new(),
            word: word.to_owned(),
            objects: Vec::new(),
            spans: mentions.iter().map(span).collect(),
            weight: self.claims.detail_weight(mentions),
            support,
            excuses,
            // Counting fills these in.
            status: Status::Matched,
            cost: 0.0,
        }
    }
}
