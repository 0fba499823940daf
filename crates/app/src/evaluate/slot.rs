//! The places to drop or pick files.

use leptos::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{DragEvent, HtmlInputElement};

use super::{
    dropped::{Found, dropped, picked},
    files::{Files, Held, Role},
};
use crate::{
    browser,
    notice::Notice,
    widgets::{FileButton, icon, shapes},
    words::count,
};

fn describe(role: Role) -> (&'static str, &'static str) {
    match role {
        Role::Captions => (
            "Captions",
            "A file for each system: JSON, JSON Lines, CSV or TSV with an image and a caption.",
        ),
        Role::References => (
            "References",
            "True descriptions, for HalFscore: the same forms, or COCO’s captions file.",
        ),
        Role::Instances => ("COCO instances", "Object annotations, for CHAIR and POPE."),
        Role::Pictures => (
            "Pictures",
            "A folder or loose files, named as in the labels.",
        ),
        Role::Questions => (
            "Questions",
            "POPE’s file, or any with an image, a question and an answer. Answers are then measured, not captions.",
        ),
        Role::Synonyms => (
            "CHAIR synonyms",
            "The published synonyms.txt, in place of our own list.",
        ),
    }
}

#[component]
pub fn Slots(files: RwSignal<Files>, roles: &'static [Role]) -> impl IntoView {
    let slot = move |&role| view! { <Slot files role /> };
    view! { <div class="slots">{roles.iter().map(slot).collect_view()}</div> }
}

#[component]
fn Slot(files: RwSignal<Files>, role: Role) -> impl IntoView {
    let notice = expect_context::<Notice>();
    let (title, help) = describe(role);
    let hovered = RwSignal::new(false);
    let take = move |found: Vec<Found>| {
        notice.clear();
        let taken = files.write().take(role, found);
        notice.check(taken);
    };
    let pick = move |chosen: Vec<gloo_file::File>| take(chosen.into_iter().map(picked).collect());
    let hover = move |event: DragEvent| {
        event.prevent_default();
        hovered.set(true);
    };
    let drop = move |event: DragEvent| {
        event.prevent_default();
        event.stop_propagation();
        hovered.set(false);
        let found = dropped(&event);
        spawn_local(async move { _ = notice.check(found.await).map(take) });
    };
    let pick_folder = move |event| {
        let input = event_target::<HtmlInputElement>(&event);
        pick(browser::files(input.files()));
        input.set_value("");
    };
    let folder_button = (role == Role::Pictures).then(|| {
        let input = view! { <input class="unseen" type="file" on:change=pick_folder /> };
        view! { <label class="button">"Choose a folder" {input.attr("webkitdirectory", "")}</label> }
    });
    let label = if role.takes_many() {
        "Choose files"
    } else {
        "Choose a file"
    };
    view! {
        <div
            class="slot"
            class:hovered=hovered
            class:filled=move || files.read().has(role)
            role="group"
            aria-label=title
            on:dragover=hover
            on:dragleave=move |_| hovered.set(false)
            on:drop=drop
        >
            <h3>{title}</h3>
            <p class="note">{help}</p>
            <ul>{move || listing(files, role, notice)}</ul>
            <div class="row">
                <FileButton label multiple=role.takes_many() on_files=pick />
                {folder_button}
            </div>
        </div>
    }
}

fn listing(files: RwSignal<Files>, role: Role, notice: Notice) -> Vec<AnyView> {
    let entry = move |what: AnyView, name: &str, range: std::ops::Range<usize>| {
        let remove = move |_| drop(files.write().list(role).drain(range.clone()));
        view! {
            <li>
                {what}
                <button class="quiet small" aria-label=format!("Remove {name}") on:click=remove>
                    {icon(shapes::CLOSE)}
                </button>
            </li>
        }
        .into_any()
    };
    let all = files.read();
    let held = all.of(role);
    if role == Role::Pictures && !held.is_empty() {
        let summary = view! { <span>{count(held.len(), "picture")}</span> };
        return vec![entry(summary.into_any(), "the pictures", 0..held.len())];
    }
    let file_entry = |(index, file): (usize, &Held)| {
        let name = file.name.clone();
        let file = file.clone();
        // Saving is how a visitor sees the form of a sample file.
        let save = move |_| file.clone().save(notice);
        let button = view! { <button class="file-name" title="Save a copy" on:click=save>{name.clone()}</button> };
        entry(button.into_any(), &name, index..index + 1)
    };
    held.iter().enumerate().map(file_entry).collect()
}
