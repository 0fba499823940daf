//! Keeps a run on this device, so that it outlives the page. Each run has a browser cache of its
//! own, so two tabs cannot write over each other's.

use gloo_file::Blob;
use js_sys::{Array, Promise};
use leptos::prelude::window;
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Cache, CacheStorage, Response};

use crate::browser;

const PREFIX: &str = "doubletake-run/";

#[derive(Clone, PartialEq)]
pub struct Store {
    name: String,
    cache: Cache,
}

impl Store {
    pub async fn create() -> Result<Self, String> {
        Self::open(format!("{PREFIX}{}", js_sys::Date::now())).await
    }

    /// The stored runs, newest first.
    pub async fn all() -> Result<Vec<Self>, String> {
        let names: Array = settle(caches()?.keys()).await?;
        let mut stores = Vec::new();
        for name in names.iter().rev().filter_map(|name| name.as_string()) {
            if name.starts_with(PREFIX) {
                stores.push(Self::open(name).await?);
            }
        }
        Ok(stores)
    }

    async fn open(name: String) -> Result<Self, String> {
        let cache = settle(caches()?.open(&name)).await?;
        Ok(Self { name, cache })
    }

    pub async fn delete(&self) -> Result<(), String> {
        settle::<JsValue>(caches()?.delete(&self.name))
            .await
            .map(drop)
    }

    pub async fn put(&self, key: &str, content: &Blob) -> Result<(), String> {
        let response = Response::new_with_opt_blob(Some(content.as_ref()));
        let put = self
            .cache
            .put_with_str(&address(key), &response.map_err(browser::cause)?);
        settle::<JsValue>(put).await.map(drop)
    }

    pub async fn get(&self, key: &str) -> Result<Option<Blob>, String> {
        let found: JsValue = settle(self.cache.match_with_str(&address(key))).await?;
        let Ok(response) = found.dyn_into::<Response>() else {
            return Ok(None);
        };
        let content: web_sys::Blob = settle(response.blob().map_err(browser::cause)?).await?;
        Ok(Some(content.into()))
    }

    pub async fn put_json(&self, key: &str, value: &impl Serialize) -> Result<(), String> {
        self.put(key, &Blob::new(&*trace::batch::line(value))).await
    }

    pub async fn get_json<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>, String> {
        let Some(content) = self.get(key).await? else {
            return Ok(None);
        };
        let json = gloo_file::futures::read_as_text(&content).await;
        let json = json.map_err(|error| error.to_string())?;
        serde_json::from_str(&json).map_err(|error| error.to_string())
    }
}

/// A cache's keys must be addresses, though nothing is ever fetched from these.
fn address(key: &str) -> String {
    format!("/stored-run/{key}")
}

fn caches() -> Result<CacheStorage, String> {
    let caches = window().caches().ok().filter(|caches| caches.is_truthy());
    caches.ok_or_else(|| "this page may not use the browser’s storage".to_owned())
}

async fn settle<T: JsCast>(promise: Promise) -> Result<T, String> {
    let value = JsFuture::from(promise).await.map_err(browser::cause)?;
    Ok(value.unchecked_into())
}
