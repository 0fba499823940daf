//! Running methods over a folder, with progress, pause and resume.

use leptos::prelude::*;
use trace::batch::Output;
use trace::protocol::{Caption, FailureKind};
use trace::{EndReason, Event, Source};
use wasm_bindgen_futures::spawn_local;

use super::{
    board::note,
    files::Role,
    picture::events_of,
    run_setup::{Setup, SetupForm},
    scoring::{Results, Scoring},
    work::{Next, Step, Work, step_key},
};
use crate::{
    gallery::Gallery,
    latest::Latest,
    model::{Model, device_label},
    notice::Notice,
    widgets::Dialog,
    words::sentence,
};

#[derive(Clone, Copy)]
struct Runner {
    work: RwSignal<Option<Work>>,
    running: Latest,
    /// The mean since the run was last started, once a caption is done.
    seconds_per_step: RwSignal<Option<f64>>,
    scoring: Scoring,
    model: Model,
    notice: Notice,
}

impl Runner {
    fn read<T: Default>(self, part: impl FnOnce(&Work) -> T) -> T {
        self.work.read().as_ref().map(part).unwrap_or_default()
    }

    fn peek<T: Default>(self, part: impl FnOnce(&Work) -> T) -> T {
        untrack(|| self.read(part))
    }

    async fn restore(self) {
        let restored = Work::restore().await;
        let restored =
            restored.map_err(|cause| format!("The stored run could not be read: {cause}"));
        if let Some(Some(work)) = self.notice.check(restored) {
            self.work.write().get_or_insert(work);
        }
    }

    fn resume(self) {
        self.notice.clear();
        self.scoring.clear();
        self.seconds_per_step.set(None);
        self.running.start(async move {
            if self.notice.check(self.proceed().await) == Some(true) {
                self.score();
            }
        });
    }

    /// Whether the run came to its end, and was not stopped.
    async fn proceed(self) -> Result<bool, String> {
        let Some(ready) = self.model.require().await else {
            return Ok(false);
        };
        let source = self.peek(|work| work.task.source.clone());
        if ready.loaded.source != source {
            return Err(format!(
                "This run began with {}, and {} is loaded. Choose the same model and device to go on",
                describe(&source),
                describe(&ready.loaded.source)
            ));
        }
        let (started, mut steps) = (js_sys::Date::now(), 0.0);
        while let Some(next) = self.peek(Work::next) {
            // The model may be changed in another view while this one runs.
            if self
                .model
                .ready()
                .is_none_or(|now| now.loaded.source != source)
            {
                return Ok(false);
            }
            let Some(step) = take_step(self.model, next).await? else {
                return Ok(false);
            };
            self.record(step).await;
            steps += 1.0;
            self.seconds_per_step
                .set(Some((js_sys::Date::now() - started) / 1000.0 / steps));
        }
        Ok(true)
    }

    async fn record(self, step: Step) {
        let (store, number) = self.peek(|work| (work.store.clone(), work.steps.len()));
        let stored = match store {
            Some(store) => store.put_json(&step_key(number), &step).await,
            None => Ok(()),
        };
        if let Some(work) = &mut *self.work.write() {
            work.steps.push(step);
            work.unstored = work.unstored.take().or(stored.err());
        }
    }

    fn score(self) {
        let files = self.peek(|work| {
            let mut files = work.files.without_pictures();
            *files.list(Role::Captions) = work.run_files();
            files
        });
        self.scoring.start(files, false);
    }

    fn save(self) {
        for file in self.peek(Work::run_files) {
            file.save(self.notice);
        }
    }

    /// Goes on to an older stored run, if another tab left one.
    fn discard(self) {
        self.running.stop();
        self.scoring.clear();
        let store = self.peek(|work| work.store.clone());
        spawn_local(async move {
            if let Some(store) = store {
                self.notice.check(store.delete().await);
            }
            self.work.set(None);
            self.restore().await;
        });
    }
}

/// `None` if the model was stopped from elsewhere. A bad picture never holds a run up.
async fn take_step(
    model: Model,
    Next {
        index,
        job,
        settings,
        picture,
    }: Next,
) -> Result<Option<Step>, String> {
    let caption = |picture| Caption {
        picture,
        settings: settings.clone(),
    };
    match events_of(model, &picture, caption).await {
        Ok(events) => Ok(match events.last() {
            Some(Event::End(end)) if end.reason == EndReason::Stopped => None,
            _ => Some(Step::Done(Output::new(index, &job, &events))),
        }),
        Err(failure) => match failure.kind {
            FailureKind::Stopped => Ok(None),
            FailureKind::BadPicture => Ok(Some(Step::Skipped(failure.message))),
            _ => Err(format!("The run paused at {}: {failure}", job.image)),
        },
    }
}

