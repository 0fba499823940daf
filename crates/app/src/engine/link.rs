//! One worker, its helper threads, and the calls that wait for it.

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::BTreeMap,
    mem,
    rc::{Rc, Weak},
};

use futures::{StreamExt, channel::mpsc};
use gloo_timers::callback::Timeout;
use js_sys::{Array, Uint8Array};
use leptos::prelude::document;
use trace::protocol::{Call, Failure, FailureKind, FromWorker, Progress, Request, ToWorker};
use wasm_bindgen::prelude::*;
use web_sys::{
    ErrorEvent, Event, MessageEvent, UrlSearchParams, Worker, WorkerOptions, WorkerType,
};

use super::{Device, hub};
use crate::browser;

/// How long a worker has to answer a stop. A slow one finishes its step with nobody waiting.
const STOP_MS: u32 = 250;

pub struct Link {
    device: Device,
    threads: usize,
    /// The engine's worker, then its helpers. Empty once ended.
    workers: RefCell<Vec<Worker>>,
    /// Why it ended, which is also the answer to any later call.
    ending: OnceCell<Failure>,
    next_id: Cell<u32>,
    waiting: RefCell<BTreeMap<u32, mpsc::UnboundedSender<FromWorker>>>,
    listener: Closure<dyn Fn(Event)>,
}

impl Link {
    pub fn start(device: Device, threads: usize) -> Result<Rc<Self>, Failure> {
        let link = Rc::new_cyclic(|link: &Weak<Self>| {
            let link = link.clone();
            Self {
                device,
                threads,
                workers: RefCell::default(),
                ending: OnceCell::new(),
                next_id: Cell::new(0),
                waiting: RefCell::default(),
                listener: Closure::new(move |event: Event| {
                    if let Some(link) = link.upgrade() {
                        link.hear(&event);
                    }
                }),
            }
        });
        link.spawn("engine").map_err(refused)?;
        Ok(link)
    }

    pub fn is_alive(&self) -> bool {
        self.ending.get().is_none()
    }

    pub async fn ask<C: Call>(
        &self,
        call: C,
        on_progress: &mut dyn FnMut(Progress),
    ) -> Result<C::Answer, Failure> {
        let answer = self.exchange(call.into(), on_progress).await?;
        serde_json::from_str(&answer).map_err(|error| Failure::new(FailureKind::Other, error))
    }

    pub fn stop_all(&self) {
        for (id, caller) in self.waiting.borrow().clone() {
            self.send(&ToWorker::Stop(id), Vec::new());
            let stopped = FromWorker::Done(id, Err(Failure::stopped()));
            Timeout::new(STOP_MS, move || _ = caller.unbounded_send(stopped)).forget();
        }
    }

    /// Terminates the workers, and fails every waiting call with `failure`.
    pub fn end(&self, failure: Failure) {
        let failure = self.ending.get_or_init(|| failure);
        for worker in self.workers.take() {
            worker.set_onmessage(None);
            worker.set_onerror(None);
            worker.terminate();
        }
        for (id, caller) in self.waiting.take() {
            _ = caller.unbounded_send(FromWorker::Done(id, Err(failure.clone())));
        }
    }

    async fn exchange(
        &self,
        mut request: Request,
        on_progress: &mut dyn FnMut(Progress),
    ) -> Result<String, Failure> {
        if let Some(failure) = self.ending.get() {
            return Err(failure.clone());
        }
        let id = self.next_id.replace(self.next_id.get() + 1);
        let (sender, mut replies) = mpsc::unbounded();
        self.waiting.borrow_mut().insert(id, sender);
        let _stop_if_dropped = Waiting { link: self, id };
        let buffers = request.buffers().into_iter().map(mem::take).collect();
        self.send(&ToWorker::Call(id, Box::new(request)), buffers);
        loop {
            match replies.next().await {
                Some(FromWorker::Progress(_, progress)) => on_progress(progress),
                Some(FromWorker::Done(_, answer)) => return answer,
                _ => return Err(Failure::stopped()),
            }
        }
    }

