//! The one place where a failure is told.

use leptos::prelude::*;

use crate::words::sentence;

#[derive(Clone, Copy, Default)]
pub struct Notice(RwSignal<Option<String>>);

impl Notice {
    /// `message` names the cause. It is made a sentence if it is not one yet.
    pub fn show(self, message: impl ToString) {
        self.0.set(Some(sentence(&message.to_string())));
    }

    /// Shows the error, if it is one.
    pub fn check<T>(self, result: Result<T, impl ToString>) -> Option<T> {
        result.map_err(|error| self.show(error)).ok()
    }

    pub fn clear(self) {
        self.0.set(None);
    }
}

#[component]
pub fn NoticeBar() -> impl IntoView {
    let notice = expect_context::<Notice>();
    let bar = move |message| {
        view! {
            <div class="notice" role="alert">
                <p>{message}</p>
                <button class="small" on:click=move |_| notice.clear()>"Dismiss"</button>
            </div>
        }
    };
    move || notice.0.get().map(bar)
}
