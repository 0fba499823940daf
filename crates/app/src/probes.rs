//! Two probes of language bias. They show the picture's recordings until they are run.

mod blank;
mod passage;

use std::pin::Pin;

use leptos::prelude::*;
use trace::{AdapterChoice, Method, Run, Settings, probe};

use crate::{
    browser,
    gallery::{self, Gallery},
    latest::Latest,
    model::Model,
    notice::Notice,
    origin::Origin,
    route::Route,
    subject::Subject,
};

/// Boxed, so that the page holds the code that runs it only once.
type Task = Pin<Box<dyn Future<Output = Result<(), String>>>>;

#[derive(Clone, Copy)]
struct Bench {
    gallery: &'static Gallery,
    model: Model,
    notice: Notice,
    subject: RwSignal<Option<Subject>>,
    work: Latest,
    weighed: RwSignal<Option<blank::Weighed>>,
    passage: RwSignal<String>,
    question: RwSignal<String>,
    /// The passage and question that the picture's recordings answer.
    recorded: StoredValue<Option<[String; 2]>>,
    /// What the question is asked of.
    adapter: RwSignal<AdapterChoice>,
    answers: RwSignal<Option<passage::Answers>>,
}

#[component]
pub fn Probes(
    gallery: &'static Gallery,
    subject: RwSignal<Option<Subject>>,
    /// The run whose text can be weighed.
    run: Callback<(), Option<Run>>,
    run_name: &'static str,
    /// Whether it starts open. Nothing is fetched while it is closed.
    open: Signal<bool>,
) -> impl IntoView {
    let bench = Bench {
        gallery,
        model: expect_context(),
        notice: expect_context(),
        subject,
        work: Latest::new(),
        weighed: RwSignal::new(None),
        passage: RwSignal::default(),
        question: RwSignal::default(),
        recorded: StoredValue::new(None),
        adapter: RwSignal::default(),
        answers: RwSignal::new(None),
    };
    let is_open = RwSignal::new(false);
    Effect::new(move |shown: Option<Option<Subject>>| {
        let shown = shown.flatten();
        let Some(subject) = subject
            .get()
            .filter(|it| is_open.get() && shown.as_ref() != Some(it))
        else {
            return shown;
        };
        untrack(|| bench.show_recordings(&subject));
        Some(subject)
    });
    let open = Memo::new(move |_| open.get());
    let toggled = move |event| is_open.set(browser::is_opened(&event));
    let record = move |_| match is_open.get() {
        true => Route::current().without("probes").replace(),
        false => Route::current().with("probes", 1).replace(),
    };
    view! {
        <section class="probes card" aria-label="Probes" aria-busy=move || bench.work.is_busy().to_string()>
            <details open=open on:toggle=toggled>
                <summary on:click=record><h2>"Picture or habit? Two probes of language bias"</h2></summary>
                <div class="pair">{blank::probe(bench, run, run_name)} {passage::probe(bench)}</div>
            </details>
        </section>
    }
}

impl Bench {
    fn start(self, task: Task) {
        self.work
            .start(async move { _ = self.notice.check(task.await) });
    }

    fn with_model(self, adapter: AdapterChoice, task: Task) {
        let start = move || {
            if !self.weighed.is_disposed() {
                self.start(task);
            }
        };
        self.model
            .with(adapter)
            .when_ready(self.subject, Box::new(start));
    }

    fn show_recordings(self, subject: &Subject) {
        let id = subject.id();
        self.work.stop();
        self.weighed.set(None);
        self.answers.set(None);
        self.passage.set(String::new());
        self.question.set(passage::QUESTION.to_owned());
        self.recorded.set_value(None);
        let Some(greedy) = self.gallery.recordings.nearest(
            id,
            AdapterChoice::NONE,
            &Settings::new(Method::Greedy),
        ) else {
            return;
        };
        self.start(Box::pin(async move {
            let file = format!("recordings/{}", probe::Probes::file(id));
            let probes: probe::Probes = browser::fetch_json(&file).await?;
            let origin = Origin::Recording(None);
            let run = gallery::recording(&greedy).await?;
            self.weighed
                .set(Some(blank::Weighed::new(&run, probes.weights, origin)));
            self.recorded
                .set_value(Some([probes.passage.clone(), probes.question.clone()]));
            self.passage.set(probes.passage);
            self.question.set(probes.question);
            self.follow_address(id);
            self.show_recorded_answers().await
        }));
    }
}
