//! The site's own photographs, and the recorded runs on them.

use serde::Deserialize;
use trace::{Run, method::TAU, recordings::Index};

use crate::browser::{fetch, fetch_json};

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Photograph {
    pub id: String,
    pub title: String,
    file: String,
    thumbnail: String,
    pub alt: String,
    pub author: String,
    pub licence: String,
    pub source: String,
    /// Model-labelled.
    pub reference: String,
}

impl Photograph {
    pub fn url(&self) -> String {
        format!("gallery/{}", self.file)
    }

    pub fn thumbnail_url(&self) -> String {
        format!("gallery/{}", self.thumbnail)
    }
}

pub struct Gallery {
    pub photographs: Vec<Photograph>,
    pub recordings: Index,
}

impl Gallery {
    pub async fn fetch() -> Result<Self, String> {
        let (photographs, recordings) = futures::join!(
            fetch_json("gallery/gallery.json"),
            fetch_json("recordings/index.json")
        );
        Ok(Self {
            photographs: photographs?,
            // Without recordings the page still runs the model.
            recordings: recordings.unwrap_or_else(|_| Index {
                default_tau: TAU.default,
                ..Index::default()
            }),
        })
    }

    pub fn find(&self, id: &str) -> Result<&Photograph, String> {
        let found = self.photographs.iter().find(|each| each.id == id);
        found.ok_or_else(|| format!("This site's gallery has no picture called “{id}”."))
    }
}

/// Fetches a recording, by its file in the index.
pub async fn recording(file: &str) -> Result<Run, String> {
    let bytes = fetch(&format!("recordings/{file}")).await?;
    trace::recordings::open(&bytes).map_err(|error| format!("Could not open {file}: {error}"))
}
