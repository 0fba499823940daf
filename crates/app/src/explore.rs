//! The first view: the whole instrument.

use leptos::prelude::*;

use crate::{
    instrument::{Instrument, InstrumentPanel},
    model::Model,
    route::Arrival,
};

#[component]
pub fn Explore() -> impl IntoView {
    let (instrument, model) = (expect_context::<Instrument>(), expect_context::<Model>());
    let Arrival(route) = expect_context();
    Effect::new(move || {
        let route = route.get();
        if matches!(route.view(), "" | "explore") {
            untrack(|| {
                // It asks first, like any other download.
                if route.get("load").is_some() && model.ready().is_none() && !model.is_loading() {
                    model.reload();
                }
                instrument.arrive(route);
            });
        }
    });
    view! {
        <div class="intro">
            <h1>"Watch a vision model catch its own inventions"</h1>
            <p class="lede">
                "It describes a picture, doubts a phrase, takes it back and tries again, in your browser. "
                <span hidden=instrument.gallery.recordings.featured.is_empty()>
                    "It can also " <a href="#/explore?recording=miss">"miss one"</a> ", or "
                    <a href="#/explore?recording=false_alarm">"doubt the truth"</a> "."
                </span>
            </p>
        </div>
        <InstrumentPanel />
    }
}
