//! The instrument's state in the URL fragment. A private picture never enters it.

use leptos::prelude::*;
use trace::{
    DEFAULT_PROMPT, Settings,
    method::{TAU, TEMPERATURE},
};

use super::{Instrument, Origin, Subject, Work, first_settings};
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
            return self.address().replace();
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
        if let Some(link) = route.get("run") {
            let run = trace::link::decode(link)
                .map_err(|error| format!("This link cannot be opened: {error}"))?;
            return self.show_received(run);
        }
        self.reference.set(None);
        match route.get("picture") {
            Some(OWN) if self.return_to_own()? => Ok(()),
            Some(OWN) => {
                Err("A private picture is not kept in the address. Open it again.".to_owned())
            }
            Some(id) => {
                let settings = settings_in(route)
                    .map_err(|error| format!("This link cannot be opened: {error}"))?;
                self.show_subject(Subject::Gallery(self.gallery.find(id)?.clone().into()));
                self.settings.set(settings.clone());
                self.snap(settings).await
            }
            None => {
                let name = route.get("recording").unwrap_or(OPENING);
                match self.gallery.recordings.featured.get(name) {
                    Some(file) => self.show_recording(file).await,
                    None if name == OPENING => Ok(()),
                    None => Err(format!("This site has no recording called “{name}”.")),
                }
            }
        }
    }

    /// The address of what is shown, within the current view.
    pub fn address(self) -> Route {
        let current = Route::current();
        let mut route = Route::new(&current.path);
        for key in ["hide", "embed"] {
            if let Some(value) = current.get(key) {
                route = route.with(key, value);
            }
        }
        let run = self.run.read();
        let route = match (self.subject.get(), run.as_ref()) {
            (None, _) => route,
            (Some(Subject::Own(_)), _) => route.with("picture", OWN),
            (Some(Subject::Gallery(photograph)), None) => route.with("picture", &photograph.id),
            (Some(Subject::Gallery(photograph)), Some(run)) => {
                let recorded = self.origin.get() == Origin::Recording && run.reference.is_none();
                if recorded || run.decoder_steps().is_none() {
                    with_settings(route.with("picture", &photograph.id), &run.settings)
                } else {
                    route.with("run", trace::link::encode(run))
                }
            }
        };
        self.with_position(route)
    }

    /// The address to send: it holds the run itself, and a private picture too.
    pub fn shared_address(self) -> Option<Route> {
        self.with_run(|run| {
            let route = Route::new("explore").with("run", trace::link::encode(run));
            Some(self.with_position(route))
        })
    }

    /// Notes the playhead and the selection, so that a reload returns to them.
    pub(super) fn record_position(self) {
        let current = Route::current();
        if self.work.get() == Some(Work::Writing) {
            return;
        }
        match describes_run(&current) {
            true => self.with_position(current).replace(),
            false => self.address().replace(),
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
    ["run", "picture", "recording"]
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
    match settings.prompt.as_str() {
        DEFAULT_PROMPT => route,
        prompt => route.with("prompt", prompt),
    }
}

fn settings_in(route: &Route) -> Result<Settings, trace::SettingsError> {
    let mut settings = first_settings();
    if let Some(method) = route.get("method") {
        settings.set_method(method.parse()?);
    }
    if let Some(prompt) = route.get("prompt") {
        prompt.clone_into(&mut settings.prompt);
    }
    for setting in settings.method.settings() {
        if let Some(value) = route.get(setting.key) {
            settings.assign(&format!("{}={value}", setting.key))?;
        }
    }
    settings.validate().map(|()| settings)
}
