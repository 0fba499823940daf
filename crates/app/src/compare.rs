//! The Compare view: two to four settings on one picture, prompt and seed.

mod address;
mod column;
mod map;
mod scatter;
mod sweep;
mod table;
mod work;

use std::sync::Arc;

pub use address::PARTS;
use leptos::{ev::SubmitEvent, prelude::*};
use sweep::{Curve, Knob};
use trace::{AdapterChoice, Method, Run, Settings, map::Map};

use crate::{
    adapter_field::adapter_button,
    gallery::Gallery,
    instrument::Instrument,
    latest::Latest,
    model::{Model, device_label},
    notice::Notice,
    origin::Origin,
    picker::{DropZone, Picker},
    probes::Probes,
    route::Arrival,
    settings_form::{first_settings, prompt_field, run_fields, settings_of},
    subject::Subject,
};

/// The columns' names.
const LETTERS: [&str; 4] = ["A", "B", "C", "D"];
/// The columns' methods until others are chosen.
const FIRST_METHODS: [Method; 4] = [Method::Greedy, Method::Reverse, Method::Vcd, Method::Dola];
const FIRST_COUNT: usize = 3;
const LEAST_COUNT: usize = 2;

/// It outlives the view, so that its runs are kept and go on while the visitor is elsewhere.
#[derive(Clone, Copy)]
pub struct Comparison {
    gallery: &'static Gallery,
    model: Model,
    notice: Notice,
    pub subject: RwSignal<Option<Subject>>,
    /// The visitor's own picture, kept while they look at others.
    own: RwSignal<Option<Subject>>,
    /// The visitor's description of it.
    reference: RwSignal<String>,
    /// Of these, only the prompt, seed and token budget count.
    common: RwSignal<Settings>,
    columns: [Column; 4],
    /// How many of the columns are in use.
    count: RwSignal<usize>,
    knob: RwSignal<Knob>,
    curve: RwSignal<Option<Curve>>,
    map: RwSignal<Option<Result<Arc<Map>, String>>>,
    work: Latest,
}

#[derive(Clone, Copy)]
struct Column {
    /// The method and its values, as the controls show them.
    settings: RwSignal<Settings>,
    adapter: RwSignal<AdapterChoice>,
    trial: RwSignal<Option<Arc<Trial>>>,
}

struct Trial {
    run: Run,
    origin: Origin,
    /// From the first token to the last. Recordings are not timed.
    seconds: Option<f64>,
}

impl Comparison {
    pub fn new(gallery: &'static Gallery) -> Self {
        let column = |method| Column {
            settings: RwSignal::new(settings_of(method)),
            adapter: RwSignal::default(),
            trial: RwSignal::new(None),
        };
        Self {
            gallery,
            model: expect_context(),
            notice: expect_context(),
            subject: RwSignal::new(None),
            own: RwSignal::new(None),
            reference: RwSignal::default(),
            common: RwSignal::new(first_settings()),
            columns: FIRST_METHODS.map(column),
            count: RwSignal::new(FIRST_COUNT),
            knob: RwSignal::new(Knob::Tau),
            curve: RwSignal::new(None),
            map: RwSignal::new(None),
            work: Latest::new(),
        }
    }

    fn in_use(self) -> impl Iterator<Item = Column> {
        self.columns.into_iter().take(self.count.get())
    }

    /// Of each column in use.
    fn trials(self) -> Vec<Option<Arc<Trial>>> {
        self.in_use().map(|column| column.trial.get()).collect()
    }

    pub fn is_complete(self) -> bool {
        self.in_use().all(|column| column.finished().is_some())
    }
}

impl Column {
    /// Sets the controls to match a run.
    fn follow(self, run: &Run) {
        self.settings.set(run.settings.clone());
        self.adapter.set(AdapterChoice::of(&run.source));
    }

    fn finished(self) -> Option<Arc<Trial>> {
        let trial = self.trial.get();
        trial.filter(|trial| trial.run.decoder_steps().is_some())
    }
}

