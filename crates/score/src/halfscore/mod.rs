//! HalFscore (Chen et al. 2025), estimated without a judging model.
//!
//! Both texts become graphs. `ladder` says how far one word supports another, `support` finds each
//! concept's best support in the other graph, and [`Score::count`] applies the published rule.

mod ladder;
mod support;

use std::collections::{BTreeSet, HashMap};

use concepts::Graph;
use trace::score::Score;

/// Changes whenever the same texts could score differently, the parser's changes included.
pub const VERSION: &str = "halfscore-offline-1";

/// Vectors are forgotten beyond this many, about 75 MB.
const REMEMBERED: usize = 50_000;

/// The sentence encoder, all-MiniLM-L6-v2. The ladder's thresholds suit no other.
pub trait Encoder {
    type Error;

    /// A unit vector for each term. Never called with none.
    fn encode(
        &mut self,
        terms: &[String],
    ) -> impl Future<Output = Result<Vec<Vec<f32>>, Self::Error>>;
}

/// Scores captions. It remembers the vectors of the terms that it has met, so keep it.
#[derive(Debug, Default)]
pub struct Scorer {
    vectors: HashMap<String, Vec<f32>>,
}

/// A caption's graph, and the merged graph of its references.
pub(crate) struct Pair {
    pub caption: Graph,
    pub reference: Graph,
}

impl Pair {
    pub fn new(caption: &str, references: &[impl AsRef<str>]) -> Self {
        Self {
            caption: concepts::graph(caption),
            reference: concepts::merged_graph(references),
        }
    }
}

impl Scorer {
    pub async fn score<E: Encoder>(
        &mut self,
        caption: &str,
        references: &[impl AsRef<str>],
        encoder: &mut E,
    ) -> Result<Score, E::Error> {
        let pairs = [Pair::new(caption, references)];
        self.prepare(&pairs, encoder).await?;
        Ok(self.judge(&pairs[0]))
    }

    /// Encodes, in one call, the terms that judging these pairs will need.
    pub(crate) async fn prepare<E: Encoder>(
        &mut self,
        pairs: &[Pair],
        encoder: &mut E,
    ) -> Result<(), E::Error> {
        if self.vectors.len() > REMEMBERED {
            self.vectors.clear();
        }
        let compared = pairs
            .iter()
            .filter(|pair| !pair.caption.objects.is_empty() && !pair.reference.objects.is_empty());
        let terms = compared
            .flat_map(|pair| support::terms(&pair.caption).chain(support::terms(&pair.reference)));
        let new: BTreeSet<&str> = terms
            .filter(|&term| !self.vectors.contains_key(term))
            .collect();
        if !new.is_empty() {
            let new: Vec<String> = new.into_iter().map(str::to_owned).collect();
            let vectors = encoder.encode(&new).await?;
            self.vectors.extend(new.into_iter().zip(vectors));
        }
        Ok(())
    }

    pub(crate) fn judge(&self, Pair { caption, reference }: &Pair) -> Score {
        let ladder = ladder::Ladder {
            vectors: &self.vectors,
        };
        Score::count(
            VERSION,
            support::concepts(caption, reference, &ladder),
            support::concepts(reference, caption, &ladder),
        )
    }
}
