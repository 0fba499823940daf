//! The picture, and the attention on it.

use leptos::prelude::*;

use super::{Instrument, rival::RivalPicture};

#[component]
pub fn Figure() -> impl IntoView {
    let instrument = expect_context::<Instrument>();
    let credit = move || Some(instrument.subject.get()?.credit());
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
    let image = move || Some(instrument.subject.get()?.image());
    view! {
        <div class="frame">
            <div class="canvas">{image} {move || attention.get().map(veil)}</div>
            <RivalPicture />
            <p class="attention-note" hidden=move || attention.read().is_none()>
                "Bright shows attention. It is not proof."
            </p>
        </div>
    }
}

/// Dims each cell of a square grid by how far its weight is below 255.
pub fn veil(attention: Vec<u8>) -> impl IntoView {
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
