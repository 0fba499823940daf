//! The instrument's state in the URL fragment. A private picture never enters it.

use leptos::prelude::*;
use trace::{
    Settings,
    link::{self, PARAMETER},
    method::{TAU, TEMPERATURE},
};

use super::{Instrument, Origin, Subject, first_settings};
use crate::route::Route;

/// What `hide=` can name, and its label in the Share dialog.
pub const PARTS: [(&str, &str); 5] = [
    ("gallery", "Gallery"),
    ("controls", "Controls"),
    ("playback", "Playback"),
    ("chart", "Chart"),
    ("score", "Score"),
];

/// The recording of the first screen.
const OPENING: &str = "opening";
/// Stands in the address for the visitor's own picture.
const OWN: &str = "own";

impl Instrument {
    /// Shows what `route` describes. If it describes no run, the one on show stays.
    pub fn arrive(self, route: Route) {
        let hidden = route.get("hide").unwrap_or_default().split(',');
        self.hidden.set(hidden.map(str::to_owned).collect());
        if !describes_run(&route) && self.subject.read().is_some() {
            return self.record(Route::replace);
        }
        self.notice.clear();
        self.begin(async move {
            if let Err(error) = self.follow(&route).await {
                // No other run takes its place: that could pass for the one that was sent.
                self.run.set(None);
                return Err(error);
            }
            let number = |key| route.get(key).and_then(|text| text.parse().ok());
            self.selected.set(number("token"));
            match number("at") {
                Some(playhead) => self.player.seek(playhead),
                None if route.get("play").is_some() || !describes_run(&route) => {
                    self.player.autoplay()
                }
                None => {}
            }
            Ok(())
        });
    }

    async fn follow(self, route: &Route) -> Result<(), String> {
        if let Some(text) = route.get(PARAMETER) {
            let run = link::decode(text)
                .map_err(|error| format!("This link cannot be opened: {error}"))?;
            return self.show_received(run);
        }
        self.reference.set(None);
        self.threshold.set(self.gallery.recordings.default_tau);
        match route.get("picture") {
            Some(OWN) if self.return_to_own()? => Ok(()),
            Some(OWN) => {
                Err("A private picture is not kept in the address. Open it again.".to_owned())
            }
            Some(id) => {
                let settings = settings_in(route)
                    .map_err(|error| format!("This link cannot be opened: {error}"))?;
                self.show_subject(Subject::Gallery(self.gallery.find(id)?.clone().into()));
                self.settings.set(settings);
                self.snap(None).await
            }
            None => {
                let name = route.get("recording").unwrap_or(OPENING);
                match self.gallery.recordings.featured.get_key_value(name) {
                    Some((name, file)) => self.show_recording(file, Some(name)).await,
                    None if name == OPENING => Ok(()),
                    None => Err(format!("This site has no recording called “{name}”.")),
                }
            }
        }
    }

    /// Writes what is shown into the address bar, with [`Route::push`] or [`Route::replace`].
    pub(super) fn record(self, write: fn(&Route)) {
        let current = Route::current();
        // A run goes on while the visitor is in another view, whose address is its own.
        if !matches!(current.view(), "" | "explore" | "learn") {
            return;
        }
        let mut route = Route::new(&current.path);
        for key in ["hide", "embed"] {
            if let Some(value) = current.get(key) {
                route = route.with(key, value);
            }
        }
        write(&self.with_position(self.with_state(route)));
    }

    fn with_state(self, route: Route) -> Route {
        let id = match self.subject.get() {
            None => return route,
            Some(Subject::Own(_)) => return route.with("picture", OWN),
            Some(Subject::Gallery(photograph)) => photograph.id.clone(),
        };
        match (&*self.run.read(), self.origin.get()) {
            (Some(run), Origin::Recording(name)) if run.reference.is_none() => match name {
                Some(name) => route.with("recording", name),
                None => with_settings(route.with("picture", id), &run.settings),
            },
            (Some(run), _) if run.decoder_steps().is_some() => {
                route.with(PARAMETER, link::encode(run))
            }
            _ => route.with("picture", id),
        }
    }

    /// The address to send. It holds the run itself, with a private picture if it is of one.
    pub fn shared_address(self) -> Option<Route> {
        let link = self.with_run(|run| Some(link::encode(run)))?;
        Some(self.with_position(Route::new("explore").with(PARAMETER, link)))
    }

    /// For a course page a recording is better named than linked: it keeps its detail.
    pub fn embedded_address(self) -> Option<Route> {
        match self.origin.get() {
            Origin::Recording(_) => {
                Some(self.with_position(self.with_state(Route::new("explore"))))
            }
            _ => self.shared_address(),
        }
    }

    /// Notes the playhead and the selection, so that a reload returns to them.
    pub(super) fn record_position(self) {
        let current = Route::current();
        if describes_run(&current) {
            self.with_position(current).replace();
        } else {
            self.record(Route::replace);
        }
    }

    fn with_position(self, route: Route) -> Route {
        let mut route = route.without("at").without("token").without("play");
        if !self.player.playing.get() && !self.player.at_end() {
            route = route.with("at", self.player.playhead.get());
        }
        match self.selected.get() {
            Some(token) => route.with("token", token),
            None => route,
        }
    }
}

pub fn describes_run(route: &Route) -> bool {
    [PARAMETER, "picture", "recording"]
        .iter()
        .any(|key| route.get(key).is_some())
}

/// The settings that tell recordings apart.
fn with_settings(mut route: Route, settings: &Settings) -> Route {
    route = route.with("method", settings.method);
    for setting in [TAU, TEMPERATURE]
        .iter()
        .filter_map(|each| settings.method.setting(each.key))
    {
        route = route.with(setting.key, settings.get(setting));
    }
    route
}

fn settings_in(route: &Route) -> Result<Settings, trace::SettingsError> {
    let mut settings = first_settings();
    if let Some(method) = route.get("method") {
        settings.set_method(method.parse()?);
    }
    for setting in settings.method.settings() {
        if let Some(value) = route.get(setting.key) {
            settings.assign(&format!("{}={value}", setting.key))?;
        }
    }
    Ok(settings)
}