    fn send(&self, message: &ToWorker, buffers: Vec<Vec<u8>>) {
        let json = serde_json::to_string(message).expect("messages are plain data");
        let (parts, moved) = (Array::of1(&json.into()), Array::new());
        for buffer in buffers {
            let buffer = Uint8Array::from(&buffer[..]);
            moved.push(&buffer.buffer());
            parts.push(&buffer);
        }
        if let Some(worker) = self.workers.borrow().first() {
            _ = worker.post_message_with_transfer(&parts, &moved);
        }
    }

    fn hear(&self, event: &Event) {
        if let Some(message) = event.dyn_ref::<MessageEvent>() {
            match message.data().as_string() {
                Some(json) => self.receive(&json),
                None => self.start_helpers(&message.data()),
            }
        } else if let Some(error) = event.dyn_ref::<ErrorEvent>() {
            // A panic tells of itself first, so only a failed allocation traps like this.
            match error.message() {
                trap if trap.to_lowercase().contains("unreachable") => {
                    self.crash(
                        "it ran out of memory. Close other tabs, or use the smaller model in int8",
                    );
                }
                message => self.crash(&message),
            }
        } else {
            self.crash("its script could not be fetched. Check the connection, or reload the page");
        }
    }

    fn receive(&self, json: &str) {
        let reply = match serde_json::from_str(json) {
            Ok(reply) => reply,
            Err(error) => return self.crash(&error.to_string()),
        };
        let caller = match &reply {
            FromWorker::Panic(message) => return self.crash(message),
            FromWorker::Done(_, Err(failure)) if failure.kind == FailureKind::Gpu => {
                return self.end(failure.clone());
            }
            FromWorker::Progress(id, _) => self.waiting.borrow().get(id).cloned(),
            FromWorker::Done(id, _) => self.waiting.borrow_mut().remove(id),
        };
        if let Some(caller) = caller {
            _ = caller.unbounded_send(reply);
        }
    }

    /// The page starts the helpers, and not their worker, because a worker that is waiting for a
    /// helper could not hear of its death.
    fn start_helpers(&self, module_and_memory: &JsValue) {
        for _ in 1..self.threads {
            let helper = self.spawn("helper");
            if let Err(error) = helper.and_then(|helper| helper.post_message(module_and_memory)) {
                return self.end(refused(error));
            }
        }
    }

    fn crash(&self, cause: &str) {
        self.end(match self.device {
            Device::Cpu => {
                Failure::new(FailureKind::Crashed, format!("The engine stopped: {cause}"))
            }
            Device::Gpu => Failure::new(FailureKind::Gpu, format!("WebGPU stopped: {cause}")),
        });
    }

    fn spawn(&self, role: &str) -> Result<Worker, JsValue> {
        // The build adds this tag. The folder is named after its contents, so it is never stale.
        let tag = document().query_selector("meta[name=engine]")?;
        let folder = tag.and_then(|tag| tag.get_attribute("content"));
        let folder = folder.ok_or("the site was built without its workers")?;
        let query = UrlSearchParams::new()?;
        query.set("role", role);
        query.set("device", self.device.name());
        query.set("threads", &self.threads.to_string());
        query.set("hub", &hub());
        let options = WorkerOptions::new();
        options.set_type(WorkerType::Module);
        let script = format!("{folder}worker.js?{}", query.to_string());
        let worker = Worker::new_with_options(&script, &options)?;
        worker.set_onmessage(Some(self.listener.as_ref().unchecked_ref()));
        worker.set_onerror(Some(self.listener.as_ref().unchecked_ref()));
        self.workers.borrow_mut().push(worker.clone());
        Ok(worker)
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.end(Failure::stopped());
    }
}

/// Stops a call that nobody waits for any more.
struct Waiting<'a> {
    link: &'a Link,
    id: u32,
}

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        if self.link.waiting.borrow_mut().remove(&self.id).is_some() {
            self.link.send(&ToWorker::Stop(self.id), Vec::new());
        }
    }
}

fn refused(error: JsValue) -> Failure {
    let cause = browser::cause(error);
    Failure::new(
        FailureKind::Crashed,
        format!("The engine could not start: {cause}"),
    )
}
