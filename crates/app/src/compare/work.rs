//! Filling the columns: from recordings until a model is loaded, and then by running it.

use std::{pin::Pin, sync::Arc};

use leptos::prelude::*;
use trace::{AdapterChoice, Run, Settings, Source, method::TAU};
use wasm_bindgen_futures::spawn_local;

use super::{Column, Comparison, Trial};
use crate::{
    adapter_field::unless_adapter, browser, gallery, origin::Origin, route::Route, subject::Subject,
};

/// A live text is drawn once in this many events. Drawing each would take a core from the model.
const REDRAW_EVERY: usize = 16;

pub type Done = Result<(), String>;

/// Whether two sources differ in nothing but the adapter, which may bring its own ⟨UN⟩.
pub fn is_comparable(a: &Source, b: &Source) -> bool {
    let adapted_like_b = Source {
        adapter: b.adapter.clone(),
        verifier_hash: b.verifier_hash,
        ..a.clone()
    };
    adapted_like_b == *b && (a.adapter != b.adapter || a == b)
}

impl Comparison {
    /// Starts `task` in place of the one before, and then gives the address to `write`.
    pub(super) fn begin(self, write: fn(&Route), task: Pin<Box<dyn Future<Output = Done>>>) {
        self.notice.clear();
        self.stop();
        self.work.start(async move {
            let outcome = task.await;
            self.drop_unfinished();
            if self.notice.check(outcome).is_some() {
                self.record(write);
            }
        });
    }

    pub(super) fn stop(self) {
        self.work.stop();
        self.drop_unfinished();
    }

    fn drop_unfinished(self) {
        for column in self.columns {
            column.trial.set(column.finished());
        }
    }

    /// The visitor has changed what is compared.
    pub(super) fn change(self) {
        self.begin(Route::push, Box::pin(self.fill()));
    }

    /// The visitor has chosen a column's adapter, and with it a default τ.
    pub(super) fn adapt(self, column: Column, adapter: AdapterChoice) {
        column.adapter.set(adapter);
        column.settings.write().values.remove(TAU.key);
        self.change();
    }

    /// The visitor has opened an adapter's file. The last column takes it, unless one has it.
    pub(super) fn take_adapter(self, adapter: AdapterChoice) {
        if self.in_use().all(|column| column.adapter.get() != adapter) {
            self.adapt(self.columns[self.count.get() - 1], adapter);
        }
    }

    /// Asks for the model if need be, runs what is not up to date, and perhaps sweeps.
    pub(super) fn run(self, sweep: bool) {
        let task = async move {
            self.fill().await?;
            if sweep {
                self.sweep_live().await
            } else {
                Ok(())
            }
        };
        let begin = move || {
            if !sweep {
                self.columns
                    .iter()
                    .for_each(|column| column.trial.set(None));
            }
            self.begin(Route::push, Box::pin(task));
        };
        let model = self.model.with(self.columns[0].adapter.get());
        model.when_ready(self.subject, Box::new(begin));
    }

    pub(super) fn pick(self, subject: Subject) {
        self.show_subject(subject);
        self.change();
    }

    pub(super) fn show_subject(self, subject: Subject) {
        if self.subject.read().as_ref() == Some(&subject) {
            return;
        }
        if subject.is_own() && self.own.read().as_ref() != Some(&subject) {
            self.own.set(Some(subject.clone()));
            self.reference.set(String::new());
        }
        self.subject.set(Some(subject));
        self.clear();
    }

    pub(super) fn clear(self) {
        self.columns
            .iter()
            .for_each(|column| column.trial.set(None));
        self.curve.set(None);
    }

    pub(super) fn open_files(self, files: Vec<gloo_file::File>) {
        let then = Callback::new(move |adapter| self.take_adapter(adapter));
        let Some(file) = unless_adapter((self.model, self.notice), files, then) else {
            return;
        };
        self.begin(
            Route::push,
            Box::pin(async move {
                self.show_subject(Subject::prepare(&file, browser::read(&file).await?).await?);
                self.run(false);
                Ok(())
            }),
        );
    }

    pub(super) fn add(self) {
        self.columns[self.count.get()].trial.set(None);
        *self.count.write() += 1;
        self.change();
    }

    pub(super) fn remove(self, index: usize) {
        let (removed, adapter) = (
            self.columns[index].settings.get(),
            self.columns[index].adapter.get(),
        );
        for pair in self.columns[index..].windows(2) {
            pair[0].settings.set(pair[1].settings.get());
            pair[0].adapter.set(pair[1].adapter.get());
            pair[0].trial.set(pair[1].trial.get());
        }
        self.columns[3].settings.set(removed);
        self.columns[3].adapter.set(adapter);
        *self.count.write() -= 1;
        self.begin(Route::push, Box::pin(async { Ok(()) }));
    }

