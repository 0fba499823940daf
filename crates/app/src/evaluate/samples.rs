//! Sample files, all about the gallery's photographs.

use futures::future::try_join_all;
use gloo_file::Blob;
use serde_json::json;
use trace::batch::line;

use super::files::{Files, Held, Role};
use crate::{
    browser,
    gallery::{Gallery, Photograph},
};

const SYSTEMS: [&str; 3] = [
    "samples/greedy.jsonl",
    "samples/reverse.jsonl",
    "samples/one-line.csv",
];

/// The photographs, their references and their COCO classes.
pub async fn labelled_pictures(gallery: &Gallery) -> Result<Files, String> {
    let reference = |each: &Photograph| {
        line(&json!({ "image": file_name(&each.url()), "caption": each.reference }))
    };
    let references: String = gallery.photographs.iter().map(reference).collect();
    let pictures = gallery.photographs.iter().map(|each| fetch(each.url()));
    let mut files = Files::default();
    *files.list(Role::Pictures) = try_join_all(pictures).await?;
    *files.list(Role::References) = vec![Held::new("references.jsonl", Blob::new(&*references))];
    *files.list(Role::Instances) = vec![fetch("samples/instances.json").await?];
    Ok(files)
}

pub async fn with_captions(gallery: &Gallery) -> Result<Files, String> {
    let mut files = labelled_pictures(gallery).await?;
    *files.list(Role::Captions) = try_join_all(SYSTEMS.map(fetch)).await?;
    Ok(files)
}

async fn fetch(path: impl AsRef<str>) -> Result<Held, String> {
    let bytes = browser::fetch(path.as_ref()).await?;
    Ok(Held::new(file_name(path.as_ref()), Blob::new(&bytes[..])))
}

fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}
