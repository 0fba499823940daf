//! The site's pictures, built in, so that their links can be made and checked anywhere.

use std::sync::LazyLock;

use anyhow::{Context, Result, ensure};
use include_dir::{Dir, include_dir};
use trace::{Fingerprint, Picture};

static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../www/gallery");

pub static GALLERY: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    serde_json::from_slice(contents("gallery.json")).expect("the gallery's index is valid")
});

#[derive(serde::Deserialize)]
pub struct Entry {
    pub id: String,
    file: String,
    pub reference: String,
}

impl Entry {
    pub fn find(id: &str) -> Result<&'static Self> {
        let found = GALLERY.iter().find(|entry| entry.id == id);
        found.with_context(|| format!("the gallery has no picture called \"{id}\""))
    }

    pub fn bytes(&self) -> &'static [u8] {
        contents(&self.file)
    }

    pub fn picture(&self) -> Picture {
        Picture::Gallery {
            id: self.id.clone(),
            hash: Fingerprint::of(self.bytes()),
        }
    }
}

fn contents(name: &str) -> &'static [u8] {
    FILES
        .get_file(name)
        .expect("the gallery has the files that it lists")
        .contents()
}

/// A file as a link can carry it: by name if it is the gallery's, and otherwise compressed.
pub fn shareable(file: &[u8]) -> Result<Picture> {
    Ok(match GALLERY.iter().find(|entry| entry.bytes() == file) {
        Some(entry) => entry.picture(),
        None => Picture::Own {
            jpeg: engine::shareable(file)?,
        },
    })
}

/// The file that a run's model was given.
pub fn file_of(picture: &Picture) -> Result<&[u8]> {
    match picture {
        Picture::Own { jpeg } => Ok(jpeg),
        Picture::Gallery { id, .. } => {
            let entry = Entry::find(id)?;
            ensure!(
                entry.picture() == *picture,
                "its picture \"{id}\" is not the one in this version's gallery"
            );
            Ok(entry.bytes())
        }
    }
}
