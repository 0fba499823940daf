//! The picture, the attention on it, and the ways to choose another.

use leptos::{ev, prelude::*};

use super::{Instrument, Subject};
use crate::{browser, gallery::Photograph, widgets::FileButton};

#[component]
pub fn Figure() -> impl IntoView {
    let instrument = expect_context::<Instrument>();
    let credit = move || {
        match instrument.subject.get()? {
        Subject::Gallery(photograph) => Some(
            view! {
                <a href=photograph.source.clone() rel="noreferrer" target="_blank">{photograph.title.clone()}</a>
                {format!(" · {} · {}", photograph.author, photograph.licence)}
            }
            .into_any(),
        ),
        Subject::Own(_) => Some("As the model sees it: 512 × 512 pixels.".into_any()),
    }
    };
    view! {
        <figure class="picture">
            <Framed />
            <figcaption class="note">{credit}</figcaption>
        </figure>
    }
}

/// The picture, dimmed where little attention fell as the selected token was chosen.
#[component]
pub fn Framed() -> impl IntoView {
    let instrument = expect_context::<Instrument>();
    let attention = Memo::new(move |_| {
        let attention = instrument.selected_detail()?.attention;
        (!attention.is_empty()).then_some(attention)
    });
    let image = move || {
        let subject = instrument.subject.get()?;
        let alt = match &subject {
            Subject::Gallery(photograph) => photograph.alt.clone(),
            Subject::Own(_) => "The picture being described".to_owned(),
        };
        Some(view! { <img src=subject.url() alt=alt /> })
    };
    view! {
        <div class="frame">
            <div class="canvas">{image} {move || attention.get().map(veil)}</div>
            <p class="attention-note" hidden=move || attention.read().is_none()>
                "Bright shows attention. It is not proof."
            </p>
        </div>
    }
}

fn veil(attention: Vec<u8>) -> impl IntoView {
    let side = attention.len().isqrt();
    let cell = |(index, &weight): (usize, &u8)| {
        let darkness = 0.85 * (1.0 - (f64::from(weight) / 255.0).sqrt());
        view! { <rect x=index % side y=index / side width="1" height="1" opacity=format!("{darkness:.2}") /> }
    };
    view! {
        <svg class="attention" viewBox=format!("0 0 {side} {side}") preserveAspectRatio="none" aria-hidden="true">
            {attention.iter().enumerate().map(cell).collect_view()}
        </svg>
    }
}

#[component]
pub fn Picker() -> impl IntoView {
    let instrument = expect_context::<Instrument>();
    let thumbnail = move |subject: Subject, url: String, title: String| {
        let shown = subject.clone();
        let chosen = move || (instrument.subject.read().as_ref() == Some(&shown)).to_string();
        view! {
            <button aria-pressed=chosen title=title.clone() on:click=move |_| instrument.pick(subject.clone())>
                <img src=url alt=title.clone() width="144" height="144" />
            </button>
        }
    };
    let photograph = move |photograph: &Photograph| {
        let subject = Subject::Gallery(photograph.clone().into());
        thumbnail(
            subject,
            photograph.thumbnail_url(),
            photograph.title.clone(),
        )
    };
    let own_jpeg = Memo::new(move |_| Some(instrument.own.read().as_ref()?.jpeg.clone()));
    let own = move || {
        let subject = Subject::Own(own_jpeg.get()?);
        Some(thumbnail(
            subject.clone(),
            subject.url(),
            "Your picture".to_owned(),
        ))
    };
    view! {
        <div class="picker stack">
            <div class="gallery" role="group" aria-label="Gallery">
                {instrument.gallery.photographs.iter().map(photograph).collect_view()} {own}
            </div>
            <div class="opener row">
                <FileButton label="Open a picture or run" on_files=move |files| instrument.open_files(files) />
                <span class="note">"or drop or paste it"</span>
            </div>
        </div>
    }
}

/// Takes files that are dropped or pasted anywhere on the page.
#[component]
pub fn DropZone() -> impl IntoView {
    let instrument = expect_context::<Instrument>();
    let over = RwSignal::new(false);
    let holds_files = |event: &ev::DragEvent| {
        event
            .data_transfer()
            .is_some_and(|data| data.types().includes(&"Files".into(), 0))
    };
    let listeners = [
        window_event_listener(ev::dragover, move |event| {
            if holds_files(&event) {
                event.prevent_default();
                over.set(true);
            }
        }),
        window_event_listener(ev::dragleave, move |_| over.set(false)),
        window_event_listener(ev::drop, move |event| {
            over.set(false);
            if holds_files(&event) {
                event.prevent_default();
                instrument.open_files(browser::files(
                    event.data_transfer().and_then(|data| data.files()),
                ));
            }
        }),
        window_event_listener(ev::paste, move |event| {
            let data = event.clipboard_data();
            // A word processor offers a picture of the text along with the text.
            let has_text = data
                .as_ref()
                .is_some_and(|data| data.types().includes(&"text/plain".into(), 0));
            let in_field =
                event_target::<web_sys::Element>(&event).matches("input, textarea") == Ok(true);
            if !(has_text && in_field) {
                instrument.open_files(browser::files(data.and_then(|data| data.files())));
            }
        }),
    ];
    on_cleanup(move || listeners.into_iter().for_each(|listener| listener.remove()));
    view! { <div class="drop-zone" hidden=move || !over.get()>"Drop a picture or a run"</div> }
}
