//! Sending a run elsewhere: as a link, a file, a figure, or a frame in a course page.

mod figure;

use leptos::prelude::*;
use trace::{Picture, Run, link::CHAT_LIMIT};
use wasm_bindgen_futures::spawn_local;

use crate::{
    browser,
    instrument::{Instrument, PARTS},
    notice::sentence,
    raster,
    route::Route,
    widgets::{CopyField, Dialog, icon, shapes},
};

/// Pixels of the PNG for each unit of the figure, so that it stays sharp on a slide.
const PNG_SCALE: u32 = 2;

#[component]
pub fn ShareButton() -> impl IntoView {
    let instrument = expect_context::<Instrument>();
    let open = RwSignal::new(false);
    let finished = move || {
        instrument
            .run
            .read()
            .as_ref()
            .and_then(Run::decoder_steps)
            .is_some()
    };
    view! {
        <button disabled=move || !finished() on:click=move |_| open.set(true)>
            {icon(shapes::SHARE)} "Share"
        </button>
        <Dialog title="Share this run" open><Links /> <hr /> <Files /></Dialog>
    }
}

#[component]
fn Links() -> impl IntoView {
    let instrument = expect_context::<Instrument>();
    let hidden = RwSignal::new(Vec::<&str>::new());
    let hiding = move |route: Option<Route>| match hidden.read().join(",") {
        parts if parts.is_empty() => route.unwrap_or_default(),
        parts => route.unwrap_or_default().with("hide", parts),
    };
    let link = Memo::new(move |_| hiding(instrument.shared_address()).url());
    let frame = Memo::new(move |_| {
        let source = figure::escape(&hiding(instrument.embedded_address()).with("embed", 1).url());
        format!(r#"<iframe src="{source}" title="Doubletake" width="100%" height="760"></iframe>"#)
    });
    let has_own_picture = move || {
        let run = instrument.run.read();
        matches!(
            run.as_ref().map(|run| &run.picture),
            Some(Picture::Own { .. })
        )
    };
    let warning = move || {
        let length = link.read().len();
        let words = format!(
            "At {length} characters, a chat program may cut this link. If so, send the run file."
        );
        (length > CHAT_LIMIT).then(|| view! { <p class="note">{words}</p> })
    };
    let part = move |(name, label): (&'static str, &'static str)| {
        let toggle = move |event| {
            let mut hidden = hidden.write();
            hidden.retain(|each| *each != name);
            hidden.extend(event_target_checked(&event).then_some(name));
        };
        view! { <label class="choice"><input type="checkbox" on:change=toggle />{label}</label> }
    };
    view! {
        <p>"The link holds the run itself. It opens at once, with no model, and can be reproduced."</p>
        <p class="callout bad" hidden=move || !has_own_picture()>
            "The picture is included in the link and in the files, at 512 × 512 pixels and without \
            location or camera data. Anyone who has them can see it."
        </p>
        <CopyField label="Link" text=link />
        {warning}
        <details>
            <summary>"For a course page"</summary>
            <div class="stack">
                <fieldset><legend>"Hide"</legend><div class="row">{PARTS.map(part)}</div></fieldset>
                <CopyField label="Embed" text=frame />
            </div>
        </details>
    }
}

#[derive(Clone, Copy)]
enum Format {
    Run,
    Svg,
    Png,
}

#[component]
fn Files() -> impl IntoView {
    let instrument = expect_context::<Instrument>();
    let error = RwSignal::new(None);
    let button = move |label: &'static str, format| {
        let save = move |_| {
            spawn_local(async move { _ = error.try_set(save(instrument, format).await.err()) });
        };
        view! { <button on:click=save>{label}</button> }
    };
    view! {
        <div class="row">
            {button("Save run file", Format::Run)}
            {button("Save SVG", Format::Svg)}
            {button("Save PNG", Format::Png)}
        </div>
        <p class="note">
            "The figures show the caption and chart at the playhead. The run file and the PNG hold \
            every detail: drop either on this page to open it again."
        </p>
        {move || error.get().map(|error| view! { <p class="callout bad" role="alert">{sentence(&error)}</p> })}
    }
}

async fn save(instrument: Instrument, format: Format) -> Result<(), String> {
    let shown = instrument.run.get().zip(instrument.subject.get());
    let (run, subject) = shown.ok_or("there is no run to save")?;
    let name = match &run.picture {
        Picture::Gallery { id, .. } => format!("doubletake-{id}-{}", run.settings.method),
        Picture::Own { .. } => format!("doubletake-{}", run.settings.method),
    };
    let draw = async || {
        let jpeg = subject.bytes().await?;
        let (view, tau) = (instrument.view.get(), instrument.threshold.get());
        figure::draw(&run, &view, tau, &subject, &jpeg).map_err(browser::cause)
    };
    let (extension, media_type, bytes) = match format {
        Format::Run => ("json", "application/json", trace::file::save(&run)),
        Format::Svg => ("svg", figure::MEDIA_TYPE, draw().await?.svg.into_bytes()),
        Format::Png => {
            let figure = draw().await?;
            let url = browser::data_url(figure::MEDIA_TYPE, figure.svg.as_bytes());
            let png = raster::png(&url, PNG_SCALE * figure.width, PNG_SCALE * figure.height).await;
            let png = png.map_err(browser::cause)?;
            ("png", "image/png", trace::file::embed_in_png(&png, &run))
        }
    };
    browser::save(&format!("{name}.{extension}"), media_type, &bytes);
    Ok(())
}
