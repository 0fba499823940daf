//! The picture that a view is about.

use std::sync::Arc;

use leptos::prelude::*;
use trace::{
    Fingerprint, Picture, Run, Settings,
    protocol::{Caption, Failure, FailureKind, Input, Prepare, Sweep},
};

use crate::{
    browser, engine,
    gallery::{Gallery, Photograph},
    model::Model,
    raster,
};

#[derive(Clone, PartialEq)]
pub enum Subject {
    Gallery(&'static Photograph),
    /// The JPEG that the model is given.
    Own(Arc<[u8]>),
}

impl Subject {
    /// Stands in the address for the visitor's own picture.
    pub const OWN: &str = "own";
    pub const OWN_IS_GONE: &str = "A private picture is not kept in the address. Open it again.";

    pub fn of(picture: &Picture, gallery: &'static Gallery) -> Result<Self, String> {
        Ok(match picture {
            Picture::Gallery { id, .. } => Self::Gallery(gallery.find(id)?),
            Picture::Own { jpeg } => Self::Own(jpeg[..].into()),
        })
    }

    /// From a picture file. The browser gets a try at what Rust cannot decode.
    pub async fn prepare(file: &gloo_file::File, bytes: Vec<u8>) -> Result<Self, String> {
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
        let jpeg = prepared.map_err(|failure| format!("Could not open {}: {failure}", file.name()));
        Ok(Self::Own(jpeg?.into()))
    }

    /// Its name in an address.
    pub fn id(&self) -> &'static str {
        match self {
            Self::Gallery(photograph) => &photograph.id,
            Self::Own(_) => Self::OWN,
        }
    }

    pub fn is_own(&self) -> bool {
        matches!(self, Self::Own(_))
    }

    pub fn url(&self) -> String {
        match self {
            Self::Gallery(photograph) => photograph.url(),
            Self::Own(jpeg) => browser::data_url("image/jpeg", jpeg),
        }
    }

    pub fn reference(&self) -> Option<String> {
        match self {
            Self::Gallery(photograph) => Some(photograph.reference.clone()),
            Self::Own(_) => None,
        }
    }

    pub async fn input(&self) -> Result<Input, String> {
        let file = match self {
            Self::Gallery(photograph) => browser::fetch(&photograph.url()).await?,
            Self::Own(jpeg) => jpeg.to_vec(),
        };
        let in_gallery = !self.is_own();
        Ok(Input { file, in_gallery })
    }

    /// A run of the loaded model in which nothing has happened yet, and what to give the worker.
    pub async fn new_run(&self, model: Model, settings: &Settings) -> Result<(Run, Input), String> {
        let (mut runs, input) = self.new_runs(model, std::slice::from_ref(settings)).await?;
        Ok((runs.remove(0), input))
    }

    async fn new_runs(&self, model: Model, all: &[Settings]) -> Result<(Vec<Run>, Input), String> {
        for settings in all {
            settings.validate().map_err(|error| error.to_string())?;
        }
        let loaded = model.adapted().await.map_err(|it| it.message)?.loaded;
        let input = self.input().await?;
        let picture = match self {
            Self::Gallery(photograph) => Picture::Gallery {
                id: photograph.id.clone(),
                hash: Fingerprint::of(&input.file),
            },
            Self::Own(jpeg) => Picture::Own {
                jpeg: jpeg.to_vec(),
            },
        };
        let run = |settings: &Settings| {
            Run::new(
                picture.clone(),
                loaded.source.clone(),
                settings.resolved(loaded.tau),
            )
        };
        Ok((all.iter().map(run).collect(), input))
    }

    /// Runs the loaded model to the end. Also gives the seconds from the first token to the last.
    pub async fn describe(
        &self,
        model: Model,
        settings: &Settings,
        on_event: &dyn Fn(&Run),
    ) -> Result<(Run, f64), String> {
        let (mut run, picture) = self.new_run(model, settings).await?;
        let settings = run.settings.clone();
        let append = |event| {
            run.events.push(event);
            on_event(&run);
        };
        let timing = model.ask(Caption { picture, settings }, append).await;
        let rate = timing
            .map_err(|Failure { message, .. }| message)?
            .tokens_per_s;
        let seconds = match run.written() {
            tokens @ 2.. if rate > 0.0 => (tokens - 1) as f64 / rate,
            _ => 0.0,
        };
        Ok((run, seconds))
    }

    /// Runs them all at once, which is sooner done than one after another, but shows nothing meanwhile.
    pub async fn describe_all(&self, model: Model, all: &[Settings]) -> Result<Vec<Run>, String> {
        let (mut runs, picture) = self.new_runs(model, all).await?;
        let settings = runs.iter().map(|run| run.settings.clone()).collect();
        let events = model.ask(Sweep { picture, settings }, drop).await;
        for (run, events) in runs.iter_mut().zip(events.map_err(|it| it.message)?) {
            run.events = events;
        }
        Ok(runs)
    }

    pub fn image(&self) -> AnyView {
        let alt = match self {
            Self::Gallery(photograph) => &photograph.alt,
            Self::Own(_) => "The picture being described",
        };
        view! { <img src=self.url() alt=alt /> }.into_any()
    }

    pub fn credit(&self) -> AnyView {
        match *self {
            Self::Gallery(photograph) => view! {
                <a href=photograph.source.as_str() rel="noreferrer" target="_blank">{photograph.title.as_str()}</a>
                {format!(" · {} · {}", photograph.author, photograph.licence)}
            }
            .into_any(),
            Self::Own(_) => "As the model sees it: 512 × 512 pixels.".into_any(),
        }
    }
}
