//! Bringing pictures and runs onto the instrument.

use leptos::prelude::*;
use trace::{
    Run,
    protocol::{FailureKind, Prepare},
};

use super::{Instrument, Origin, Own, Subject, Work};
use crate::{browser, engine, raster, route::Route};

impl Instrument {
    /// The visitor has chosen a picture.
    pub(super) fn pick(self, subject: Subject) {
        self.notice.clear();
        self.begin(async move {
            if matches!(subject, Subject::Own(_)) && self.return_to_own()? {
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

    /// A prompt that the visitor has typed but not run.
    fn typed_prompt(self) -> Option<String> {
        let prompt = self.settings.get().prompt;
        (self.with_run(|run| Some(run.settings.prompt == prompt)) != Some(true)).then_some(prompt)
    }

    /// Shows the picture's recording that is nearest to the controls, if it has any. The controls
    /// then match it, but for a `typed` prompt.
    pub(super) async fn snap(self, typed: Option<String>) -> Result<(), String> {
        let Some(Subject::Gallery(photograph)) = self.subject.get() else {
            return Ok(());
        };
        if let Some(file) = self
            .gallery
            .recordings
            .nearest(&photograph.id, &self.settings.get())
        {
            self.show_recording(&file, None).await?;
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
        let bytes = browser::fetch(&format!("recordings/{file}")).await?;
        let run = trace::recordings::open(&bytes)
            .map_err(|error| format!("Could not open {file}: {error}"))?;
        self.show(run, Origin::Recording(name))
    }

    pub(super) fn show_received(self, run: Run) -> Result<(), String> {
        let reference = run.reference.clone();
        self.show(run, Origin::Received)?;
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
            }) => {
                self.show_received(run)?;
                self.origin.set(origin);
            }
            Some(Own { jpeg, .. }) => self.show_subject(Subject::Own(jpeg)),
            None => return Ok(false),
        }
        Ok(true)
    }

    /// Opens the first file: a picture, a run file, or an exported PNG with a run inside.
    pub(super) fn open_files(self, files: Vec<gloo_file::File>) {
        let Some(file) = files.into_iter().next() else {
            return;
        };
        self.notice.clear();
        self.begin(async move {
            let failed = |cause: String| format!("Could not open {}: {cause}", file.name());
            let bytes = browser::read(&file).await?;
            if trace::file::holds_run(&bytes) {
                let run = trace::file::open(&bytes).map_err(|error| failed(error.to_string()))?;
                self.show_received(run)?;
                self.record(Route::push);
                return Ok(());
            }
            self.work.set(Some(Work::Preparing));
            let jpeg = prepare(&file, bytes).await.map_err(failed)?;
            self.show_subject(Subject::Own(jpeg.into()));
            self.record(Route::push);
            self.caption(self.settings.get());
            Ok(())
        });
    }
}

/// The JPEG that the model is given. The browser gets a try at what Rust cannot decode.
async fn prepare(file: &gloo_file::File, bytes: Vec<u8>) -> Result<Vec<u8>, String> {
    let ask = |file| engine::ask(Prepare { file }, |_| ());
    let prepared = match ask(bytes).await {
        Err(failure) if failure.kind == FailureKind::Picture => {
            let url = gloo_file::ObjectUrl::from(file.clone());
            match raster::png(&url, 1024, 1024).await {
                Ok(png) => ask(png).await,
                Err(_) => Err(failure),
            }
        }
        prepared => prepared,
    };
    prepared.map_err(|failure| failure.message)
}
