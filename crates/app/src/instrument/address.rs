//! The instrument's state in the URL fragment. A private picture never enters it.

use leptos::prelude::*;
use trace::{
    AdapterChoice,
    link::{self, PARAMETER},
};

use super::Instrument;
use crate::{
    origin::Origin,
    route::{Route, unopenable},
    subject::Subject,
};

/// What `hide=` can name, and its label in the Share dialog.
pub const PARTS: [(&str, &str); 8] = [
    ("gallery", "Gallery"),
    ("controls", "Controls"),
    ("caption", "Caption"),
    ("playback", "Playback"),
    ("chart", "Chart"),
    ("score", "Score"),
    ("probes", "Probes"),
    ("corrections", "Corrections"),
];

/// The recording of the first screen.
const OPENING: &str = "opening";

impl Instrument {
    /// Shows what `route` describes. If it describes no run, the one on show stays.
    pub fn arrive(self, route: Route) {
        self.arrived.set(route.clone());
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
            return self.show_whole(link::decode(text).map_err(unopenable)?, Origin::Received);
        }
        self.reference.set(None);
        self.reset_threshold(AdapterChoice::NONE);
        match route.get("picture") {
            Some(Subject::OWN) if self.return_to_own()? => Ok(()),
            Some(Subject::OWN) => Err(Subject::OWN_IS_GONE.to_owned()),
            Some(id) => {
                let settings = route.method("method", "").map_err(unopenable)?;
                self.adapter.set(route.adapter("")?);
                self.show_subject(Subject::Gallery(self.gallery.find(id)?));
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
        write(&self.with_position(self.with_state(current.emptied())));
    }

    fn with_state(self, route: Route) -> Route {
        let id = match self.subject.get() {
            None => return route,
            Some(Subject::Own(_)) => return route.with("picture", Subject::OWN),
            Some(Subject::Gallery(photograph)) => photograph.id.clone(),
        };
        match (&*self.run.read(), self.origin.get()) {
            (Some(run), Origin::Recording(name)) if run.reference.is_none() => match name {
                Some(name) => route.with("recording", name),
                None => route
                    .with("picture", id)
                    .with_adapter("", AdapterChoice::of(&run.source))
                    .with_method("method", "", &run.settings),
            },
            (None, _) if self.snaps() => route
                .with("picture", id)
                .with_adapter("", self.adapter.get())
                .with_method("method", "", &self.settings.get()),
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