    /// Scores the captions and the sweep against the visitor's reference.
    pub(super) fn rescore(self) {
        spawn_local(async move {
            if !self.model.allow_scorer().await {
                return;
            }
            self.begin(
                Route::replace,
                Box::pin(async move {
                    for column in self.in_use() {
                        if let Some(trial) = column.finished() {
                            let run = self.scored(trial.run.clone()).await?;
                            column.trial.set(Some(Arc::new(Trial { run, ..*trial })));
                        }
                    }
                    self.rescore_curve().await
                }),
            );
        });
    }

    /// `method` with the prompt, seed and budget of all.
    pub(super) fn with_common(self, method: Settings) -> Settings {
        Settings {
            method: method.method,
            values: method.values,
            ..self.common.get()
        }
    }

    /// Whether a column's text is of other settings than its controls show.
    pub(super) fn is_outdated(self, column: Column) -> bool {
        column.trial.read().as_ref().is_some_and(|trial| {
            let made = &trial.run.settings;
            self.with_common(column.settings.get())
                .resolved(Some(made.get(&TAU)))
                != *made
                || column.adapter.get() != AdapterChoice::of(&trial.run.source)
        })
    }

    async fn fill(self) -> Done {
        let Some((ready, subject)) = self.model.ready().zip(self.subject.get()) else {
            return self.show_recordings().await;
        };
        // Texts of another model, or not timed on this device, would not compare.
        for column in self.in_use() {
            let is_local = |trial: Arc<Trial>| {
                trial.origin == Origin::Live
                    && is_comparable(&trial.run.source, &ready.loaded.source)
            };
            if self.is_outdated(column) || !column.finished().is_some_and(is_local) {
                column.trial.set(None);
            }
        }
        self.drop_other_curve(&ready.loaded.source);
        // They are read now, so that typing meanwhile cannot give the columns different prompts.
        let missing = self.in_use().filter(|column| column.finished().is_none());
        let missing: Vec<_> = missing
            .map(|column| {
                (
                    column,
                    column.adapter.get(),
                    self.with_common(column.settings.get()),
                )
            })
            .collect();
        for (column, adapter, settings) in missing {
            let show = |run, seconds| {
                column.trial.set(Some(Arc::new(Trial {
                    run,
                    origin: Origin::Live,
                    seconds,
                })))
            };
            let follow = |run: &Run| {
                if run.events.len() % REDRAW_EVERY == 1 && run.decoder_steps().is_none() {
                    show(run.clone(), None);
                }
            };
            let model = self.model.with(adapter);
            let tau = model.adapted().await.map_err(|it| it.message)?.loaded.tau;
            column.settings.set(settings.resolved(tau));
            let (run, seconds) = subject.describe(model, &settings, &follow).await?;
            show(self.scored(run).await?, Some(seconds));
        }
        Ok(())
    }

    /// Without a reference the run comes back as it is.
    pub(super) async fn scored(self, mut run: Run) -> Result<Run, String> {
        let gallery = self.subject.get().and_then(|subject| subject.reference());
        let own =
            Some(self.reference.get()).filter(|text| gallery.is_none() && !text.trim().is_empty());
        if let Some(reference) = gallery.as_ref().or(own.as_ref()) {
            let score = self
                .model
                .score(&run.view().text(), std::slice::from_ref(reference))
                .await;
            run.score =
                Some(score.map_err(|failure| format!("Could not score the caption: {failure}"))?);
            run.reference = own;
        }
        Ok(run)
    }

    /// A picture without recordings keeps the texts that are still of their settings.
    pub(super) async fn show_recordings(self) -> Done {
        let id = self.subject.get().map_or("", |subject| subject.id());
        let nearest =
            |adapter, settings: &Settings| self.gallery.recordings.nearest(id, adapter, settings);
        let fill = async |column: Column| -> Done {
            let shown = column
                .finished()
                .filter(|trial| trial.origin.is_recording());
            match nearest(column.adapter.get(), &column.settings.get()) {
                Some(file)
                    if shown
                        .and_then(|trial| {
                            nearest(AdapterChoice::of(&trial.run.source), &trial.run.settings)
                        })
                        .as_ref()
                        != Some(&file) =>
                {
                    let run = gallery::recording(&file).await?;
                    column.follow(&run);
                    column.trial.set(Some(Arc::new(Trial {
                        run,
                        origin: Origin::Recording(None),
                        seconds: None,
                    })));
                }
                None if self.is_outdated(column) => column.trial.set(None),
                _ => {}
            }
            Ok(())
        };
        for column in self.in_use() {
            fill(column).await?;
        }
        self.sweep_recordings().await
    }
}
