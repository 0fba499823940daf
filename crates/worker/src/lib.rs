//! The engine in a web worker. `js/worker.js` starts it and hands it the page's messages.

mod caller;
mod calls;
mod download;
mod evaluate;
mod host;
mod network;
mod pictures;
mod storage;

use std::{cell::RefCell, collections::VecDeque, rc::Rc};

use js_sys::Uint8Array;
use trace::protocol::{FromWorker, Request, ToWorker};
use wasm_bindgen::prelude::*;

use crate::{caller::Caller, calls::State, download::Places};

/// Calls are answered one at a time, in order.
#[derive(Default)]
struct Queue {
    waiting: VecDeque<(Rc<Caller>, Request)>,
    /// Of the call being answered and those that wait.
    callers: Vec<Rc<Caller>>,
    /// Taken by the task that answers, for as long as there are calls.
    state: Option<State>,
}

thread_local! {
    static QUEUE: RefCell<Queue> = RefCell::default();
}

/// `hub` is the address of the model hub or a mirror, and `site` that of the page's folder.
#[wasm_bindgen]
pub fn start(hub: String, site: String) {
    #[cfg(feature = "gpu")]
    run_constructors();
    std::panic::set_hook(Box::new(|panic| {
        let message = panic.payload_as_str().unwrap_or("a panic");
        let place = panic
            .location()
            .map(|place| format!(" ({place})"))
            .unwrap_or_default();
        host::post(&FromWorker::Panic(format!("{message}{place}")));
    }));
    QUEUE.with_borrow_mut(|queue| queue.state = Some(State::new(Places { hub, site })));
}

/// CubeCL's compiler registers itself in static constructors. Unless the module calls them, the
/// linker runs them all again on every call from JavaScript, which costs 20 ms a token.
#[cfg(feature = "gpu")]
fn run_constructors() {
    unsafe extern "C" {
        fn __wasm_call_ctors();
    }
    // SAFETY: the linker defines this function, and `start` is called once, before anything else.
    unsafe { __wasm_call_ctors() }
}

#[wasm_bindgen]
pub fn receive(json: &str, buffers: Vec<Uint8Array>) {
    let message = serde_json::from_str(json).expect("the page and its workers are built together");
    QUEUE.with_borrow_mut(|queue| match message {
        ToWorker::Stop(id) => queue
            .callers
            .iter()
            .filter(|caller| caller.id == id)
            .for_each(|caller| caller.stop()),
        ToWorker::Call(id, mut request) => {
            for (place, buffer) in request.buffers().into_iter().zip(buffers) {
                *place = buffer.to_vec();
            }
            let caller = Rc::new(Caller::new(id));
            queue.callers.push(caller.clone());
            queue.waiting.push_back((caller, *request));
            if let Some(state) = queue.state.take() {
                wasm_bindgen_futures::spawn_local(answer_all(state));
            }
        }
    });
}

/// Makes this worker one of the engine's threads. It never returns.
#[wasm_bindgen]
pub fn serve() {
    kernels::threads::serve()
}

async fn answer_all(mut state: State) {
    while let Some((caller, request)) = QUEUE.with_borrow_mut(|queue| queue.waiting.pop_front()) {
        let answer = state.answer(request, &caller).await;
        QUEUE.with_borrow_mut(|queue| queue.callers.retain(|other| other.id != caller.id));
        host::post(&FromWorker::Done(
            caller.id,
            answer.map_err(|error| error.0),
        ));
    }
    QUEUE.with_borrow_mut(|queue| queue.state = Some(state));
}
