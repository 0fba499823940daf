//! The instrument that Explore and Learn both show: a picture, a run on it, and a playhead.

mod address;
mod chart;
mod controls;
pub mod insight;
mod inspector;
mod live;
mod narration;
mod opening;
mod panel;
mod picture;
mod player;
pub mod plot;
mod rival;
mod scoring;
pub mod text;
mod transcript;
mod workings;

pub use address::{PARTS, describes_run};
use leptos::prelude::*;
pub use panel::{InstrumentPanel, heading, provenance, un_source};
use player::Player;
use trace::{AdapterChoice, Detail, Event, Method, Run, Settings, Verdict, View, method::TAU};

use crate::{
    gallery::Gallery, latest::Latest, model::Model, notice::Notice, origin::Origin, route::Route,
    settings_form::first_settings, subject::Subject,
};

/// What the engine is doing for the instrument.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Work {
    Preparing,
    Writing,
    Scoring,
    Reproducing,
}

#[derive(Clone, Copy)]
pub struct Instrument {
    pub gallery: &'static Gallery,
    model: Model,
    notice: Notice,
    pub subject: RwSignal<Option<Subject>>,
    /// What the controls show, which the next run will use.
    settings: RwSignal<Settings>,
    adapter: RwSignal<AdapterChoice>,
    pub run: RwSignal<Option<Run>>,
    pub origin: RwSignal<Origin>,
    verdict: RwSignal<Option<Verdict>>,
    player: Player,
    /// The run at the playhead.
    pub view: Memo<View>,
    /// The τ that phrases are shown against. Dragging moves it away from the run's own.
    pub threshold: RwSignal<f64>,
    /// The adapter whose ⟨UN⟩ that τ was meant for.
    threshold_for: StoredValue<AdapterChoice>,
    /// A token, by the index of its event.
    selected: RwSignal<Option<usize>>,
    /// The visitor's description of the picture, in place of the gallery's.
    reference: RwSignal<Option<String>>,
    /// The visitor's own picture and last run on it, kept while they look at others.
    own: RwSignal<Option<Own>>,
    work: RwSignal<Option<Work>>,
    task: Latest,
    /// The address last followed, which says what [`PARTS`] a teacher has hidden.
    arrived: RwSignal<Route>,
}

#[derive(Clone)]
struct Own {
    subject: Subject,
    run: Option<(Run, Origin)>,
}

impl Instrument {
    pub fn new(gallery: &'static Gallery) -> Self {
        let run = RwSignal::new(None::<Run>);
        let work = RwSignal::new(None);
        let player = Player::new(run, work);
        let view = Memo::new(move |_| {
            let run = run.read();
            let events = run.as_ref().map_or(&[][..], |run| &run.events);
            View::of(&events[..player.playhead.get().min(events.len())])
        });
        Self {
            gallery,
            model: expect_context(),
            notice: expect_context(),
            subject: RwSignal::new(None),
            settings: RwSignal::new(first_settings()),
            adapter: RwSignal::default(),
            run,
            origin: RwSignal::new(Origin::Live),
            verdict: RwSignal::new(None),
            player,
            view,
            threshold: RwSignal::new(gallery.recordings.default_tau),
            threshold_for: StoredValue::default(),
            selected: RwSignal::new(None),
            reference: RwSignal::new(None),
            own: RwSignal::new(None),
            work,
            task: Latest::new(),
            arrived: RwSignal::default(),
        }
    }

    /// Starts `task` in place of the one before, whose calls of the engine thereby stop.
    fn begin(self, task: impl Future<Output = Result<(), String>> + 'static) {
        self.task.start(async move {
            let outcome = task.await;
            self.work.set(None);
            self.notice.check(outcome);
        });
        self.close_run();
        self.work.set(None);
    }

    /// Shows a picture with no run on it.
    fn show_subject(self, subject: Subject) {
        self.keep_own_run();
        if self.subject.read().as_ref() != Some(&subject) {
            self.reference.set(None);
            self.subject.set(Some(subject.clone()));
        }
        if subject.is_own() {
            self.own.set(Some(Own { subject, run: None }));
        }
        self.run.set(None);
        self.verdict.set(None);
        self.selected.set(None);
        self.player.seek(0);
    }

    /// Shows `run` at its end, and sets the controls to match.
    fn show(self, run: Run, origin: Origin) -> Result<(), String> {
        self.show_subject(Subject::of(&run.picture, self.gallery)?);
        self.settings.set(Settings {
            prefix: Vec::new(),
            ..run.settings.clone()
        });
        let adapter = AdapterChoice::of(&run.source);
        self.adapter.set(adapter);
        if self.threshold_for.get_value() != adapter {
            self.reset_threshold(adapter);
        }
        if let Some(tau) = run.settings.tau() {
            self.threshold.set(tau);
        }
        let end = run.events.len();
        self.run.set(Some(run));
        self.origin.set(origin);
        self.player.seek(end);
        Ok(())
    }

    /// Each source of ⟨UN⟩ has a default τ of its own.
    fn reset_threshold(self, adapter: AdapterChoice) {
        let loaded = self.model.ready().map(|ready| ready.loaded);
        let loaded = loaded.filter(|loaded| AdapterChoice::of(&loaded.source) == adapter);
        let recorded = self.gallery.recordings.tau(adapter);
        self.threshold
            .set(loaded.and_then(|loaded| loaded.tau).unwrap_or(recorded));
        self.threshold_for.set_value(adapter);
    }

    fn keep_own_run(self) {
        if let (Some(subject @ Subject::Own(_)), Some(run)) = (self.subject.get(), self.run.get()) {
            let run = Some((run, self.origin.get()));
            self.own.set(Some(Own { subject, run }));
        }
    }

    /// The visitor's own picture, once they have opened one.
    pub fn own_subject(self) -> Option<Subject> {
        Some(self.own.read().as_ref()?.subject.clone())
    }

    /// Moves τ without running anything.
    fn preview_tau(self, tau: f64) {
        self.threshold.set(tau);
        // A method without τ refuses it, and then only the preview moves.
        _ = self.settings.write().set(TAU.key, tau);
    }

    fn with_run<T>(self, read: impl FnOnce(&Run) -> Option<T>) -> Option<T> {
        self.run.read().as_ref().and_then(read)
    }

    /// The selected token's detail, while the playhead is past it.
    fn selected_detail(self) -> Option<Detail> {
        let event = self.selected.get()?;
        self.with_run(|run| match run.events.get(event)? {
            Event::Token(token) if event < self.player.playhead.get() => token.detail.clone(),
            _ => None,
        })
    }

    fn select(self, token: Option<usize>) {
        self.selected.set(token);
        self.record_position();
    }

    /// Until a model is loaded, the controls choose among the recordings.
    fn snaps(self) -> bool {
        let recorded = &self.gallery.recordings.pictures;
        let subject = self.subject.read();
        self.model.ready().is_none()
            && matches!(&*subject, Some(Subject::Gallery(photograph)) if recorded.contains(&photograph.id))
    }

    /// The recorded values of a setting, while the controls snap to them.
    fn stops(self, method: Method, key: &str) -> Option<Vec<f64>> {
        let values = self
            .gallery
            .recordings
            .values(self.adapter.get(), method, key);
        (self.snaps() && !values.is_empty()).then_some(values)
    }

    fn shows(self, part: &str) -> bool {
        !self.arrived.read().hides(part)
    }
}
