//! A text as objects, their attributes and the relations between them.

mod predicate;
mod reader;
mod scene;
mod unit;

use serde::{Deserialize, Serialize};

use crate::lexicon::Kind;
use crate::{Span, sentence, syntax};

/// Each concept appears once, however often it is mentioned. What the text denies is left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Graph {
    pub objects: Vec<Object>,
    pub attributes: Vec<Attribute>,
    pub relations: Vec<Relation>,
}

/// Where a concept is stated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Mention {
    /// Which of the merged texts; 0 if there is only one.
    pub text: usize,
    pub span: Span,
}

/// All the things of one name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Object {
    /// As first written, in lower case: "teddy bears".
    pub name: String,
    /// "teddy bear".
    pub lemma: String,
    /// Its head nouns, and the pronouns that stand for it.
    pub mentions: Vec<Mention>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attribute {
    /// An index into [`Graph::objects`].
    pub object: usize,
    pub value: String,
    pub kind: Kind,
    pub mentions: Vec<Mention>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Relation {
    /// An index into [`Graph::objects`], as is `object`.
    pub subject: usize,
    /// A verb's lemma, a preposition or both: "hold", "next to", "sit on".
    pub predicate: String,
    pub object: usize,
    /// The words that state it, such as "sitting on".
    pub mentions: Vec<Mention>,
}

/// A graph as plain strings.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tuples {
    pub objects: Vec<String>,
    /// Object and attribute.
    pub attributes: Vec<[String; 2]>,
    /// Subject, predicate and object.
    pub relations: Vec<[String; 3]>,
}

impl Graph {
    pub fn tuples(&self) -> Tuples {
        let name = |object: usize| self.objects[object].name.clone();
        Tuples {
            objects: (0..self.objects.len()).map(name).collect(),
            attributes: self
                .attributes
                .iter()
                .map(|a| [name(a.object), a.value.clone()])
                .collect(),
            relations: self
                .relations
                .iter()
                .map(|r| [name(r.subject), r.predicate.clone(), name(r.object)])
                .collect(),
        }
    }
}

/// The graph of one text.
pub fn graph(text: &str) -> Graph {
    merged_graph(&[text])
}

/// One graph of several descriptions of the same picture.
pub fn merged_graph(texts: &[impl AsRef<str>]) -> Graph {
    let mut scene = scene::Scene::default();
    for (index, text) in texts.iter().enumerate() {
        let text = text.as_ref();
        scene.start_text(index);
        for sentence in sentence::pieces(text, 0) {
            let chunks = syntax::parse(text, sentence).items;
            reader::read(&unit::units(&chunks), &mut scene);
        }
    }
    scene.finish()
}