#[component]
pub fn Compare() -> impl IntoView {
    let (comparison, instrument) = (
        expect_context::<Comparison>(),
        expect_context::<Instrument>(),
    );
    let Comparison {
        gallery,
        subject,
        count,
        ..
    } = comparison;
    let Arrival(route) = expect_context();
    comparison.fetch_map();
    // A picture that was opened in Explore is on offer here too.
    if let Some(own) = untrack(|| {
        instrument
            .own_subject()
            .filter(|_| comparison.own.read().is_none())
    }) {
        comparison.own.set(Some(own));
    }
    Effect::new(move || {
        let route = route.get();
        if route.view() == "compare" {
            untrack(|| comparison.arrive(route, instrument.subject.get()));
        }
    });
    let hides = move |part| move || route.read().hides(part);
    let own = Memo::new(move |_| comparison.own.get());
    let on_pick = Callback::new(move |subject| comparison.pick(subject));
    let on_files = Callback::new(move |(files,)| comparison.open_files(files));
    let take_adapter = Callback::new(move |adapter| comparison.take_adapter(adapter));
    let run = Callback::new(move |()| Some(comparison.columns[0].finished()?.run.clone()));
    let picture = move || {
        subject.get().map(|subject| {
            view! {
                <div class="frame"><div class="canvas">{subject.image()}</div></div>
                <figcaption class="note">{subject.credit()}</figcaption>
            }
        })
    };
    view! {
        <div class="intro">
            <h1>"What does each method buy, and what does it cost?"</h1>
            <p class="lede">"One picture, prompt and seed. Only the adapter and the way of choosing tokens differ."</p>
        </div>
        <div class="compare stack" class:bare=hides("controls") aria-busy=move || comparison.work.is_busy().to_string()>
            <div class="bench">
                <figure class="picture">{picture}</figure>
                <div hidden=hides("gallery")>
                    <Picker gallery chosen=subject own label="Open a picture" on_pick on_files />
                </div>
                <Common />
            </div>
            <div class="row spread">
                <p class="conditions">{move || conditions(comparison)}</p>
                <div class="row add">
                    {adapter_button("Open an adapter", take_adapter)}
                    <button class="small" disabled=move || count.get() == LETTERS.len() on:click=move |_| comparison.add()>
                        "Add a setting"
                    </button>
                </div>
            </div>
            <div class="columns">
                <For each=move || 0..count.get() key=|&index| index children=move |index| column::column(comparison, index) />
            </div>
            <p class="legend row note">
                <span><span class="common">"Grey"</span> ": the start that all share"</span>
                <span><span class="parts">"≠ A"</span> " it parts from A here"</span>
                <span><span class="unlisted">"an object"</span> " that the reference lacks"</span>
                <span><del>"taken back"</del></span>
            </p>
            <div hidden=hides("table")>{table::table(comparison)}</div>
            <div class="tradeoffs" hidden=hides("charts")>{sweep::sweep(comparison)} {map::map(comparison)}</div>
            <div hidden=hides("charts")>{move || map::findings(comparison)}</div>
            <div hidden=hides("probes")><Probes gallery subject run run_name="caption A" open=Signal::stored(true) /></div>
        </div>
        <DropZone label="Drop a picture" on_files />
    }
}

/// What all the columns share, and the button that runs them.
#[component]
fn Common() -> impl IntoView {
    let comparison = expect_context::<Comparison>();
    let Comparison { model, work, .. } = comparison;
    let is_running = move || work.is_busy() && model.ready().is_some();
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        if is_running() {
            comparison.stop()
        } else {
            comparison.run(false)
        }
    };
    let label = move || match model.ready() {
        _ if is_running() => "Stop",
        Some(_) => "Run all",
        None => "Run all on this device",
    };
    view! {
        <form class="common-form card stack" aria-label="For all settings" on:submit=submit>
            {prompt_field(comparison.common)}
            <div class="row spread">{run_fields(comparison.common)}</div>
            <button class="primary run" disabled=move || model.is_loading() || comparison.subject.read().is_none()>{label}</button>
            <p class="note" hidden=move || model.ready().is_some()>
                "Until the model is loaded, each setting shows its nearest recording."
            </p>
        </form>
    }
}

/// Read from the runs themselves, since the controls may have moved on.
fn conditions(comparison: Comparison) -> Option<AnyView> {
    let trial = comparison.trials().into_iter().flatten().next()?;
    let Run {
        settings, source, ..
    } = &trial.run;
    let device = device_label(&source.device);
    let rest = format!(
        "seed {} · {} · {device}, {}",
        settings.seed, source.model, source.precision
    );
    Some(
        view! { <b>{format!("“{}”", settings.prompt)}</b> " " <span class="note">{rest}</span> }
            .into_any(),
    )
}
