//! The browser's own decoder, for the exported figure and for formats that Rust cannot read.

use base64::{Engine, prelude::BASE64_STANDARD};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{CanvasRenderingContext2d, HtmlCanvasElement, HtmlImageElement};

use crate::browser::create;

pub fn canvas() -> Result<(HtmlCanvasElement, CanvasRenderingContext2d), JsValue> {
    let canvas: HtmlCanvasElement = create("canvas");
    let context = canvas
        .get_context("2d")?
        .ok_or("this browser has no canvas")?;
    Ok((canvas, context.unchecked_into()))
}

/// A canvas with the picture at `url`, stretched to `width` by `height`.
pub async fn drawn(
    url: &str,
    width: u32,
    height: u32,
) -> Result<(HtmlCanvasElement, CanvasRenderingContext2d), JsValue> {
    let image: HtmlImageElement = create("img");
    image.set_src(url);
    JsFuture::from(image.decode()).await?;
    let (canvas, context) = canvas()?;
    canvas.set_width(width);
    canvas.set_height(height);
    // The default skips pixels as it shrinks a photograph. web-sys has no setter for this.
    js_sys::Reflect::set(&context, &"imageSmoothingQuality".into(), &"high".into())?;
    context.draw_image_with_html_image_element_and_dw_and_dh(
        &image,
        0.0,
        0.0,
        width.into(),
        height.into(),
    )?;
    Ok((canvas, context))
}

/// What [`drawn`] draws, as a PNG file.
pub async fn png(url: &str, width: u32, height: u32) -> Result<Vec<u8>, JsValue> {
    let url = drawn(url, width, height).await?.0.to_data_url()?;
    let (_, data) = url.split_once(',').unwrap_or_default();
    let png = BASE64_STANDARD
        .decode(data)
        .ok()
        .filter(|png| !png.is_empty());
    png.ok_or_else(|| "the picture is too large for a canvas".into())
}
