//! A converted model in the browser's Cache Storage: one cache a model.

use engine::fetch::Store;
use js_sys::Uint8Array;
use trace::catalog::CACHE_PREFIX;
use wasm_bindgen::prelude::*;
use web_sys::{Cache, Response};

use crate::host::{self, settle};

/// The cache, or why the browser gives none.
pub struct Storage(Result<Cache, String>);

impl Storage {
    pub async fn open(folder: &str) -> Self {
        let caches = host::scope()
            .caches()
            .ok()
            .filter(|caches| caches.is_truthy());
        let Some(caches) = caches else {
            return Self(Err("this browser offers no storage to this page".into()));
        };
        let cache = settle(caches.open(&format!("{CACHE_PREFIX}{folder}"))).await;
        Self(cache.map_err(refusal))
    }
}

fn refusal(error: JsValue) -> String {
    format!(
        "the browser's storage is full or not allowed ({})",
        host::message_of(&error)
    )
}

impl Store for Storage {
    async fn get(&self, name: &str) -> Option<Vec<u8>> {
        let found: JsValue = settle(self.0.as_ref().ok()?.match_with_str(&format!("/{name}")))
            .await
            .ok()?;
        body_of(&found.dyn_into().ok()?).await
    }

    async fn put(&self, name: &str, bytes: &[u8]) -> Result<(), String> {
        let (cache, copy) = (self.0.as_ref()?, Uint8Array::from(bytes));
        let stored = cache.put_with_str(&format!("/{name}"), &host::response_of(&copy));
        let stored = settle::<JsValue>(stored).await;
        host::release(copy);
        stored.map(drop).map_err(refusal)
    }

    async fn remove(&self, name: &str) {
        if let Ok(cache) = &self.0 {
            _ = settle::<JsValue>(cache.delete_with_str(&format!("/{name}"))).await;
        }
    }
}

pub async fn body_of(response: &Response) -> Option<Vec<u8>> {
    let buffer: JsValue = settle(response.array_buffer().ok()?).await.ok()?;
    let view = Uint8Array::new(&buffer);
    let bytes = view.to_vec();
    host::release(view);
    Some(bytes)
}
