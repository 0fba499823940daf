//! The pairs that a visitor has kept. They stay in this browser until they are removed.

use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use trace::{
    Fingerprint, Picture,
    correction::{Correction, GAMMA},
};
use wasm_bindgen_futures::spawn_local;

use crate::{
    browser, gallery::Gallery, notice::Notice, subject::Subject, widgets::CopyField, words::count,
};

const KEY: &str = "corrections";
const FILE: &str = "corrections.jsonl";

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Pair {
    pub picture: Picture,
    pub correction: Correction,
}

impl Pair {
    fn has_original_of(&self, other: &Self) -> bool {
        let (a, b) = (&self.correction, &other.correction);
        a.rejected == b.rejected && a.question == b.question && self.picture == other.picture
    }

    /// An original has one correction, the latest.
    fn join(self, pairs: &mut Vec<Self>) {
        pairs.retain(|other| !self.has_original_of(other));
        pairs.push(self);
    }
}

/// It outlives the views, so that no edit is lost by looking elsewhere.
#[derive(Clone, Copy)]
pub struct Collection {
    pub(super) pairs: RwSignal<Vec<Pair>>,
    pub(super) gamma: RwSignal<f32>,
    drafts: StoredValue<Vec<Pair>>,
    /// Whether the browser took the last change.
    is_stored: RwSignal<bool>,
}

fn stored() -> Vec<Pair> {
    let json = browser::preference(KEY).unwrap_or_default();
    serde_json::from_str(&json).unwrap_or_default()
}

impl Collection {
    pub fn new() -> Self {
        Self {
            pairs: RwSignal::new(stored()),
            gamma: RwSignal::new(GAMMA),
            drafts: StoredValue::default(),
            is_stored: RwSignal::new(true),
        }
    }

    /// As the visitor last left it.
    pub(super) fn latest(self, original: Pair) -> Pair {
        let (drafts, pairs) = (self.drafts.read_value(), self.pairs.read());
        let mut all = drafts.iter().chain(pairs.iter());
        let found = all.find(|pair| pair.has_original_of(&original));
        found.cloned().unwrap_or(original)
    }

    pub(super) fn note_draft(self, pair: Pair) {
        pair.join(&mut self.drafts.write_value());
    }

    pub(super) fn keep(self, pair: Pair) {
        self.change(&|pairs| pair.clone().join(pairs));
    }

    /// It starts from what is stored, to which another tab may have added.
    fn change(self, change: &dyn Fn(&mut Vec<Pair>)) {
        let mut pairs = match self.is_stored.get() {
            true => stored(),
            false => self.pairs.get(),
        };
        change(&mut pairs);
        let json = serde_json::to_string(&pairs).expect("pairs are plain data");
        self.is_stored.set(browser::set_preference(KEY, &json));
        self.pairs.set(pairs);
    }
}

async fn export(pairs: Vec<Pair>, gallery: &'static Gallery) -> Result<(), String> {
    let mut lines = String::new();
    for (index, pair) in pairs.iter().enumerate() {
        let file = Subject::of(&pair.picture, gallery)?.input().await?.file;
        let name = match &pair.picture {
            Picture::Gallery { id, .. } => format!("{id}.jpg"),
            Picture::Own { jpeg } => format!("{}.jpg", Fingerprint::of(jpeg)),
        };
        lines += &pair.correction.record(index, &name, &file);
        lines.push('\n');
    }
    browser::save(FILE, "application/jsonl", lines.as_bytes());
    Ok(())
}

pub fn list(collection: Collection, gallery: &'static Gallery) -> AnyView {
    let (notice, pairs) = (expect_context::<Notice>(), collection.pairs);
    let row = move |(index, pair): (usize, Pair)| {
        let subject = Subject::of(&pair.picture, gallery).ok();
        let text = pair.correction.chosen.clone();
        let remove = move |_| collection.change(&|pairs| pairs.retain(|other| *other != pair));
        view! {
            <li>
                {subject.map(|subject| subject.image())}
                <span>{text}</span>
                <button class="small" aria-label=format!("Remove pair {}", index + 1) on:click=remove>"Remove"</button>
            </li>
        }
    };
    let save =
        move |_| spawn_local(async move { _ = notice.check(export(pairs.get(), gallery).await) });
    let command = move || {
        let gamma = collection.gamma.get();
        format!("doubletake train ddpo --data {FILE} --gamma {gamma}")
    };
    view! {
        <div class="stack" hidden=move || pairs.read().is_empty()>
            <ul class="pairs" aria-label="Kept pairs">{move || pairs.get().into_iter().enumerate().map(row).collect_view()}</ul>
            <p class="callout bad" role="alert" hidden=move || collection.is_stored.get()>
                "The browser's storage is full or not allowed, so the latest changes last only until the page is closed. Export them."
            </p>
            <div><button class="primary" on:click=save>{move || format!("Export {}", count(pairs.read().len(), "pair"))}</button></div>
            <CopyField label="Then train on them" text=Signal::derive(command) />
            <p class="note">
                "The file is in RLHF-V's format, with the pictures inside. Open the ddpo.safetensors that training writes \
                as an adapter here. The pairs and their pictures stay in this browser until you remove them."
            </p>
        </div>
    }
    .into_any()
}
