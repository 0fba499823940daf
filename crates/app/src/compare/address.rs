//! The comparison in the URL fragment: `picture=dogs&a=greedy&b=reverse&b.tau=0.3`. A column that
//! is no recording holds its run, as `b.run=…`. A private picture enters only a shared address.

use std::sync::Arc;

use leptos::prelude::*;
use trace::{AdapterChoice, Fingerprint, Picture, Run, Settings, link};

use super::{
    Comparison, LEAST_COUNT, LETTERS, Trial,
    sweep::{Curve, Knob},
    work::{Done, is_comparable},
};
use crate::{
    origin::Origin,
    route::{Route, unopenable},
    settings_form::first_settings,
    subject::Subject,
};

/// What `hide=` can name, and its label in the Share dialog.
pub const PARTS: [(&str, &str); 5] = [
    ("gallery", "Gallery"),
    ("controls", "Controls"),
    ("table", "Table"),
    ("charts", "Charts"),
    ("probes", "Probes"),
];

/// For a visitor who comes straight to this view.
const FIRST_PICTURE: &str = "dogs";

/// In the later runs of an address this stands for the first one's picture, which may be large.
fn same_picture() -> Picture {
    Picture::Gallery {
        id: "same".to_owned(),
        hash: Fingerprint::default(),
    }
}

fn key(index: usize) -> String {
    LETTERS[index].to_ascii_lowercase()
}

impl Comparison {
    /// Shows what `route` describes. If it describes nothing, what is on show stays, or else the
    /// first methods are compared on `elsewhere`, the picture that the visitor comes from.
    pub(super) fn arrive(self, route: Route, elsewhere: Option<Subject>) {
        let describes = ["picture", "a", "a.run"]
            .iter()
            .any(|key| route.get(key).is_some());
        if !describes && self.subject.read().is_some() {
            return self.record(Route::replace);
        }
        let first = elsewhere.or(self.gallery.find(FIRST_PICTURE).ok().map(Subject::Gallery));
        self.begin(
            Route::replace,
            Box::pin(async move {
                // No other texts stay in their place: they could pass for those that were sent.
                self.follow(&route, first).inspect_err(|_| self.clear())?;
                match route.get("a.run") {
                    Some(_) => Ok(()),
                    None => self.show_recordings().await,
                }
            }),
        );
    }

    fn follow(self, route: &Route, first: Option<Subject>) -> Done {
        let knob = route.get("sweep").map(Knob::named).transpose()?;
        self.set_knob(knob.unwrap_or(Knob::Tau));
        if route.get("a.run").is_some() {
            return self.follow_runs(route).map_err(unopenable);
        }
        let subject = match route.get("picture") {
            Some(Subject::OWN) => self.own.get().ok_or(Subject::OWN_IS_GONE)?,
            Some(id) => Subject::Gallery(self.gallery.find(id)?),
            None => first.ok_or("Choose a picture to begin.")?,
        };
        if !subject.is_own() {
            self.common.set(first_settings());
            self.clear();
        }
        self.show_subject(subject);
        let named = (0..LETTERS.len())
            .map(key)
            .take_while(|key| route.get(key).is_some());
        for (index, key) in named.enumerate() {
            let settings = route.method(&key, &format!("{key}.")).map_err(unopenable)?;
            self.columns[index]
                .adapter
                .set(route.adapter(&format!("{key}."))?);
            self.columns[index].settings.set(settings);
            self.count.set(LEAST_COUNT.max(index + 1));
        }
        Ok(())
    }

