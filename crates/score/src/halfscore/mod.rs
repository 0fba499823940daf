//! HalFscore (Chen et al. 2025), estimated without a judging model.
//!
//! Both texts become graphs. `ladder` says how far one word supports another, `support` finds each
//! concept's support in the other graph, `judged` lists the concepts with the best of it, and
//! [`Score::count`] applies the published rule.

mod judged;
mod ladder;
mod reading;
mod support;

use std::collections::{BTreeSet, HashMap};

use trace::score::{Counting, Score};

use self::ladder::Ladder;
use self::reading::Reading;
use self::support::Judge;

/// Changes whenever the same texts could score differently, the parser's changes included.
pub const VERSION: &str = "halfscore-offline-2";

/// The name that a score carries.
pub fn version(counting: Counting) -> String {
    match counting {
        Counting::Published => VERSION.to_owned(),
        Counting::Strict => format!("{VERSION}-strict"),
    }
}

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

/// Whose concepts are judged. A reference cannot list all that is true, so its silence is weaker
/// than its denial. A caption's silence is just what an omission is.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Claimant {
    Caption,
    Reference,
}

/// A caption, and its references merged into one.
pub(crate) struct Pair {
    pub caption: Reading,
    pub reference: Reading,
}

impl Pair {
    pub fn new(caption: &str, references: &[impl AsRef<str>]) -> Self {
        Self {
            caption: Reading::new(&[caption]),
            reference: Reading::new(references),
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
        Ok(self.judge(&pairs[0], Counting::Published))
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
        let compared = pairs.iter().filter(|pair| {
            !pair.caption.graph.objects.is_empty() && !pair.reference.graph.objects.is_empty()
        });
        let terms = compared.flat_map(|pair| pair.caption.terms().chain(pair.reference.terms()));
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

    pub(crate) fn judge(&self, Pair { caption, reference }: &Pair, counting: Counting) -> Score {
        let concepts = |claimant, claims, evidence| {
            let ladder = Ladder {
                vectors: &self.vectors,
                claimant,
            };
            Judge::new(claims, evidence, ladder).concepts()
        };
        Score::count(
            &version(counting),
            counting,
            concepts(Claimant::Caption, caption, reference),
            concepts(Claimant::Reference, reference, caption),
        )
    }
}
