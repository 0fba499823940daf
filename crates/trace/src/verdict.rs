//! What reproducing a run found.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Event, Run, score::Score};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Every choice, entropy and ⟨UN⟩ is the same, to the precision of a link.
    Identical,
    /// The numbers differ only as other hardware makes them, and so do this many choices.
    Consistent {
        near_ties: usize,
    },
    Differs(Difference),
}

/// The first place at which a run is not what the model gives.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Difference {
    /// An index into the run's events.
    pub event: usize,
    /// Counted from 1 in the order of writing, discarded tokens included.
    pub token: usize,
    pub what: String,
    /// The likeliest reason.
    pub cause: String,
}

impl Difference {
    pub fn new(run: &Run, event: usize, what: String, cause: String) -> Self {
        let so_far = run.events.iter().take(event + 1);
        let tokens = so_far.filter(|event| matches!(event, Event::Token(_)));
        Self {
            event,
            token: tokens.count().max(1),
            what,
            cause,
        }
    }
}

impl Verdict {
    /// Extends the verdict to the run's score, given the score that its text gets here.
    pub fn with_score(self, run: &Run, here: &Score) -> Self {
        /// A link rounds each figure to half of this.
        const SLACK: f64 = 1e-4;
        let figures = |score: &Score| [score.precision, score.recall, score.f];
        let Some(claimed) = run
            .score
            .as_ref()
            .filter(|_| !matches!(self, Self::Differs(_)))
        else {
            return self;
        };
        if figures(claimed)
            .iter()
            .zip(figures(here))
            .all(|(a, b)| (a - b).abs() <= SLACK)
        {
            return self;
        }
        let show = |score| {
            figures(score)
                .map(|figure| format!("{:.1}", 100.0 * figure))
                .join("/")
        };
        let what = format!(
            "the run claims a score of {}, but its text gets {}",
            show(claimed),
            show(here)
        );
        let cause = if claimed.scorer == here.scorer {
            "it was edited"
        } else {
            "it was scored by another version of Doubletake"
        };
        Self::Differs(Difference::new(
            run,
            run.events.len().saturating_sub(1),
            what,
            cause.to_owned(),
        ))
    }

    pub fn name(&self) -> &'static str {
        match self {
            Self::Identical => "identical",
            Self::Consistent { .. } => "consistent",
            Self::Differs(_) => "differs",
        }
    }
}

/// The explanation that goes with [`Verdict::name`], in whole sentences.
impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Identical => write!(f, "Every choice, entropy and ⟨UN⟩ value came out the same."),
            Self::Consistent { near_ties } => {
                write!(
                    f,
                    "The numbers differ slightly, as they do between devices, and "
                )?;
                match near_ties {
                    0 => write!(f, "every choice came out the same."),
                    1 => write!(f, "one near tie fell the other way."),
                    _ => write!(f, "{near_ties} near ties fell the other way."),
                }
            }
            Self::Differs(Difference {
                token, what, cause, ..
            }) => {
                write!(f, "At token {token}, {what}. Most likely {cause}.")
            }
        }
    }
}
