//! Bringing pictures and runs onto the instrument.

use leptos::prelude::*;
use trace::{
    Run, Settings,
    protocol::{FailureKind, Prepare},
};

use super::{Instrument, Origin, Own, Subject, Work};
use crate::{browser, engine, raster};

impl Instrument {
    /// The visitor has chosen a picture.
    pub(super) fn pick(self, subject: Subject) {
        self.notice.clear();
        self.begin(async move {
            if matches!(subject, Subject::Own(_)) && self.return_to_own()? {
                self.address().push();
                return Ok(());
            }
            self.show_subject(subject);
            if self.model.ready().is_some() {
                return self.write(self.settings.get()).await;
            }
            self.snap(self.settings.get()).await?;
            self.player.autoplay();
            self.address().push();
            Ok(())
        });
    }

    /// Shows what the controls ask for: a recording if they snap, and otherwise a new run.
    pub(super) fn apply(self) {
        if !self.snaps() {
            return self.caption(self.settings.get());
        }
        self.begin(async move {
            let wanted = self.settings.get();
            self.snap(wanted.clone()).await?;
            // What the visitor typed is still theirs to run.
            self.settings.write().prompt = wanted.prompt;
            self.address().push();
            self.score_own_reference().await
        });
    }

    /// Shows the recording of the picture that is nearest to `settings`, if it has any.
    pub(super) async fn snap(self, settings: Settings) -> Result<(), String> {
        let Some(Subject::Gallery(photograph)) = self.subject.get() else {
            return Ok(());
        };
        match self.gallery.recordings.nearest(&photograph.id, &settings) {
            Some(file) => self.show_recording(&file).await,
            None => Ok(()),
        }
    }

    pub(super) async fn show_recording(self, file: &str) -> Result<(), String> {
        let bytes = browser::fetch(&format!("recordings/{file}")).await?;
        let run = trace::recordings::open(&bytes)
            .map_err(|error| format!("Could not open {file}: {error}"))?;
        self.show(run, Origin::Recording)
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
                self.address().push();
                return Ok(());
            }
            self.work.set(Some(Work::Preparing));
            let jpeg = prepare(&file, bytes).await.map_err(failed)?;
            self.show_subject(Subject::Own(jpeg.into()));
            self.address().push();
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
