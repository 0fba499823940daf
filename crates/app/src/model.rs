//! The model as the views see it. Nothing is downloaded before the visitor has agreed.

mod adapters;
mod consent;
mod panel;
mod progress;

use std::sync::Arc;

pub use consent::ConsentDialog;
use consent::{Consent, Need};
use futures::lock::Mutex;
use leptos::prelude::*;
pub use panel::ModelButton;
pub use progress::ModelProgress;
use trace::{
    AdapterChoice, Event, Source,
    catalog::{DEFAULT_MODEL, LARGER_MODEL, TEXT_ENCODER, TEXT_ENCODER_PRECISION},
    protocol::{self, Call, Failure, FailureKind, Load, Progress, Timing},
    score::Score,
};
use wasm_bindgen_futures::spawn_local;

use crate::{
    engine::{self, Device, DeviceChoice, Ready},
    notice::Notice,
    subject::Subject,
};

/// The first of each is the default.
const MODELS: [&str; 2] = [DEFAULT_MODEL.name, LARGER_MODEL.name];
const PRECISIONS: [(&str, &str); 2] = [("int8", "int8: small and fast"), ("f32", "f32: exact")];

#[derive(Clone, Debug, Default, PartialEq)]
enum State {
    #[default]
    Absent,
    Loading(Option<Progress>),
    Ready(Ready),
    Failed(Failure),
}

#[derive(Clone, Copy)]
pub struct Model {
    /// What calls through this handle are answered with: see [`Model::with`].
    adapter: AdapterChoice,
    held: RwSignal<Vec<adapters::Held>>,
    /// While the adapter is being changed.
    adapting: RwSignal<Option<Option<Progress>>>,
    notice: Notice,
    state: RwSignal<State>,
    wanted: RwSignal<Load>,
    device: RwSignal<DeviceChoice>,
    consent: Consent,
    /// Whether the scorer's text encoder may be downloaded.
    scorer_allowed: StoredValue<bool>,
    scorer_progress: RwSignal<Option<Progress>>,
    /// A download that was agreed to and then failed. Trying again needs no second yes.
    interrupted: StoredValue<Option<Load>>,
    /// Held while asking, loading or changing the adapter, so that callers share one load.
    loading: StoredValue<Arc<Mutex<()>>>,
    /// Of the last caption.
    pub timing: RwSignal<Option<Timing>>,
}

impl Model {
    pub fn new() -> Self {
        let device = match engine::parameter("device").as_deref() {
            Some("cpu") => DeviceChoice::Forced(Device::Cpu),
            Some("gpu") => DeviceChoice::Forced(Device::Gpu),
            _ => DeviceChoice::Auto,
        };
        let Load { model, precision } = default_load();
        let wanted = Load {
            model: engine::parameter("model").unwrap_or(model),
            precision: engine::parameter("precision").unwrap_or(precision),
        };
        Self {
            adapter: AdapterChoice::NONE,
            held: RwSignal::default(),
            adapting: RwSignal::new(None),
            notice: expect_context(),
            state: RwSignal::default(),
            wanted: RwSignal::new(wanted),
            device: RwSignal::new(device),
            consent: Consent::default(),
            scorer_allowed: StoredValue::new(false),
            scorer_progress: RwSignal::new(None),
            interrupted: StoredValue::new(None),
            loading: StoredValue::default(),
            timing: RwSignal::new(None),
        }
    }

    pub fn ready(self) -> Option<Ready> {
        match &*self.state.read() {
            State::Ready(ready) => Some(ready.clone()),
            _ => None,
        }
    }

    pub fn is_loading(self) -> bool {
        matches!(*self.state.read(), State::Loading(_))
    }

    /// Loads the model and its adapter unless they are ready. `None` if the visitor declines or
    /// cancels, or if it fails, which they are told.
    pub async fn require(self) -> Option<Ready> {
        if self.lacks_adapter() {
            return self.notice.check(Err(self.lack()));
        }
        self.require_weights().await?;
        self.notice.check(unless_told(self.adapted().await))?
    }

    /// Calls `then` once the model is ready, unless the visitor has turned to another picture
    /// meanwhile. The download is nobody's task, so looking elsewhere does not end it.
    pub fn when_ready(self, subject: RwSignal<Option<Subject>>, then: Box<dyn FnOnce()>) {
        let asked_for = subject.get();
        spawn_local(async move {
            if self.require().await.is_some() && subject.get() == asked_for {
                then();
            }
        });
    }

