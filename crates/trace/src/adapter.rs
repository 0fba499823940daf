//! Adapters as runs name them, and those that come with the product.

use serde::{Deserialize, Serialize};

use crate::Fingerprint;

/// The adapter that a run was made with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AdapterId {
    /// What trained it: "reverse", "perturb" or "ddpo".
    pub recipe: String,
    /// Of its file.
    pub hash: Fingerprint,
    /// Whether the model writes [`Tag`]s, and ⟨UN⟩ is its own probability of `</UN>`.
    pub writes_tags: bool,
}

/// One of REVERSE's three tokens. They stand between the answer's tokens, and are no part of its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Tag {
    #[serde(rename = "<SPAN>")]
    Span,
    #[serde(rename = "</CN>")]
    Confident,
    #[serde(rename = "</UN>")]
    Unconfident,
}

impl Tag {
    pub const ALL: [Self; 3] = [Self::Span, Self::Confident, Self::Unconfident];

    pub fn text(self) -> &'static str {
        match self {
            Self::Span => "<SPAN>",
            Self::Confident => "</CN>",
            Self::Unconfident => "</UN>",
        }
    }
}

/// An adapter for [`crate::catalog::DEFAULT_MODEL`], named after its recipe.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shipped {
    pub name: &'static str,
    /// The size and [`Fingerprint`] of its file.
    pub bytes: u64,
    pub hash: &'static str,
}

pub const SHIPPED: [Shipped; 3] = [
    Shipped {
        name: "reverse",
        bytes: 4_943_446,
        hash: "201cbb6c3f3782a6",
    },
    Shipped {
        name: "perturb",
        bytes: 3_808_428,
        hash: "c34d04803514d810",
    },
    Shipped {
        name: "ddpo",
        bytes: 987_312,
        hash: "9e4813256317ec8a",
    },
];

impl Shipped {
    pub fn named(name: &str) -> Option<Self> {
        SHIPPED.into_iter().find(|shipped| shipped.name == name)
    }

    /// `None` for an adapter that somebody else trained.
    pub fn with_hash(hash: Fingerprint) -> Option<Self> {
        let hash = hash.to_string();
        SHIPPED.into_iter().find(|shipped| shipped.hash == hash)
    }

    /// Where a site keeps it.
    pub fn file(&self) -> String {
        format!("adapters/{}.safetensors", self.name)
    }
}
