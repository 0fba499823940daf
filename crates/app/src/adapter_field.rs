//! The controls that choose an adapter, and its name elsewhere on the page.

use leptos::prelude::*;
use trace::AdapterChoice;
use wasm_bindgen_futures::spawn_local;

use crate::{model::Model, notice::Notice, widgets::FileButton};

/// Each shipped adapter's name, a few words for the list, and what it was taught.
const ABOUT: [[&str; 3]; 3] = [
    [
        "reverse",
        "tags its own doubts",
        "Trained to close each phrase with </CN> or </UN>, so ⟨UN⟩ is the model's own.",
    ],
    [
        "perturb",
        "distrusts misleading text",
        "Trained to answer from the picture after a passage that says otherwise.",
    ],
    [
        "ddpo",
        "prefers corrections",
        "Trained to prefer automatically corrected captions to its own.",
    ],
];

/// Such as " + ddpo adapter", to follow a model or a method. Empty for none.
pub fn plus_adapter(adapter: AdapterChoice) -> String {
    match adapter.shipped() {
        _ if adapter.is_none() => String::new(),
        Some(_) => format!(" + {adapter} adapter"),
        None => format!(" + adapter {adapter}"),
    }
}

/// Its line in the list, and a note on it.
fn about(model: Model, adapter: AdapterChoice) -> [String; 2] {
    let shipped = adapter.shipped().and_then(|shipped| {
        let [name, brief, taught] = ABOUT.into_iter().find(|it| it[0] == shipped.name)?;
        let size = shipped.bytes as f64 / 1e6;
        Some([
            format!("{name} adapter: {brief}"),
            format!("{taught} Running it fetches {size:.1} MB."),
        ])
    });
    shipped.unwrap_or_else(|| match model.with(adapter).adapter_file_name() {
        _ if adapter.is_none() => ["No adapter".to_owned(), String::new()],
        Some(name) => [
            name,
            format!("Its hash is {adapter}. It is held until the page is closed."),
        ],
        None => [
            format!("Adapter {adapter}"),
            "It does not come with this site. Open its file to run it.".to_owned(),
        ],
    })
}

/// `on_change` hears of a choice once it is in `chosen`.
pub fn adapter_field(chosen: RwSignal<AdapterChoice>, on_change: Callback<()>) -> AnyView {
    let model = expect_context::<Model>();
    let offer = Memo::new(move |_| {
        let mut offer = model.adapters_on_offer();
        // A run from elsewhere may have one that is not on offer.
        offer.extend(Some(chosen.get()).filter(|chosen| !offer.contains(chosen)));
        let line = |adapter| {
            let [line, _] = about(model, adapter);
            (adapter, line)
        };
        offer.into_iter().map(line).collect::<Vec<_>>()
    });
    let option = move |(adapter, line): (AdapterChoice, String)| {
        view! { <option value=adapter.to_string() prop:selected=move || chosen.get() == adapter>{line}</option> }
    };
    let choose = move |event| {
        chosen.set(event_target_value(&event).parse().unwrap_or_default());
        on_change.run(());
    };
    let note = move || {
        let [_, note] = about(model, chosen.get());
        note
    };
    view! {
        <div class="field adapter">
            <span aria-hidden="true">"Adapter"</span>
            <select aria-label="Adapter" on:change=choose>{move || offer.get().into_iter().map(option).collect_view()}</select>
            <p class="note">{note}</p>
        </div>
    }
    .into_any()
}

/// Opens the first file as an adapter, and hands it on if it is one.
fn open_adapter(
    (model, notice): (Model, Notice),
    files: Vec<gloo_file::File>,
    then: Callback<AdapterChoice>,
) {
    let Some(file) = files.into_iter().next() else {
        return;
    };
    notice.clear();
    spawn_local(async move {
        if let Some(adapter) = notice.check(model.open_adapter(&file).await) {
            then.try_run(adapter);
        }
    });
}

/// The first file, unless its name is an adapter's: that is opened and handed on.
pub fn unless_adapter(
    context: (Model, Notice),
    files: Vec<gloo_file::File>,
    then: Callback<AdapterChoice>,
) -> Option<gloo_file::File> {
    if files.first()?.name().ends_with(".safetensors") {
        open_adapter(context, files, then);
        return None;
    }
    files.into_iter().next()
}

pub fn adapter_button(label: &'static str, then: Callback<AdapterChoice>) -> AnyView {
    let context = (expect_context(), expect_context());
    let on_files = move |files| open_adapter(context, files, then);
    view! { <div class="adapter-file"><FileButton label on_files /></div> }.into_any()
}
