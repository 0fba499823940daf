//! The adapters at hand, and changing the one that the loaded model has.

use std::sync::Arc;

use futures::channel::oneshot;
use leptos::prelude::*;
use trace::{
    AdapterChoice, Fingerprint, SizeLimit,
    adapter::Shipped,
    catalog::{DEFAULT_MODEL, Known},
    protocol::{Adapt, AdapterCard, Failure, FailureKind, ReadAdapter},
};
use wasm_bindgen_futures::spawn_local;

use super::{Model, Need, State};
use crate::{
    browser,
    engine::{self, Ready},
};

/// A file that was opened or fetched. It lasts until the page is closed.
#[derive(Clone)]
pub struct Held {
    choice: AdapterChoice,
    name: String,
    card: AdapterCard,
    file: Arc<[u8]>,
}

fn failure(message: impl ToString) -> Failure {
    Failure::new(FailureKind::Other, message)
}

impl Model {
    /// The same model, whose calls are answered with this adapter.
    pub fn with(self, adapter: AdapterChoice) -> Self {
        Self { adapter, ..self }
    }

    /// None, the shipped ones if they fit the model, and the visitor's own.
    pub fn adapters_on_offer(self) -> Vec<AdapterChoice> {
        let shipped_fit = match self.ready() {
            Some(ready) => ready.loaded.source.takes_shipped_adapters(),
            None => Known::find(&self.wanted.read().model) == Some(DEFAULT_MODEL),
        };
        let mut offer = vec![AdapterChoice::NONE];
        offer.extend(AdapterChoice::all_shipped().filter(|_| shipped_fit));
        let held = self.held.read();
        let own = held.iter().map(|held| held.choice);
        offer.extend(own.filter(|choice| choice.shipped().is_none()));
        offer
    }

    /// The name of the adapter's file, if that is held.
    pub fn adapter_file_name(self) -> Option<String> {
        Some(self.held()?.name)
    }

    /// Whether the adapter is somebody's own, and its file has not been opened.
    pub fn lacks_adapter(self) -> bool {
        !self.adapter.is_none() && self.adapter.shipped().is_none() && self.held().is_none()
    }

    fn held(self) -> Option<Held> {
        let held = self.held.read();
        held.iter().find(|it| it.choice == self.adapter).cloned()
    }

    /// Checks a visitor's file, and puts it on offer.
    pub async fn open_adapter(self, file: &gloo_file::File) -> Result<AdapterChoice, String> {
        let name = file.name();
        let refused = |cause: String| format!("Could not open {name}: {cause}");
        SizeLimit::ADAPTER
            .check(file.size())
            .map_err(|error| refused(error.to_string()))?;
        let bytes = browser::read(file).await?;
        let held = read(name.clone(), bytes).await;
        let held = held.map_err(|failure| refused(failure.message))?;
        if let Some(ready) = self.ready() {
            held.check_fit(&ready).map_err(|failure| failure.message)?;
        }
        Ok(self.hold(held).choice)
    }

    fn hold(self, held: Held) -> Held {
        if self.with(held.choice).held().is_none() {
            self.held.write().push(held.clone());
        }
        held
    }

    async fn fetch_adapter(self, shipped: Shipped) -> Result<Held, Failure> {
        let path = shipped.file();
        let bytes = browser::fetch(&path).await.map_err(failure)?;
        if Some(Fingerprint::of(&bytes)) != self.adapter.0 {
            return Err(failure(format!(
                "{path} is damaged, or of another release of this site. Reload the page"
            )));
        }
        Ok(self.hold(read(path, bytes).await?))
    }

    pub(super) fn lack(self) -> Failure {
        failure(format!(
            "The adapter {} does not come with this site. Open its file first",
            self.adapter
        ))
    }

    /// Gives the loaded model this adapter. A call made right afterwards is answered with it.
    pub async fn adapted(self) -> Result<Ready, Failure> {
        let (sender, outcome) = oneshot::channel();
        // A task of its own, because a change that broke off would leave no model. The turn goes
        // along with the outcome, so that no other change can come before the caller's call.
        spawn_local(async move {
            let turn = self.loading.get_value().lock_owned().await;
            if !sender.is_canceled() {
                let outcome = self.change_adapter().await;
                self.adapting.set(None);
                _ = sender.send((outcome, turn));
            }
        });
        outcome.await.map_err(|_| Failure::stopped())?.0
    }

    async fn change_adapter(self) -> Result<Ready, Failure> {
        let ready = self.ready().ok_or_else(|| failure("No model is loaded."))?;
        if AdapterChoice::of(&ready.loaded.source) == self.adapter {
            return Ok(ready);
        }
        self.adapting.set(Some(None));
        let held = match (self.held(), self.adapter.shipped()) {
            (None, Some(shipped)) => Some(self.fetch_adapter(shipped).await?),
            (None, None) if !self.adapter.is_none() => return Err(self.lack()),
            (held, _) => held,
        };
        held.iter().try_for_each(|held| held.check_fit(&ready))?;
        // The weights are read again, which is a download if they could not be stored.
        let model = ready.model.clone();
        if !self.consent.ask(Need::of_model(&model).await).await {
            return Err(Failure::stopped());
        }
        let file = held.map(|held| held.file.to_vec());
        let report = |progress| self.adapting.set(Some(Some(progress)));
        let loaded = engine::ask(Adapt { model, file }, report).await;
        // The visitor may have asked for another model meanwhile.
        self.ready().ok_or_else(Failure::stopped)?;
        let ready = loaded.map(|loaded| Ready { loaded, ..ready });
        self.state.set(match ready.clone() {
            Ok(ready) => State::Ready(ready),
            Err(failure) if failure.kind == FailureKind::Gpu => State::Failed(failure),
            Err(_) => State::Absent,
        });
        ready
    }
}

async fn read(name: String, bytes: Vec<u8>) -> Result<Held, Failure> {
    Ok(Held {
        choice: AdapterChoice(Some(Fingerprint::of(&bytes))),
        name,
        file: bytes[..].into(),
        card: engine::ask(ReadAdapter { file: bytes }, |_| ()).await?,
    })
}

impl Held {
    fn check_fit(&self, ready: &Ready) -> Result<(), Failure> {
        let source = &ready.loaded.source;
        match self.card.model_hash == source.model_hash {
            true => Ok(()),
            false => Err(failure(format!(
                "The adapter in {} was trained for {}, and the loaded weights of {} are different ones",
                self.name, self.card.model, source.model
            ))),
        }
    }
}
