//! Bringing pictures and runs onto the instrument.

use leptos::prelude::*;
use trace::{AdapterChoice, Run, method::TAU};

use super::{Instrument, Own, Work};
use crate::{
    adapter_field::unless_adapter, browser, gallery, origin::Origin, route::Route, subject::Subject,
};

impl Instrument {
    /// The visitor has chosen a picture.
    pub(super) fn pick(self, subject: Subject) {
        self.notice.clear();
        self.begin(async move {
            if subject.is_own() && self.return_to_own()? {
                self.record(Route::push);
                return Ok(());
            }
            let typed = self.typed_prompt();
            self.show_subject(subject);
            if self.model.ready().is_some() {
                return self.write(self.settings.get()).await;
            }
            self.snap(typed).await?;
            self.player.autoplay();
            self.record(Route::push);
            Ok(())
        });
    }

    /// Shows what the controls ask for: a recording if they snap, and otherwise a new run.
    pub(super) fn apply(self) {
        if !self.snaps() {
            return self.caption(self.settings.get());
        }
        self.begin(async move {
            self.snap(self.typed_prompt()).await?;
            self.record(Route::push);
            self.score_own_reference().await
        });
    }

    /// The visitor has chosen an adapter, and with it a default τ.
    pub(super) fn adapt(self, adapter: AdapterChoice) {
        self.adapter.set(adapter);
        self.settings.write().values.remove(TAU.key);
        if self.snaps() || self.model.ready().is_some() {
            self.apply();
        }
    }

    /// The visitor has opened an adapter's file: to reproduce the run on show, or to try it.
    pub(super) fn take_adapter(self, adapter: AdapterChoice) {
        let is_asked_for = self.origin.get() == Origin::Received
            && self.with_run(|run| Some(AdapterChoice::of(&run.source))) == Some(adapter);
        match is_asked_for {
            true => self.reproduce(),
            false => self.adapt(adapter),
        }
    }

    /// A prompt that the visitor has typed but not run.
    fn typed_prompt(self) -> Option<String> {
        let prompt = self.settings.get().prompt;
        (self.with_run(|run| Some(run.settings.prompt == prompt)) != Some(true)).then_some(prompt)
    }

    /// Shows the picture's recording that is nearest to the controls, or else no run. The controls
    /// then match it, but for a `typed` prompt.
    pub(super) async fn snap(self, typed: Option<String>) -> Result<(), String> {
        let Some(Subject::Gallery(photograph)) = self.subject.get() else {
            return Ok(());
        };
        if let Some(file) = self.gallery.recordings.nearest(
            &photograph.id,
            self.adapter.get(),
            &self.settings.get(),
        ) {
            self.show_recording(&file, None).await?;
        } else {
            self.show_subject(Subject::Gallery(photograph));
        }
        if let Some(typed) = typed {
            self.settings.write().prompt = typed;
        }
        Ok(())
    }

    pub(super) async fn show_recording(
        self,
        file: &str,
        name: Option<&'static str>,
    ) -> Result<(), String> {
        self.show(gallery::recording(file).await?, Origin::Recording(name))
    }

    /// Takes over a run from another view, which Explore then opens on.
    pub fn adopt(self, run: Run, origin: Origin) {
        self.begin(async move {
            self.show_whole(run, origin)?;
            _ = window()
                .location()
                .set_hash(&Route::new("explore").fragment());
            window().scroll_to_with_x_and_y(0.0, 0.0);
            Ok(())
        });
    }

    /// Shows a run with the reference that it was scored against.
    pub(super) fn show_whole(self, run: Run, origin: Origin) -> Result<(), String> {
        let reference = run.reference.clone();
        self.show(run, origin)?;
        self.reference.set(reference);
        Ok(())
    }

    /// Shows the visitor's own picture as they left it. False if there is none.
    pub(super) fn return_to_own(self) -> Result<bool, String> {
        self.keep_own_run();
        match self.own.get() {
            Some(Own {
                run: Some((run, origin)),
                ..
            }) => self.show_whole(run, origin)?,
            Some(Own { subject, .. }) => self.show_subject(subject),
            None => return Ok(false),
        }
        Ok(true)
    }

    /// Opens the first file: a picture, an adapter, a run file, or an exported PNG with a run inside.
    pub(super) fn open_files(self, files: Vec<gloo_file::File>) {
        let then = Callback::new(move |adapter| self.take_adapter(adapter));
        let Some(file) = unless_adapter((self.model, self.notice), files, then) else {
            return;
        };
        self.notice.clear();
        self.begin(async move {
            let failed = |cause: String| format!("Could not open {}: {cause}", file.name());
            let bytes = browser::read(&file).await?;
            if trace::file::holds_run(&bytes) {
                let run = trace::file::open(&bytes).map_err(|error| failed(error.to_string()))?;
                self.show_whole(run, Origin::Received)?;
                self.record(Route::push);
                return Ok(());
            }
            self.work.set(Some(Work::Preparing));
            self.show_subject(Subject::prepare(&file, bytes).await?);
            self.record(Route::push);
            self.caption(self.settings.get());
            Ok(())
        });
    }
}