    fn follow_runs(self, route: &Route) -> Done {
        let mut trials: Vec<Trial> = Vec::new();
        for key in (0..LETTERS.len()).map(key) {
            let Some(text) = route.get(&format!("{key}.run")) else {
                break;
            };
            let mut run = link::decode(text).map_err(|error| error.to_string())?;
            if let Some(first) = trials.first() {
                let shared = |run: &Run| Settings {
                    method: Default::default(),
                    values: Default::default(),
                    ..run.settings.clone()
                };
                if run.picture != same_picture()
                    || !is_comparable(&run.source, &first.run.source)
                    || shared(&run) != shared(&first.run)
                {
                    return Err(
                        "its runs are not of one picture, model, prompt and seed".to_owned()
                    );
                }
                run.picture = first.run.picture.clone();
                run.reference.clone_from(&first.run.reference);
            }
            let seconds = route
                .get(&format!("{key}.seconds"))
                .and_then(|text| text.parse().ok());
            let seconds = seconds.filter(|seconds| (0.0..1e6).contains(seconds));
            trials.push(Trial {
                run,
                origin: Origin::Received,
                seconds,
            });
        }
        // The count comes first in the address, so a cut between two runs shows.
        if route.get("runs") != Some(&trials.len().to_string()) || trials.len() < LEAST_COUNT {
            return Err(trace::FormatError::Cut.to_string());
        }
        let Run {
            picture,
            settings,
            reference,
            ..
        } = &trials[0].run;
        let curve = route
            .get("curve")
            .map(|text| Curve::unpack(text, &trials[0].run))
            .transpose()?;
        self.show_subject(Subject::of(picture, self.gallery)?);
        self.curve.set(curve);
        self.common.set(Settings {
            prefix: Vec::new(),
            ..settings.clone()
        });
        self.reference.set(reference.clone().unwrap_or_default());
        self.count.set(trials.len());
        for (column, trial) in self.columns.into_iter().zip(trials) {
            column.follow(&trial.run);
            column.trial.set(Some(Arc::new(trial)));
        }
        Ok(())
    }

    /// Writes what is shown into the address bar, with [`Route::push`] or [`Route::replace`].
    pub(super) fn record(self, write: fn(&Route)) {
        let current = Route::current();
        // Work goes on while the visitor is in another view, whose address is its own.
        if let Some(subject) = self.subject.get().filter(|_| current.view() == "compare") {
            write(&self.with_state(current.emptied(), !subject.is_own()));
        }
    }

    /// The address to send. It holds a private picture, if the runs are of one.
    pub fn shared_address(self) -> Option<Route> {
        self.is_complete()
            .then(|| self.with_state(Route::new("compare"), true))
    }

    fn with_state(self, mut route: Route, may_hold_runs: bool) -> Route {
        if self.knob.get() != Knob::Tau {
            route = route.with("sweep", self.knob.get().key());
        }
        let trials: Option<Vec<_>> = self.in_use().map(|column| column.finished()).collect();
        match trials.filter(|trials| may_hold_runs && !trials[0].origin.is_recording()) {
            Some(trials) => self.with_runs(route, &trials),
            None => {
                route = route.with(
                    "picture",
                    self.subject.get().map_or("", |subject| subject.id()),
                );
                for (index, column) in self.in_use().enumerate() {
                    let (adapter, settings) = match column.finished() {
                        Some(trial) => (
                            AdapterChoice::of(&trial.run.source),
                            trial.run.settings.clone(),
                        ),
                        None => (column.adapter.get(), column.settings.get()),
                    };
                    let prefix = format!("{}.", key(index));
                    route = route
                        .with_method(&key(index), &prefix, &settings)
                        .with_adapter(&prefix, adapter);
                }
                route
            }
        }
    }

    fn with_runs(self, mut route: Route, trials: &[Arc<Trial>]) -> Route {
        route = route.with("runs", trials.len());
        if let Some(curve) = self.curve.read().as_ref() {
            route = route.with("curve", curve.pack());
        }
        for (index, trial) in trials.iter().enumerate() {
            let mut run = trial.run.clone();
            if index > 0 {
                (run.picture, run.reference) = (same_picture(), None);
            }
            if let Some(seconds) = trial.seconds {
                route = route.with(&format!("{}.seconds", key(index)), format!("{seconds:.2}"));
            }
            route = route.with(&format!("{}.run", key(index)), link::encode(&run));
        }
        route
    }
}