    async fn require_weights(self) -> Option<Ready> {
        let loading = self.loading.get_value();
        let _only_one = loading.lock().await;
        if let Some(ready) = self.ready() {
            return Some(ready);
        }
        let model = Need::of_model(&self.wanted.get()).await;
        let scorer = self.scorer_need().await;
        let fetch_scorer = scorer.is_some();
        let agreed = self.interrupted.write_value().take() == Some(self.wanted.get());
        if !agreed && !self.consent.ask(model.into_iter().chain(scorer)).await {
            return None;
        }
        self.scorer_allowed.set_value(true);
        let ready = self.load().await?;
        if fetch_scorer {
            // A failure here shows when a caption is scored, which tries again.
            spawn_local(async move { _ = self.score("A dog.", &["A dog."]).await });
        }
        Some(ready)
    }

    /// Whether [`Model::score`] may be called. It asks if that takes a download.
    pub async fn allow_scorer(self) -> bool {
        let allowed = self.consent.ask(self.scorer_need().await).await;
        self.scorer_allowed.set_value(allowed);
        allowed
    }

    pub async fn score(
        self,
        caption: &str,
        references: &[impl AsRef<str>],
    ) -> Result<Score, Failure> {
        let call = protocol::Score {
            caption: caption.to_owned(),
            references: references.iter().map(|r| r.as_ref().to_owned()).collect(),
        };
        let report = |progress: Progress| {
            let unfinished = progress == Progress::Waiting
                || matches!(progress, Progress::Weights { done, total, .. } if done < total);
            self.scorer_progress.set(unfinished.then_some(progress));
        };
        let score = engine::ask(call, report).await;
        self.scorer_progress.set(None);
        score
    }

    /// Makes a call of the loaded model. A crash unloads it, and a failure of the GPU also offers the CPU.
    pub async fn ask<C: Call>(
        self,
        call: C,
        mut on_event: impl FnMut(Event),
    ) -> Result<C::Answer, Failure> {
        let report = |progress| {
            if let Progress::Event(event) = progress {
                on_event(event);
            }
        };
        self.adapted().await?;
        engine::ask(call, report)
            .await
            .inspect_err(|failure| match failure.kind {
                FailureKind::Gpu => self.state.set(State::Failed(failure.clone())),
                FailureKind::Crashed => self.state.set(State::Absent),
                _ => {}
            })
    }

    async fn scorer_need(self) -> Option<Need> {
        if self.scorer_allowed.get_value() {
            return None;
        }
        Need::of(TEXT_ENCODER.name, TEXT_ENCODER_PRECISION, "scores captions").await
    }

    async fn load(self) -> Option<Ready> {
        self.state.set(State::Loading(None));
        self.timing.set(None);
        let report = |progress| self.state.set(State::Loading(Some(progress)));
        let wanted = self.wanted.get();
        let loaded = engine::load(wanted.clone(), self.device.get(), report).await;
        self.state.set(match loaded {
            Ok(ready) => State::Ready(ready),
            Err(failure) if failure.kind == FailureKind::Stopped => State::Absent,
            Err(failure) => {
                self.interrupted.set_value(Some(wanted));
                State::Failed(failure)
            }
        });
        self.ready()
    }

    /// Unless the visitor has chosen otherwise, the next load is of the model that made a run.
    pub fn prefer(self, source: &Source) {
        let offered = MODELS.contains(&&*source.model)
            && PRECISIONS.iter().any(|(name, _)| *name == source.precision);
        if offered && self.wanted.get() == default_load() && self.ready().is_none() {
            self.wanted.set(Load {
                model: source.model.clone(),
                precision: source.precision.clone(),
            });
        }
    }

    /// Loads the model as it is now wanted, in place of any other.
    pub fn reload(self) {
        self.state.set(State::Absent);
        spawn_local(async move { _ = self.require().await });
    }
}

/// `None` for a failure that needs no message: the visitor stopped the call, or the model's own
/// strip already tells of the GPU.
pub fn unless_told<T>(outcome: Result<T, Failure>) -> Result<Option<T>, String> {
    match outcome {
        Ok(answer) => Ok(Some(answer)),
        Err(failure) if matches!(failure.kind, FailureKind::Stopped | FailureKind::Gpu) => Ok(None),
        Err(failure) => Err(failure.message),
    }
}

fn default_load() -> Load {
    Load {
        model: MODELS[0].to_owned(),
        precision: PRECISIONS[0].0.to_owned(),
    }
}

/// The device of a [`trace::Source`], as the page names it.
pub fn device_label(device: &str) -> &'static str {
    if device == Device::Gpu.name() {
        "WebGPU"
    } else {
        "CPU"
    }
}
