//! Sending a run elsewhere: as a link, a file, a figure, or a frame in a course page.

mod figure;

use leptos::prelude::*;
use trace::{Picture, Run, link::CHAT_LIMIT};
use wasm_bindgen_futures::spawn_local;

use crate::{
    browser,
    compare::{self, Comparison},
    instrument::{Instrument, PARTS},
    raster,
    route::Route,
    subject::Subject,
    widgets::{CopyField, Dialog, icon, shapes},
    words::sentence,
};

/// Pixels of the PNG for each unit of the figure, so that it stays sharp on a slide.
const PNG_SCALE: u32 = 2;

#[component]
pub fn ShareRun() -> impl IntoView {
    let instrument = expect_context::<Instrument>();
    let is_ready = Signal::derive(move || {
        instrument
            .run
            .read()
            .as_ref()
            .and_then(Run::decoder_steps)
            .is_some()
    });
    let content = move || {
        let (link, embedded) = (instrument.shared_address(), instrument.embedded_address());
        let words = "The link holds the run itself. It opens at once, with no model, and can be reproduced.";
        let links = links(words, link, embedded, instrument.subject.get(), &PARTS);
        view! { {links} <hr /> <Files /> }.into_any()
    };
    share(
        "Share this run",
        is_ready,
        Callback::new(move |()| content()),
    )
}

#[component]
pub fn ShareComparison() -> impl IntoView {
    let comparison = expect_context::<Comparison>();
    let is_ready = Signal::derive(move || comparison.is_complete());
    let content = move || {
        let link = comparison.shared_address();
        let words = "The link names the recordings, or holds the runs themselves. It opens at once, with no model.";
        links(
            words,
            link.clone(),
            link,
            comparison.subject.get(),
            &compare::PARTS,
        )
    };
    share(
        "Share this comparison",
        is_ready,
        Callback::new(move |()| content()),
    )
}

fn share(title: &'static str, is_ready: Signal<bool>, content: Callback<(), AnyView>) -> AnyView {
    let open = RwSignal::new(false);
    view! {
        <button disabled=move || !is_ready.get() on:click=move |_| open.set(true)>
            {icon(shapes::SHARE)} "Share"
        </button>
        <Dialog title open>{content.run(())}</Dialog>
    }
    .into_any()
}

fn links(
    words: &'static str,
    link: Option<Route>,
    embedded: Option<Route>,
    subject: Option<Subject>,
    parts: &'static [(&'static str, &'static str)],
) -> AnyView {
    let hidden = RwSignal::new(Vec::<&str>::new());
    let hiding = move |route: Option<Route>| match hidden.read().join(",") {
        parts if parts.is_empty() => route.unwrap_or_default(),
        parts => route.unwrap_or_default().with("hide", parts),
    };
    let link = Memo::new(move |_| hiding(link.clone()).url());
    let frame = Memo::new(move |_| {
        let source = figure::escape(&hiding(embedded.clone()).with("embed", 1).url());
        format!(r#"<iframe src="{source}" title="Doubletake" width="100%" height="760"></iframe>"#)
    });
    let has_own_picture = subject.is_some_and(|subject| subject.is_own());
    let warning = move || {
        let length = link.read().len();
        let words = format!(
            "At {length} characters, a chat program may cut this link. If so, send it by email, or as a file."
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
        <p>{words}</p>
        <p class="callout bad" hidden=!has_own_picture>
            "The picture is included in all that is shared here, at 512 × 512 pixels and without \
            location or camera data. Anyone who gets it can see it."
        </p>
        <CopyField label="Link" text=link />
        {warning}
        <details>
            <summary>"For a course page"</summary>
            <div class="stack">
                <fieldset><legend>"Hide"</legend><div class="row">{parts.iter().copied().map(part).collect_view()}</div></fieldset>
                <CopyField label="Embed" text=frame />
            </div>
        </details>
    }
    .into_any()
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
        let jpeg = subject.input().await?.file;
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
