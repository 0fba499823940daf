//! What is stored and what is still to download, found without starting a worker.

use js_sys::Array;
use leptos::prelude::window;
use trace::catalog::{CACHE_PREFIX, Known, MANIFEST_FILE, Manifest, PACKED_FOLDER, folder_name};
use wasm_bindgen::prelude::*;
use web_sys::{Cache, CacheStorage, Url};

use super::hub;
use crate::browser::{caches, fetch_json, settle};

/// What to tell the user before a download.
#[derive(Clone, Debug, PartialEq)]
pub struct Download {
    /// `None` for a model that is not known by name.
    pub bytes: Option<u64>,
    pub host: String,
}

/// The stored models, whole or in part.
pub async fn stored() -> Vec<Manifest> {
    let Ok(caches) = caches() else {
        return Vec::new();
    };
    let names = settle::<Array>(caches.keys()).await.unwrap_or_default();
    let mut manifests = Vec::new();
    for name in names.iter().filter_map(|name| name.as_string()) {
        if name.starts_with(CACHE_PREFIX) {
            manifests.extend(stored_manifest(&caches, &name).await);
        }
    }
    manifests
}

pub async fn delete(model: &Manifest) {
    if let Ok(caches) = caches() {
        let folder = folder_name(&model.model, &model.precision);
        _ = settle::<JsValue>(caches.delete(&format!("{CACHE_PREFIX}{folder}"))).await;
    }
}

/// `None` if all of the model is stored.
pub async fn needed_download(model: &str, precision: &str) -> Option<Download> {
    let folder = folder_name(model, precision);
    let is_it = |each: &Manifest| folder_name(&each.model, &each.precision) == folder;
    if stored()
        .await
        .iter()
        .any(|each| is_it(each) && each.is_complete())
    {
        return None;
    }
    let packed = format!("{PACKED_FOLDER}/{folder}/{MANIFEST_FILE}");
    Some(match fetch_json::<Manifest>(&packed).await {
        Ok(packed) => Download {
            bytes: Some(packed.bytes()),
            host: window().location().host().unwrap_or_default(),
        },
        Err(_) => Download {
            bytes: Known::find(model).map(|known| known.bytes),
            host: Url::new(&hub()).map_or_else(|_| hub(), |url| url.host()),
        },
    })
}

async fn stored_manifest(caches: &CacheStorage, name: &str) -> Option<Manifest> {
    let cache: Cache = settle(caches.open(name)).await.ok()?;
    let response: web_sys::Response = settle(cache.match_with_str(&format!("/{MANIFEST_FILE}")))
        .await
        .ok()?;
    let json = settle::<JsValue>(response.text().ok()?)
        .await
        .ok()?
        .as_string()?;
    serde_json::from_str(&json).ok()
}
