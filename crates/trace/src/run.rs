//! A run: what was asked, of which model, and what happened.

use serde::{Deserialize, Serialize};

use crate::{Event, Fingerprint, Settings, View, adapter::AdapterId, score::Score};

/// Live, recorded and linked runs are all this.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Run {
    pub picture: Picture,
    pub source: Source,
    /// With every default written out: see [`Settings::resolved`].
    pub settings: Settings,
    pub events: Vec<Event>,
    /// The description that the score was made against. `None` with a score stands for the
    /// gallery picture's own.
    pub reference: Option<String>,
    /// From a link it has the figures, but no concepts.
    pub score: Option<Score>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Picture {
    /// One of the site's pictures, and the fingerprint of its file.
    Gallery { id: String, hash: Fingerprint },
    /// The user's own: the very JPEG that the model was given.
    Own {
        #[serde(with = "as_base64")]
        jpeg: Vec<u8>,
    },
}

/// What computed a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Source {
    /// Such as "SmolVLM-256M-Instruct".
    pub model: String,
    pub model_hash: Fingerprint,
    /// Of the head that gave ⟨UN⟩, if one did.
    pub verifier_hash: Option<Fingerprint>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub adapter: Option<AdapterId>,
    /// "cpu" or "gpu".
    pub device: String,
    /// "int8" or "f32".
    pub precision: String,
}

impl Source {
    /// Whether ⟨UN⟩ is the model's own probability of `</UN>`, and not a head's.
    pub fn writes_tags(&self) -> bool {
        (self.adapter.as_ref()).is_some_and(|adapter| adapter.writes_tags)
    }

    /// Whether anything gives ⟨UN⟩.
    pub fn can_doubt(&self) -> bool {
        self.verifier_hash.is_some() || self.writes_tags()
    }
}

impl Run {
    /// A run in which nothing has happened yet.
    pub fn new(picture: Picture, source: Source, settings: Settings) -> Self {
        Self {
            picture,
            source,
            settings,
            events: Vec::new(),
            reference: None,
            score: None,
        }
    }

    /// The view after the last event.
    pub fn view(&self) -> View {
        View::of(&self.events)
    }

    /// How many tokens it wrote, discarded ones included.
    pub fn written(&self) -> usize {
        let is_token = |event: &&Event| matches!(event, Event::Token(_));
        self.events.iter().filter(is_token).count()
    }

    /// Known once the run has ended.
    pub fn decoder_steps(&self) -> Option<usize> {
        match self.events.last() {
            Some(Event::End(end)) => Some(end.decoder_steps),
            _ => None,
        }
    }
}

pub(crate) mod as_base64 {
    use base64::{Engine, prelude::BASE64_STANDARD};
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub fn serialize<S: Serializer>(bytes: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&BASE64_STANDARD.encode(bytes))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<u8>, D::Error> {
        let text = String::deserialize(deserializer)?;
        BASE64_STANDARD.decode(text).map_err(D::Error::custom)
    }
}
