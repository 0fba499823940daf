//! Text to phrases, and phrases to a graph of objects, attributes and relations.
//!
//! Parsing never fails, does no I/O, and takes time linear in the length of the text. It reads English.
//!
//! ```
//! let text = "Two dogs sit on a red sofa.";
//! let phrases = doubletake_concepts::phrases(text);
//! assert_eq!(&text[phrases[1].span.clone()], "a red sofa");
//!
//! let tuples = doubletake_concepts::graph(text).tuples();
//! assert_eq!(tuples.relations, [["dogs", "sit on", "sofa"]]);
//! ```

mod graph;
pub mod lexicon;
mod phrase;
mod sentence;
mod syntax;

pub use graph::{Attribute, Graph, Mention, Object, Relation, Tuples, graph, merged_graph};
pub use lexicon::Kind;
pub use phrase::{Modifier, Phrase, phrases, phrases_from};
pub use sentence::{hedges, sentence_start, sentences};

/// A range of bytes in the text, on character boundaries.
pub type Span = std::ops::Range<usize>;
