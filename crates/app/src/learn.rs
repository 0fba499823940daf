//! Lessons beside the instrument. They are Markdown files in `lessons/`, read at run time.

mod figures;
mod markdown;

use leptos::prelude::*;
use markdown::{Document, Listed};
use wasm_bindgen_futures::spawn_local;

use crate::{
    instrument::{Instrument, InstrumentPanel, describes_run},
    notice::Notice,
    route::{Arrival, Route},
};

#[component]
pub fn Learn() -> impl IntoView {
    let (instrument, notice) = (expect_context::<Instrument>(), expect_context::<Notice>());
    let Arrival(route) = expect_context();
    let contents = RwSignal::new(Vec::<Listed>::new());
    spawn_local(async move {
        if let Some(index) = notice.check(Document::fetch("index".to_owned()).await) {
            contents.try_set(index.contents());
        }
    });
    // Only a listed lesson is fetched, so an address cannot name any other file.
    let number = Memo::new(move |_| {
        let route = route.read();
        let name = route.path.strip_prefix("learn")?.trim_start_matches('/');
        contents
            .read()
            .iter()
            .position(|listed| name.is_empty() || listed.name == name)
    });
    let lesson = RwSignal::new(None::<(usize, Document)>);
    Effect::new(move || {
        let Some(wanted) = number.get() else { return };
        let name = contents.read()[wanted].name.clone();
        spawn_local(async move {
            let document = notice.check(Document::fetch(name).await);
            if number.try_get() == Some(Some(wanted)) {
                lesson.set(document.map(|document| (wanted, document)));
            }
        });
    });
    let shown = Memo::new(move |_| lesson.get().filter(|(at, _)| Some(*at) == number.get()));
    Effect::new(move || {
        let (Some((_, document)), mut route) = (shown.get(), route.get()) else {
            return;
        };
        if !describes_run(&route) {
            route = route.merged(&document.opening());
            route.replace();
            window().scroll_to_with_x_and_y(0.0, 0.0);
        }
        untrack(|| instrument.arrive(route.merged(&document.opening().emptied())));
    });

    let address = |listed: &Listed| Route::new(&format!("learn/{}", listed.name)).fragment();
    let step = move |(index, listed): (usize, &Listed)| {
        let label = format!("{}. {}", index + 1, listed.title);
        let current = move || (number.get() == Some(index)).then_some("page");
        view! { <a href=address(listed) title=label.clone() aria-label=label aria-current=current>{index + 1}</a> }
    };
    let next = move || {
        let contents = contents.read();
        let next = contents.get(number.get()? + 1)?;
        Some(view! { <a class="button" href=address(next)>{format!("Next: {}", next.title)}</a> })
    };
    let body = move || match shown.get() {
        Some((_, document)) => view! { {document.render(instrument)} {next} }.into_any(),
        None if number.get().is_none() && !contents.read().is_empty() => {
            view! { <h1>"There is no such lesson"</h1> }.into_any()
        }
        None => ().into_any(),
    };
    view! {
        <div class="learn">
            <article class="lesson">
                <nav class="steps" aria-label="Lessons">
                    {move || contents.read().iter().enumerate().map(step).collect_view()}
                </nav>
                {body}
            </article>
            <InstrumentPanel />
        </div>
    }
}
