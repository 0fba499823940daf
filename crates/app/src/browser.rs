//! Small wrappers over the browser's own functions.

use base64::{Engine, prelude::BASE64_STANDARD};
use gloo_net::http::Request;
use js_sys::Promise;
use leptos::prelude::*;
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{CacheStorage, FileList, HtmlAnchorElement};

/// Fetches one of the site's own files. The error is a sentence for the visitor.
pub async fn fetch(path: &str) -> Result<Vec<u8>, String> {
    let failed = |cause: String| format!("Could not fetch {path}: {cause}.");
    let response = Request::get(path).send().await;
    let response = response.map_err(|_| failed("the network did not answer".to_owned()))?;
    if !response.ok() {
        return Err(failed(format!("the server said {}", response.status())));
    }
    let bytes = response.binary().await;
    bytes.map_err(|error| failed(error.to_string()))
}

pub async fn fetch_json<T: DeserializeOwned>(path: &str) -> Result<T, String> {
    parse_json(&fetch(path).await?).map_err(|error| format!("Could not read {path}: {error}."))
}

/// Through text, as all JSON here is: a second kind of input would compile each parser again.
pub fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> serde_json::Result<T> {
    serde_json::from_str(&String::from_utf8_lossy(bytes))
}

/// The files that were picked, dropped or pasted.
pub fn files(list: Option<FileList>) -> Vec<gloo_file::File> {
    list.map(|list| gloo_file::FileList::from(list).to_vec())
        .unwrap_or_default()
}

pub async fn read(file: &gloo_file::File) -> Result<Vec<u8>, String> {
    let bytes = read_blob(file).await;
    bytes.map_err(|cause| format!("Could not read {}: {cause}.", file.name()))
}

pub async fn read_blob(file: &gloo_file::Blob) -> Result<Vec<u8>, String> {
    trace::SizeLimit::FILE
        .check(file.size())
        .map_err(|error| error.to_string())?;
    let bytes = gloo_file::futures::read_as_bytes(file).await;
    bytes.map_err(|error| error.to_string())
}

/// Hands `bytes` to the browser as a download.
pub fn save(name: &str, media_type: &str, bytes: &[u8]) {
    /// Long enough for a browser that first asks where to save.
    const KEEP_MS: u32 = 60_000;
    let blob = gloo_file::Blob::new_with_options(bytes, Some(media_type));
    let url = gloo_file::ObjectUrl::from(blob);
    let anchor: HtmlAnchorElement = create("a");
    anchor.set_href(&url);
    anchor.set_download(name);
    anchor.click();
    gloo_timers::callback::Timeout::new(KEEP_MS, move || drop(url)).forget();
}

pub fn data_url(media_type: &str, bytes: &[u8]) -> String {
    format!("data:{media_type};base64,{}", BASE64_STANDARD.encode(bytes))
}

pub fn create<T: JsCast>(tag: &str) -> T {
    let element = document().create_element(tag);
    element.expect("a valid tag").unchecked_into()
}

/// A page that is not served securely has none.
pub fn caches() -> Result<CacheStorage, String> {
    let caches = window().caches().ok().filter(|caches| caches.is_truthy());
    caches.ok_or_else(|| "this page may not use the browser’s storage".to_owned())
}

pub async fn settle<T: JsCast>(promise: Promise) -> Result<T, String> {
    let value = JsFuture::from(promise).await.map_err(cause)?;
    Ok(value.unchecked_into())
}

/// A preference kept on this device. Private windows may keep none.
pub fn preference(key: &str) -> Option<String> {
    let storage = window().local_storage().ok()??;
    storage.get_item(&format!("doubletake.{key}")).ok()?
}

/// Whether it was kept.
pub fn set_preference(key: &str, value: &str) -> bool {
    let storage = window().local_storage().ok().flatten();
    storage.is_some_and(|it| it.set_item(&format!("doubletake.{key}"), value).is_ok())
}

/// Scrolls the page up until the top of the first match is in sight.
pub fn reveal(selector: &str) {
    if let Ok(Some(element)) = document().query_selector(selector)
        && element.get_bounding_client_rect().top() < 0.0
    {
        element.scroll_into_view();
    }
}

/// After the `toggle` event of a `<details>`.
pub fn is_opened(event: &web_sys::Event) -> bool {
    event_target::<web_sys::Element>(event).has_attribute("open")
}

pub fn holds_files(event: &web_sys::DragEvent) -> bool {
    let data = event.data_transfer();
    data.is_some_and(|data| data.types().includes(&"Files".into(), 0))
}

pub fn matches_media(query: &str) -> bool {
    matches!(window().match_media(query), Ok(Some(list)) if list.matches())
}

/// The message of a JavaScript exception.
pub fn cause(error: JsValue) -> String {
    js_sys::Object::from(error).to_string().into()
}
