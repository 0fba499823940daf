//! What the worker needs of JavaScript.

use js_sys::{Function, Promise, Uint8Array};
use trace::protocol::FromWorker;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{AbortController, Response, WorkerGlobalScope};

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = postMessage)]
    fn post_message(message: &str);

    /// Defined in `js/worker.js`.
    #[wasm_bindgen(js_name = nextTask)]
    fn next_task() -> Promise;

    /// Defined in `js/worker.js`. Returns a timer.
    #[wasm_bindgen(js_name = abortAfter)]
    pub fn abort_after(controller: &AbortController, milliseconds: f64) -> i32;

    /// Defined in `js/worker.js`.
    #[wasm_bindgen(js_name = responseOf)]
    pub fn response_of(bytes: &Uint8Array) -> Response;

    /// Defined in `js/worker.js`.
    #[wasm_bindgen(js_name = holdLock)]
    pub fn hold_lock(name: &str, until: &AbortController, if_available: bool) -> Promise;

    type Buffer;

    #[wasm_bindgen(method, catch)]
    fn transfer(this: &Buffer, length: u32) -> Result<(), JsValue>;

    #[wasm_bindgen(js_name = setTimeout)]
    pub fn set_timeout(callback: &Function, milliseconds: f64) -> i32;

    #[wasm_bindgen(js_name = clearTimeout)]
    pub fn clear_timeout(timer: i32);
}

/// Ends its request, or frees its lock, when dropped.
pub struct Abort(pub AbortController);

impl Abort {
    pub fn new() -> Self {
        Self(AbortController::new().expect("this constructor does not throw"))
    }
}

impl Drop for Abort {
    fn drop(&mut self) {
        self.0.abort();
    }
}

pub fn scope() -> WorkerGlobalScope {
    js_sys::global().unchecked_into()
}

pub fn post(message: &FromWorker) {
    post_message(&serde_json::to_string(message).expect("messages are plain data"));
}

/// Lets the messages that have arrived be received.
pub async fn let_messages_in() {
    _ = JsFuture::from(next_task()).await;
}

/// Awaits a promise whose type the web's standards give.
pub async fn settle<T: JsCast>(promise: Promise) -> Result<T, JsValue> {
    Ok(JsFuture::from(promise).await?.unchecked_into())
}

/// Frees bytes now, where the browser can. A worker at rest collects no garbage.
pub fn release(bytes: Uint8Array) {
    _ = bytes.buffer().unchecked_ref::<Buffer>().transfer(0);
}

pub fn message_of(error: &JsValue) -> String {
    error
        .dyn_ref::<js_sys::Error>()
        .map_or_else(|| format!("{error:?}"), |error| error.message().into())
}
