//! Choosing the pictures, labels and methods of a run.

use gloo_file::Blob;
use leptos::prelude::*;
use trace::batch::Pope;
use trace::evaluation::{PlanRun, Planned};
use trace::{Method, Settings};

use super::{
    files::{Files, Held, Role},
    samples,
    slot::Slots,
    work::{self, Work},
};
use crate::{
    engine,
    gallery::Gallery,
    latest::Latest,
    model::Model,
    notice::Notice,
    settings_form::{SettingsForm, settings_of},
};

const TASKS: [(&str, Option<Pope>); 4] = [
    ("Describe each picture", None),
    ("POPE, random objects", Some(Pope::Random)),
    ("POPE, popular objects", Some(Pope::Popular)),
    ("POPE, adversarial objects", Some(Pope::Adversarial)),
];
const MOST_SAMPLES: u32 = 64;

/// What the visitor has chosen. It outlives a run, so that the next can be a variation.
#[derive(Clone, Copy)]
pub struct Setup {
    files: RwSignal<Files>,
    systems: RwSignal<Vec<ArcRwSignal<Settings>>>,
    pope: RwSignal<Option<Pope>>,
    samples: RwSignal<u32>,
}

impl Setup {
    pub fn new() -> Self {
        Self {
            files: RwSignal::default(),
            systems: RwSignal::new([Method::Greedy, Method::Reverse].map(system).to_vec()),
            pope: RwSignal::new(None),
            samples: RwSignal::new(1),
        }
    }

    fn can_make_questions(self) -> bool {
        let files = self.files.read();
        files.has(Role::Instances) && !files.has(Role::Questions)
    }

    fn pope(self) -> Option<Pope> {
        self.pope.get().filter(|_| self.can_make_questions())
    }

    fn lack(self) -> Option<&'static str> {
        let files = self.files.read();
        if !files.has(Role::Pictures) {
            Some("Drop a folder of pictures, and its labels.")
        } else if !files.has_labels() {
            Some("Add references, COCO instances or questions.")
        } else {
            self.systems.read().is_empty().then_some("Add a method.")
        }
    }

    /// Reads the labels before asking for the model, so that a bad file costs no download.
    /// `None` if the model was declined.
    async fn prepare(self, model: Model, status: RwSignal<String>) -> Result<Option<Work>, String> {
        let mut files = self.files.get_untracked();
        let systems: Vec<Settings> = untrack(|| self.systems.read().iter().map(Get::get).collect());
        for settings in &systems {
            settings.validate().map_err(|error| error.to_string())?;
        }
        status.set("Reading the labels…".to_owned());
        let call = PlanRun {
            pictures: files.names(Role::Pictures),
            pope: untrack(|| self.pope()),
            samples: self.samples.get_untracked(),
            labels: files.inputs().await?,
        };
        let Planned { plan, questions } = engine::ask(call, drop)
            .await
            .map_err(|failure| format!("The run cannot start: {failure}"))?;
        if let Some(file) = questions {
            *files.list(Role::Questions) = vec![Held::new(&file.name, Blob::new(&file.bytes[..]))];
        }
        status.set("Waiting for the model…".to_owned());
        let Some(ready) = model.require().await else {
            return Ok(None);
        };
        let mut work = Work::new(&systems, ready.loaded.source, ready.loaded.tau, plan, files);
        work.keep(|done, total| status.set(format!("Storing file {done} of {total}…")))
            .await;
        Ok(Some(work))
    }
}

fn system(method: Method) -> ArcRwSignal<Settings> {
    ArcRwSignal::new(settings_of(method))
}

#[component]
pub fn SetupForm(
    setup: Setup,
    gallery: &'static Gallery,
    #[prop(into)] on_ready: Callback<(Work,)>,
) -> impl IntoView {
    let (model, notice) = (expect_context::<Model>(), expect_context::<Notice>());
    let Setup {
        files,
        systems,
        pope,
        samples,
    } = setup;
    let (preparing, status) = (Latest::new(), RwSignal::new(String::new()));
    let start = move |_| {
        notice.clear();
        preparing.start(async move {
            if let Some(Some(work)) = notice.check(setup.prepare(model, status).await) {
                on_ready.run((work,));
            }
        });
    };
    let use_gallery = move |_| {
        status.set("Fetching the gallery…".to_owned());
        preparing.start(async move {
            if let Some(gallery) = notice.check(samples::labelled_pictures(gallery).await) {
                files.set(gallery);
            }
        });
    };
    let task = move |(label, kind): (&'static str, Option<Pope>)| {
        view! {
            <label class="choice">
                <input type="radio" name="task" prop:checked=move || pope.get() == kind on:change=move |_| pope.set(kind) />
                {label}
            </label>
        }
    };
    let set_samples = move |event| {
        samples.set(
            event_target_value(&event)
                .parse()
                .unwrap_or(1)
                .clamp(1, MOST_SAMPLES),
        );
    };
    let asks = move || files.read().has(Role::Questions) || setup.pope().is_some();
    let chosen = move || {
        let entry = move |(index, settings): (usize, ArcRwSignal<Settings>)| {
            let settings = RwSignal::from(settings);
            let name = move || work::name(&settings.read());
            view! {
                <details class="system-setup">
                    <summary>{name}</summary>
                    <div class="stack">
                        <SettingsForm settings />
                        <div><button class="small" on:click=move |_| _ = systems.write().remove(index)>"Remove"</button></div>
                    </div>
                </details>
            }
        };
        systems
            .get()
            .into_iter()
            .enumerate()
            .map(entry)
            .collect_view()
    };
    let add = move |method: Method| {
        let add = move |_| systems.write().push(system(method));
        view! { <button class="small" title=method.help() on:click=add>"+ " {method.label()}</button> }
    };
    let hint = move || {
        match preparing.is_busy() {
        true => status.get(),
        false => setup.lack().unwrap_or("The pictures are copied into this browser’s storage, so that the run survives a reload.").to_owned(),
    }
    };
    view! {
        <section class="card stack" aria-label="Set up a run">
            <Slots files roles=&[Role::Pictures, Role::References, Role::Instances] />
            <details>
                <summary>"Questions and synonyms"</summary>
                <Slots files roles=&[Role::Questions, Role::Synonyms] />
            </details>
            <fieldset hidden=move || !setup.can_make_questions()>
                <legend>"Task"</legend>
                <div class="row">{TASKS.map(task)}</div>
            </fieldset>
            <label class="choice samples" hidden=move || !asks()>
                "Answers to each question, for pass@k"
                <input type="number" min="1" max=MOST_SAMPLES prop:value=move || samples.get().to_string() on:change=set_samples />
            </label>
            <fieldset>
                <legend>"Methods, each tested against the first"</legend>
                <div class="stack">
                    <div class="systems">{chosen}</div>
                    <div class="row">{Method::ALL.map(add)}</div>
                </div>
            </fieldset>
            <div class="row">
                <button class="primary" disabled=move || setup.lack().is_some() || preparing.is_busy() on:click=start>
                    "Start"
                </button>
                <button disabled=move || preparing.is_busy() on:click=use_gallery>"Use the gallery"</button>
                <span class="note">{hint}</span>
            </div>
        </section>
    }
}
