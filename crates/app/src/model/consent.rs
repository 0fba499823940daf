//! The question that comes before any download.

use futures::channel::oneshot;
use leptos::prelude::*;
use trace::protocol::Load;

use super::{Model, panel::DeviceField};
use crate::{
    engine::{self, Download},
    widgets::Dialog,
    words::megabytes,
};

/// A model that is not stored yet.
#[derive(Clone)]
pub struct Need {
    name: String,
    purpose: &'static str,
    download: Download,
}

impl Need {
    pub async fn of_model(Load { model, precision }: &Load) -> Option<Self> {
        Self::of(model, precision, "describes pictures").await
    }

    pub async fn of(model: &str, precision: &str, purpose: &'static str) -> Option<Self> {
        Some(Self {
            name: model.to_owned(),
            purpose,
            download: engine::needed_download(model, precision).await?,
        })
    }
}

#[derive(Clone, Copy, Default)]
pub struct Consent {
    open: RwSignal<bool>,
    needs: RwSignal<Vec<Need>>,
    /// Dropping it says no.
    answer: StoredValue<Option<oneshot::Sender<()>>>,
}

impl Consent {
    /// True at once if nothing is needed.
    pub async fn ask(self, needs: impl IntoIterator<Item = Need>) -> bool {
        let needs: Vec<_> = needs.into_iter().collect();
        if needs.is_empty() {
            return true;
        }
        let (sender, answer) = oneshot::channel();
        self.answer.set_value(Some(sender));
        self.needs.set(needs);
        self.open.set(true);
        answer.await.is_ok()
    }
}

#[component]
pub fn ConsentDialog() -> impl IntoView {
    let Consent {
        open,
        needs,
        answer,
    } = expect_context::<Model>().consent;
    Effect::new(move || {
        if !open.get() {
            answer.set_value(None);
        }
    });
    let agree = move |_| {
        if let Some(answer) = answer.write_value().take() {
            _ = answer.send(());
        }
        open.set(false);
    };
    let row = |Need {
                   name,
                   purpose,
                   download,
               }| {
        let size = download.bytes.map_or("Size unknown".to_owned(), megabytes);
        view! {
            <tr>
                <td>{name} <p class="note">{format!("It {purpose}. From {}.", download.host)}</p></td>
                <td class="size">{size}</td>
            </tr>
        }
    };
    let time = move || {
        let bytes: Option<u64> = needs.read().iter().map(|need| need.download.bytes).sum();
        bytes.map(|bytes| {
            let (size, fast, slow) = (megabytes(bytes), wait(bytes, 100.0), wait(bytes, 20.0));
            format!("{size} takes about {fast} at 100 Mbit/s, or {slow} at 20 Mbit/s. ")
        })
    };
    view! {
        <Dialog title="Download the model?" open>
            <p>"It runs on this device, so your pictures and texts never leave it."</p>
            <table><tbody>{move || needs.get().into_iter().map(row).collect_view()}</tbody></table>
            <p>{time} "The browser keeps it for next time."</p>
            <p class="note">
                "The model may be too much for a phone. The recordings and lessons need no download."
            </p>
            <DeviceField />
            <div class="row">
                <button class="primary" on:click=agree>"Download"</button>
                <button on:click=move |_| open.set(false)>"Not now"</button>
            </div>
        </Dialog>
    }
}

fn wait(bytes: u64, megabits_per_second: f64) -> String {
    let seconds = bytes as f64 * 8e-6 / megabits_per_second;
    if seconds < 90.0 {
        format!("{:.0} seconds", (seconds / 5.0).ceil() * 5.0)
    } else {
        format!("{:.0} minutes", seconds / 60.0)
    }
}
