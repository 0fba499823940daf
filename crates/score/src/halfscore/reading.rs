//! One side of a pair: its graph, and what matching needs to know of its texts.

use std::collections::{BTreeSet, HashMap};

use concepts::lexicon::{Link, Part, relate};
use concepts::{Graph, Mention, Relation, Span};

pub(crate) struct Reading {
    pub graph: Graph,
    /// For each object, the sentences that mention it, as the text's index and the sentence's.
    sentences: Vec<BTreeSet<(usize, usize)>>,
    /// For each text, the parts that it is unsure of.
    hedges: Vec<Vec<Span>>,
    /// How many of the texts are not blank.
    pub(super) texts: usize,
}

impl Reading {
    pub(super) fn new(texts: &[impl AsRef<str>]) -> Self {
        let mut graph = concepts::merged_graph(texts);
        drop_idle_postures(&mut graph);
        let spans: Vec<_> = texts
            .iter()
            .map(|text| concepts::sentences(text.as_ref()))
            .collect();
        let sentence = |Mention { text, span }: &Mention| {
            (
                *text,
                spans[*text].partition_point(|sentence| sentence.start <= span.start),
            )
        };
        let sentences = graph
            .objects
            .iter()
            .map(|object| object.mentions.iter().map(sentence).collect())
            .collect();
        let hedges = texts.iter().map(|text| concepts::hedges(text.as_ref()));
        let hedges = hedges.collect();
        let texts = texts
            .iter()
            .filter(|text| !text.as_ref().trim().is_empty())
            .count();
        Self {
            graph,
            sentences,
            hedges,
            texts,
        }
    }

    /// The words that need vectors.
    pub(super) fn terms(&self) -> impl Iterator<Item = &str> {
        let Graph {
            objects,
            attributes,
            relations,
        } = &self.graph;
        let objects = objects
            .iter()
            .flat_map(|object| object.lemma.split(' ').chain([object.lemma.as_str()]));
        let attributes = attributes.iter().map(|attribute| attribute.value.as_str());
        objects.chain(attributes).chain(
            relations
                .iter()
                .flat_map(|each| [&each.predicate, verb(each)]),
        )
    }

    pub(super) fn in_one_sentence(&self, object: usize, other: usize) -> bool {
        !self.sentences[object].is_disjoint(&self.sentences[other])
    }

    pub(super) fn is_hedged(&self, mentions: &[Mention]) -> bool {
        mentions.iter().all(|Mention { text, span }| {
            let hedges = &self.hedges[*text];
            let next = hedges.partition_point(|hedge| hedge.end <= span.start);
            hedges.get(next).is_some_and(|it| it.start <= span.start)
        })
    }

    /// An object counts once for each text that names it, so what several references say weighs more.
    pub(super) fn object_weight(&self, mentions: &[Mention]) -> usize {
        mentions
            .iter()
            .map(|mention| mention.text)
            .collect::<BTreeSet<_>>()
            .len()
    }

    /// An attribute or relation counts if most of the texts state it. No caption could hold every
    /// detail that one of five people chose to give.
    pub(super) fn detail_weight(&self, mentions: &[Mention]) -> usize {
        usize::from(2 * self.object_weight(mentions) > self.texts)
    }
}

/// A cup that stands on a table, or sits on it, is just on it.
fn drop_idle_postures(graph: &mut Graph) {
    let mut places = HashMap::new();
    for mut each in std::mem::take(&mut graph.relations) {
        if let Some(("sit" | "stand" | "lay" | "lie" | "rest", place)) =
            each.predicate.split_once(' ')
            && !is_animate(&graph.objects[each.subject].lemma)
        {
            each.predicate = place.to_owned();
        }
        let key = (each.subject, each.predicate.clone(), each.object);
        let index = *places.entry(key).or_insert(graph.relations.len());
        match graph.relations.get_mut(index) {
            Some(same) => same.mentions.append(&mut each.mentions),
            None => graph.relations.push(each),
        }
    }
}

fn is_animate(noun: &str) -> bool {
    ["person", "animal"].into_iter().any(|class| {
        matches!(
            relate(noun, class, Part::Noun),
            Link::Same | Link::Synonym | Link::Narrower(_)
        )
    })
}

/// The predicate's first word: its verb, if it has one.
pub(super) fn verb(relation: &Relation) -> &str {
    relation.predicate.split(' ').next().unwrap_or_default()
}
