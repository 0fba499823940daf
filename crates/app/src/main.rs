//! The Doubletake page. It shows runs, and leaves all computing to the workers.

mod adapter_field;
mod browser;
mod compare;
mod corrections;
mod engine;
mod evaluate;
mod explained;
mod explore;
mod gallery;
mod instrument;
mod latest;
mod learn;
mod model;
mod notice;
mod origin;
mod parting;
mod picker;
mod probes;
mod raster;
mod route;
mod score_panel;
mod settings_form;
mod share;
mod shell;
mod subject;
mod widgets;
mod words;

use leptos::prelude::*;

use crate::{gallery::Gallery, shell::Shell};

fn main() {
    console_error_panic_hook::set_once();
    wasm_bindgen_futures::spawn_local(async {
        let placeholder = document().get_element_by_id("starting");
        let placeholder = placeholder.expect("index.html has a placeholder");
        match Gallery::fetch().await {
            Ok(gallery) => {
                let gallery = &*Box::leak(Box::new(gallery));
                placeholder.remove();
                mount_to_body(move || view! { <Shell gallery /> });
            }
            Err(error) => placeholder.set_text_content(Some(&format!("{error} Try reloading."))),
        }
    });
}
