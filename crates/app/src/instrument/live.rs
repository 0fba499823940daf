//! The instrument's calls of the model.

use std::cell::Cell;

use gloo_timers::callback::Timeout;
use leptos::prelude::*;
use trace::{
    AdapterChoice, End, EndReason, Event, Method, Run, Settings, Verdict,
    protocol::{Caption, Check, Failure, Input, Reproduce},
    score::Score,
};

use super::{Instrument, Work};
use crate::{
    browser,
    model::{Model, unless_told},
    origin::Origin,
    route::Route,
};

/// A live run is drawn this often. Drawing each token would take a core from the model.
const REDRAW_MS: u32 = 160;

thread_local! {
    static REDRAW_DUE: Cell<bool> = const { Cell::new(false) };
}

impl Instrument {
    /// Describes the picture on this device.
    pub(super) fn caption(self, settings: Settings) {
        self.with_model(self.adapter.get(), self.write(settings));
    }

    /// Has the verifier judge a text from elsewhere.
    pub(super) fn check(self, text: String) {
        self.with_model(self.adapter.get(), async move {
            let controls = self.settings.get();
            let (model, _, picture) = self.start_run(&Settings::new(Method::Greedy)).await?;
            self.settings.set(controls);
            let checked = model
                .ask(Check { picture, text }, |event| self.append(event))
                .await;
            // As a prefix that fills the budget, the text makes a run like any other.
            if let Some(run) = &mut *self.run.write() {
                run.settings.prefix = run.view().kept.ids();
                run.settings.max_tokens = run.settings.prefix.len().max(1);
                if let Some(Event::End(end)) = run.events.last_mut()
                    && end.reason == EndReason::Finished
                {
                    end.reason = EndReason::Budget;
                }
            }
            self.finish_run(checked).await
        });
    }

    /// Feeds a received run through the model, and compares.
    pub(super) fn reproduce(self) {
        let Some(source) = self.with_run(|run| Some(run.source.clone())) else {
            return;
        };
        self.model.prefer(&source);
        self.with_model(AdapterChoice::of(&source), async move {
            let (Some(run), Some(subject)) = (self.run.get(), self.subject.get()) else {
                return Ok(());
            };
            self.work.set(Some(Work::Reproducing));
            let picture = subject.input().await?;
            let call = Reproduce {
                picture,
                run: Box::new(run.clone()),
            };
            let model = self.model.with(AdapterChoice::of(&run.source));
            let Some(mut verdict) = unless_told(model.ask(call, |_| ()).await)? else {
                return Ok(());
            };
            if let Some(claimed) = &run.score {
                let score = self
                    .score_of(&run, run.reference.clone().or_else(|| subject.reference()))
                    .await?;
                verdict = verdict.with_score(&run, &score);
                // A link has no concepts, which can now be filled in.
                if claimed.reference.concepts.is_empty() && !matches!(verdict, Verdict::Differs(_))
                {
                    self.run.set(Some(Run {
                        score: Some(score),
                        ..run
                    }));
                }
            }
            self.verdict.set(Some(verdict));
            Ok(())
        });
    }

    fn with_model(
        self,
        adapter: AdapterChoice,
        task: impl Future<Output = Result<(), String>> + 'static,
    ) {
        self.notice.clear();
        let begin = move || {
            // In one column, the button that was pressed lies far below the run.
            browser::reveal(".answer");
            self.begin(task);
        };
        self.model
            .with(adapter)
            .when_ready(self.subject, Box::new(begin));
    }

    pub(super) async fn write(self, settings: Settings) -> Result<(), String> {
        let (model, settings, picture) = self.start_run(&settings).await?;
        let timing = model
            .ask(Caption { picture, settings }, |event| self.append(event))
            .await;
        if let Some(&timing) = timing
            .as_ref()
            .ok()
            .filter(|timing| timing.tokens_per_s > 0.0)
        {
            self.model.timing.set(Some(timing));
        }
        self.finish_run(timing).await
    }

    /// Gives the model with its adapter, the settings with their defaults written out, and the picture.
    async fn start_run(self, settings: &Settings) -> Result<(Model, Settings, Input), String> {
        let subject = self.subject.get().ok_or("Choose a picture first.")?;
        let model = self.model.with(self.adapter.get());
        let (run, input) = subject.new_run(model, settings).await?;
        let settings = run.settings.clone();
        self.show(run, Origin::Live)?;
        self.work.set(Some(Work::Writing));
        self.player.playing.set(true);
        self.record(Route::push);
        Ok((model, settings, input))
    }

    fn append(self, event: Event) {
        if let Some(run) = &mut *self.run.write_untracked() {
            run.events.push(event);
        }
        if !REDRAW_DUE.replace(true) {
            let is_first = self.player.length.get_untracked() == 0;
            let redraw = move || {
                REDRAW_DUE.set(false);
                self.run.notify();
            };
            Timeout::new(if is_first { 0 } else { REDRAW_MS }, redraw).forget();
        }
    }

    /// Ends a run that the engine will not go on with. What was written stays.
    pub(super) fn close_run(self) {
        if self.work.get() != Some(Work::Writing) {
            return;
        }
        self.work.set(None);
        self.run.update(|shown| {
            shown.take_if(|run| run.events.is_empty());
            if let Some(run) = shown.as_mut().filter(|run| run.decoder_steps().is_none()) {
                let (reason, decoder_steps) = (EndReason::Stopped, run.written());
                run.events.push(Event::End(End {
                    reason,
                    decoder_steps,
                }));
            }
        });
    }

    async fn finish_run<T>(self, outcome: Result<T, Failure>) -> Result<(), String> {
        self.close_run();
        if unless_told(outcome)?.is_some() {
            self.record(Route::replace);
            self.score().await?;
        }
        Ok(())
    }

    /// Scores the run against the visitor's reference, or else the gallery's.
    pub(super) async fn score(self) -> Result<(), String> {
        let (Some(run), reference @ Some(_)) = (self.run.get(), self.reference_text()) else {
            return Ok(());
        };
        self.work.set(Some(Work::Scoring));
        let own_reference = self.reference.get();
        let score = self.score_of(&run, reference).await?;
        if let Some(run) = &mut *self.run.write() {
            run.reference = own_reference;
            run.score = Some(score);
        }
        self.record(Route::replace);
        Ok(())
    }

    async fn score_of(self, run: &Run, reference: Option<String>) -> Result<Score, String> {
        let score = self
            .model
            .score(&run.view().text(), reference.as_slice())
            .await;
        score.map_err(|failure| format!("Could not score the caption: {failure}"))
    }

    /// A recording comes scored against the gallery's reference.
    pub(super) async fn score_own_reference(self) -> Result<(), String> {
        if self.reference.read().is_none() {
            return Ok(());
        }
        self.score().await
    }

    pub(super) fn reference_text(self) -> Option<String> {
        self.reference
            .get()
            .or_else(|| self.subject.get()?.reference())
    }
}
