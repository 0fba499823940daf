//! Beside the picture, what the weakened branch of VCD or SID sees of it.

use leptos::prelude::*;
use trace::{Event, Insight, Rival, noise::Noise};
use wasm_bindgen::{Clamped, JsValue};
use wasm_bindgen_futures::spawn_local;
use web_sys::ImageData;

use super::{Instrument, picture::veil};
use crate::raster;

/// The side of the model's tile, in pixels.
const TILE: usize = 512;
/// Only every second row and column is drawn: the picture is shown smaller than that.
const STRIDE: usize = 2;

#[derive(Clone, PartialEq)]
enum Sight {
    /// The step of the noise.
    Noised(usize),
    /// 255 for each patch that is kept.
    Patches(Vec<u8>),
}

#[component]
pub fn RivalPicture() -> impl IntoView {
    let instrument = expect_context::<Instrument>();
    let sight = Memo::new(move |_| sight(instrument));
    let cover = move || {
        Some(match sight.get()? {
            Sight::Noised(step) => noised(instrument.subject.get()?.url(), step),
            Sight::Patches(kept) => veil(kept).into_any(),
        })
    };
    let has_rival = Memo::new(move |_| {
        let base = instrument.with_run(|run| Some(run.settings.base()))?;
        match *sight.read() {
            Some(Sight::Noised(_)) => Some("The noised copy"),
            _ => (base == trace::Method::Sid).then_some("The patches kept"),
        }
    });
    move || {
        let (label, subject) = has_rival.get().zip(instrument.subject.get())?;
        Some(view! {
            <div class="canvas rival" role="img" aria-label=label>
                {subject.image()} {cover} <span class="badge">{label}</span>
            </div>
        })
    }
}

/// SID ranks the patches at every step: these are of the selected token, or else of the latest.
fn sight(instrument: Instrument) -> Option<Sight> {
    let selected = instrument.selected_detail();
    instrument.with_run(|run| {
        if let Some(step) = run.settings.noise_step() {
            return Some(Sight::Noised(step));
        }
        let mut past = run
            .events
            .iter()
            .take(instrument.player.playhead.get().max(1))
            .rev();
        let latest = past.find_map(|event| match event {
            Event::Token(token) => token.detail.as_ref(),
            _ => None,
        });
        let detail = selected.as_ref().or(latest)?;
        let Some(Insight::Contrast {
            rival: Rival::Patches(kept),
            ..
        }) = &detail.insight
        else {
            return None;
        };
        let shade = |patch| {
            if kept.iter().any(|&it| usize::from(it) == patch) {
                255
            } else {
                0
            }
        };
        Some(Sight::Patches(
            (0..detail.attention.len()).map(shade).collect(),
        ))
    })
}

fn noised(url: String, step: usize) -> AnyView {
    let drawn = RwSignal::new(None);
    // Without a canvas the clear picture would pass for the noised one, so the cover stays blank.
    spawn_local(async move { _ = drawn.try_set(draw(&url, step).await.ok()) });
    view! { <img class="noised" alt="" src=move || drawn.get() /> }.into_any()
}

async fn draw(url: &str, step: usize) -> Result<String, JsValue> {
    const SIDE: usize = TILE / STRIDE;
    let (canvas, context) = raster::drawn(url, SIDE as u32, SIDE as u32).await?;
    let mut pixels = context
        .get_image_data(0.0, 0.0, SIDE as f64, SIDE as f64)?
        .data()
        .0;
    let noise = Noise::at(step);
    for (at, pixel) in pixels.chunks_exact_mut(4).enumerate() {
        let first = 3 * STRIDE * (at / SIDE * TILE + at % SIDE);
        for (colour, value) in pixel[..3].iter_mut().enumerate() {
            let noised = noise.apply(f32::from(*value) / 127.5 - 1.0, first + colour);
            *value = ((noised + 1.0) * 127.5) as u8;
        }
    }
    let image = ImageData::new_with_u8_clamped_array(Clamped(&pixels), SIDE as u32)?;
    context.put_image_data(&image, 0.0, 0.0)?;
    canvas.to_data_url()
}