fn describe(
    Source {
        model,
        model_hash,
        verifier_hash,
        adapter,
        device,
        precision,
    }: &Source,
) -> String {
    let verifier = verifier_hash
        .map(|hash| format!(", verifier {hash}"))
        .unwrap_or_default();
    let adapter = adapter
        .as_ref()
        .map(|adapter| format!(", {} adapter {}", adapter.recipe, adapter.hash))
        .unwrap_or_default();
    format!(
        "{model} ({precision} on {}, weights {model_hash}{adapter}{verifier})",
        device_label(device)
    )
}

fn time_left(seconds: f64) -> String {
    let minutes = (seconds / 60.0).round() as u64;
    match minutes {
        ..2 => format!("about {:.0} s left", seconds.ceil()),
        2..60 => format!("about {minutes} min left"),
        _ => format!("about {} h {} min left", minutes / 60, minutes % 60),
    }
}

#[component]
pub fn RunMethods(gallery: &'static Gallery) -> impl IntoView {
    let setup = Setup::new();
    let runner = Runner {
        work: RwSignal::new(None),
        running: Latest::new(),
        seconds_per_step: RwSignal::new(None),
        scoring: Scoring::new(),
        model: expect_context(),
        notice: expect_context(),
    };
    spawn_local(runner.restore());
    let begin = move |work| {
        runner.work.set(Some(work));
        runner.resume();
    };
    let has_work = Memo::new(move |_| runner.work.read().is_some());
    let pictures = Memo::new(move |_| {
        has_work.track();
        runner.peek(|work| work.files.of(Role::Pictures).to_vec())
    });
    let form_or_run = move || match has_work.get() {
        true => view! { <Dashboard runner /> }.into_any(),
        false => view! { <SetupForm setup gallery on_ready=begin /> }.into_any(),
    };
    view! {
        {form_or_run}
        <Results scoring=runner.scoring pictures />
    }
}

#[component]
fn Dashboard(runner: Runner) -> impl IntoView {
    let (total, systems) = runner.peek(|work| (work.total(), work.task.systems.len()));
    let subject = runner.peek(|work| {
        let names: Vec<&str> = work
            .task
            .systems
            .iter()
            .map(|(name, _)| name.as_str())
            .collect();
        format!("{} with {}", names.join(", "), describe(&work.task.source))
    });
    let notes = runner.peek(|work| work.task.plan.notes.iter().map(note).collect::<Vec<_>>());
    let done = move || runner.read(|work| work.steps.len());
    let state = move || match (runner.running.is_busy(), runner.seconds_per_step.get()) {
        _ if done() == total => "finished".to_owned(),
        (false, _) => "paused".to_owned(),
        (true, None) => "running".to_owned(),
        (true, Some(seconds)) => time_left(seconds * (total - done()) as f64),
    };
    let latest = move || {
        runner.read(|work| match work.steps.last()? {
            Step::Done(Output { image, text, .. }) => Some(
                view! { <p class="lit-text latest"><b>{image.clone()}</b> " " {text.clone()}</p> },
            ),
            Step::Skipped(_) => None,
        })
    };
    let skipped = move || {
        let reasons: Vec<String> =
            runner.read(|work| work.skipped().into_iter().map(str::to_owned).collect());
        let item = |reason: String| view! { <li>{reason}</li> };
        (!reasons.is_empty()).then(|| {
            view! {
                <div class="callout bad skipped" tabindex="0">
                    <b>"Skipped"</b> <ul>{reasons.into_iter().map(item).collect_view()}</ul>
                </div>
            }
        })
    };
    let unstored = move || {
        let cause = runner.read(|work| work.unstored.clone())?;
        let warning = format!(
            "This run is not stored, so a reload would lose it. {}",
            sentence(&cause)
        );
        Some(view! { <p class="callout bad">{warning}</p> })
    };
    let toggle = move |_| match untrack(|| runner.running.is_busy()) {
        true => runner.running.stop(),
        false => runner.resume(),
    };
    let confirming = RwSignal::new(false);
    let discard = move |_| {
        confirming.set(false);
        runner.discard();
    };
    let is_bare = move || done() < systems;
    view! {
        <section class="card stack" aria-label="Run">
            <h2>{move || format!("{} of {total} done, {}", done(), state())}</h2>
            <progress aria-label="Run" max=total value=done></progress>
            <p class="note">{subject}</p>
            {latest} {unstored} {notes} {skipped}
            <div class="row">
                <button class="primary" hidden=move || done() == total on:click=toggle>
                    {move || if runner.running.is_busy() { "Pause" } else { "Resume" }}
                </button>
                <button disabled=is_bare on:click=move |_| runner.score()>"Score what is done"</button>
                <button disabled=is_bare on:click=move |_| runner.save()>"Save the outputs"</button>
                <button on:click=move |_| confirming.set(true)>"New run"</button>
            </div>
            <Dialog title="Delete this run?" open=confirming>
                <p>"A new run deletes this one’s outputs and its stored copies of your files from the browser."</p>
                <div class="row">
                    <button class="primary" on:click=discard>"Delete it"</button>
                    <button on:click=move |_| confirming.set(false)>"Keep it"</button>
                </div>
            </Dialog>
        </section>
    }
}
