//! Parts that several views use.

use leptos::{html, prelude::*};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::HtmlInputElement;

use crate::{browser, words::percent};

/// Outlines on a square of 24.
pub mod shapes {
    pub const BACK: &str = "M15 6l-6 6 6 6";
    pub const CLOSE: &str = "M6 6l12 12M18 6L6 18";
    pub const END: &str = "M7 6l6 6-6 6M17 6v12";
    pub const FORWARD: &str = "M9 6l6 6-6 6";
    pub const PAUSE: &str = "M8 5v14M16 5v14";
    pub const PLAY: &str = "M7 4.5v15l12-7.5z";
    pub const REWIND: &str = "M9 4L4 9l5 5M4 9h10a5.5 5.5 0 0 1 0 11h-4";
    pub const SHARE: &str = "M12 15V3M8 7l4-4 4 4M5 12v8h14v-8";
    pub const START: &str = "M17 6l-6 6 6 6M7 6v12";
    pub const THEME: &str = "M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5z";
}

pub fn icon(shape: &'static str) -> impl IntoView {
    view! { <svg class="icon" viewBox="0 0 24 24" aria-hidden="true"><path d=shape /></svg> }
}

/// A bar filled to `share`, from 0 to 1, beside a figure that says the same.
pub fn meter(share: impl Fn() -> f64 + Send + 'static) -> impl IntoView {
    let width = move || percent(share().clamp(0.0, 1.0), 1);
    view! { <span class="meter" aria-hidden="true"><span style:width=width></span></span> }
}

/// A modal dialog. Its content exists only while it is open.
#[component]
pub fn Dialog(title: &'static str, open: RwSignal<bool>, children: ChildrenFn) -> impl IntoView {
    let node = NodeRef::<html::Dialog>::new();
    Effect::new(move || match node.get() {
        Some(dialog) if open.get() => _ = dialog.show_modal(),
        Some(dialog) => dialog.close(),
        None => {}
    });
    view! {
        <dialog node_ref=node aria-label=title on:close=move |_| open.set(false)>
            <div class="stack">
                <div class="row spread one-line">
                    <h2>{title}</h2>
                    <button class="quiet" aria-label="Close" on:click=move |_| open.set(false)>
                        {icon(shapes::CLOSE)}
                    </button>
                </div>
                {move || open.get().then(|| children())}
            </div>
        </dialog>
    }
}

/// A button that opens the file picker.
#[component]
pub fn FileButton(
    label: &'static str,
    #[prop(optional)] multiple: bool,
    #[prop(into)] on_files: Callback<(Vec<gloo_file::File>,)>,
) -> impl IntoView {
    let picked = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        on_files.run((browser::files(input.files()),));
        // So that the same file can be picked again.
        input.set_value("");
    };
    view! {
        <label class="button">
            {label} <input class="unseen" type="file" multiple=multiple on:change=picked />
        </label>
    }
}

/// Text to copy, such as a link.
#[component]
pub fn CopyField(label: &'static str, #[prop(into)] text: Signal<String>) -> impl IntoView {
    let field = NodeRef::<html::Input>::new();
    let copied = RwSignal::new(None);
    let copy = move |_| {
        // The selection remains for copying by hand where the clipboard is closed to the page.
        field.get().inspect(|field| field.select());
        if window().is_secure_context() {
            let written = window().navigator().clipboard().write_text(&text.get());
            let text = text.get();
            spawn_local(async move {
                let done = JsFuture::from(written).await.is_ok();
                copied.try_set(done.then_some(text));
            });
        }
    };
    view! {
        <div class="field">
            <span aria-hidden="true">{label}</span>
            <div class="row one-line">
                <input type="text" readonly aria-label=label node_ref=field prop:value=text />
                <button class="copy" aria-live="polite" on:click=copy>
                    {move || if copied.get() == Some(text.get()) { "Copied" } else { "Copy" }}
                </button>
            </div>
        </div>
    }
}
