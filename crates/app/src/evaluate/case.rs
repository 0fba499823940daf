//! The worst cases of one system, each with its picture and the reasons for its figures.

use std::sync::Arc;

use gloo_file::ObjectUrl;
use leptos::prelude::*;
use trace::evaluation::FindPicture;
use trace::protocol::Check;
use trace::score::{Item, Leaderboard, Measure, Score};
use trace::sort::sort_by;
use trace::{Passage, View};

use super::{
    board::{merit, shown},
    files::Held,
    picture::{converted, events_of},
};
use crate::{
    engine,
    explained::{Explained, cut, lit_caption},
    latest::Latest,
    model::Model,
    notice::Notice,
    words::sentence,
};

/// Cases shown at first, and added by each request for more.
const PAGE: usize = 4;
/// What a case lists beside the measure that ranks it.
const BRIEF: [Measure; 4] = [
    Measure::Precision,
    Measure::Recall,
    Measure::F,
    Measure::ChairI,
];

#[component]
pub fn Cases(
    board: StoredValue<Arc<Leaderboard>>,
    row: usize,
    by: Measure,
    pictures: Memo<Vec<Held>>,
) -> impl IntoView {
    let model = expect_context::<Model>();
    let system = board.get_value();
    let items = &system.rows[row].items;
    let valued = |(index, item): (usize, &Item)| Some((index, merit(by, item.value(by)?)));
    let mut worst: Vec<_> = items.iter().enumerate().filter_map(valued).collect();
    sort_by(&mut worst, |(_, a), (_, b)| a.total_cmp(b));
    let total = worst.len();
    let limit = RwSignal::new(PAGE);
    let listed = move || {
        worst
            .iter()
            .take(limit.get())
            .map(|&(index, _)| index)
            .collect::<Vec<_>>()
    };

    // The verifier's τ, once the visitor has asked for ⟨UN⟩.
    let tau = RwSignal::new(None);
    let loading = Latest::new();
    let load = move |_| {
        loading.start(async move {
            let ready = model.require().await;
            tau.set(ready.map(|ready| ready.loaded.tau.unwrap_or(trace::method::TAU.default)));
        });
    };
    let are_captions = items.iter().all(|item| item.question.is_none());
    let offer = move || {
        match (pictures.read().is_empty(), tau.get()) {
        (true, _) => view! { <span class="note">"Add the pictures to see them here."</span> }.into_any(),
        (false, None) if are_captions => {
            view! { <button class="small" disabled=move || loading.is_busy() on:click=load>"Show ⟨UN⟩ values"</button> }
                .into_any()
        }
        (false, _) => ().into_any(),
    }
    };
    let case = move |index: usize| {
        let item = board.read_value().rows[row].items[index].clone();
        view! { <Case item by pictures tau /> }
    };
    view! {
        <div class="cases stack">
            <div class="row spread"><h3>{format!("Worst first, by {}", by.label())}</h3> {offer}</div>
            <For each=listed key=|&index| index children=case />
            <div hidden={move || limit.get() >= total}>
                <button class="small" on:click=move |_| *limit.write() += PAGE>"More cases"</button>
            </div>
        </div>
    }
}

#[component]
fn Case(
    item: Item,
    by: Measure,
    pictures: Memo<Vec<Held>>,
    tau: RwSignal<Option<f64>>,
) -> impl IntoView {
    let (model, notice) = (expect_context::<Model>(), expect_context::<Notice>());
    let values = item
        .values
        .iter()
        .filter(|(measure, _)| *measure == by || BRIEF.contains(measure));
    let values = values.map(|&(measure, value)| {
        view! { <span class="badge">{format!("{} {}", measure.label(), shown(measure, value))}</span> }
    });
    let values = values.collect_view();
    let absent: Vec<_> = item
        .false_mentions
        .iter()
        .filter_map(|span| item.text.get(span.clone()))
        .collect();
    let absent = (!absent.is_empty())
        .then(|| format!("Not in the annotations (CHAIR): {}", absent.join(", ")));
    let asked = item
        .question
        .as_ref()
        .map(|question| format!("{question} Right answer: {}", item.references.join(", or ")));
    let (name, is_empty) = (item.image.clone(), item.text.is_empty());

    let score = RwSignal::new(None::<Score>);
    if item.value(Measure::Precision).is_some() || item.value(Measure::Recall).is_some() {
        let Item {
            text, references, ..
        } = item.clone();
        Latest::new()
            .start(async move { score.set(notice.check(model.score(&text, &references).await)) });
    }
    let item = StoredValue::new(item);
    let text = move || match score.get() {
        Some(score) => lit_caption(score, &item.read_value().text),
        None => with_false_mentions(&item.read_value()),
    };
    let explaining = RwSignal::new(false);
    let explained = move || {
        let score = score.get().filter(|_| explaining.get())?;
        let Item {
            text, references, ..
        } = item.get_value();
        Some(view! { <Explained score caption=text references /> })
    };
    let picture = find_picture(name.clone(), pictures);
    let verdict = move || {
        let ((file, _), tau) = (picture.get()?, tau.get().filter(|_| !is_empty)?);
        Some(view! { <Doubts file text=item.read_value().text.clone() tau /> })
    };
    let image = move || {
        let (file, url) = picture.get()?;
        Some(view! { <Shown file url=url.to_string() /> })
    };
    view! {
        <article class="case" aria-label=name.clone()>
            {image}
            <div class="stack">
                <div class="row"><b>{name.clone()}</b> {values}</div>
                {asked.map(|asked| view! { <p>{asked}</p> })}
                {is_empty.then(|| view! { <p class="note">"The text is empty."</p> })}
                {text}
                {absent.map(|absent| view! { <p class="note">{absent}</p> })}
                {verdict}
                <div hidden=move || score.read().is_none()>
                    <button
                        class="small"
                        aria-expanded=move || explaining.get().to_string()
                        on:click=move |_| explaining.update(|open| *open = !*open)
                    >
                        "Reference and graphs"
                    </button>
                </div>
            </div>
            {explained}
        </article>
    }
}

/// Most browsers cannot show a TIFF, so a picture that fails is shown as the model sees it.
#[component]
fn Shown(file: Held, url: String) -> impl IntoView {
    let (source, converting, name) = (RwSignal::new(url), Latest::new(), file.name.clone());
    let mut unconverted = Some(file);
    let convert = move |_| {
        let Some(file) = unconverted.take() else {
            return;
        };
        converting.start(async move { _ = converted(&file).await.map(|it| source.set(it.url())) });
    };
    view! { <img src=source alt=name on:error=convert /> }
}

fn find_picture(
    image: String,
    pictures: Memo<Vec<Held>>,
) -> RwSignal<Option<(Held, ObjectUrl)>, LocalStorage> {
    let notice = expect_context::<Notice>();
    let picture = RwSignal::new_local(None);
    let finding = Latest::new();
    Effect::new(move || {
        let (image, all) = (image.clone(), pictures.get());
        finding.start(async move {
            let pictures = all.iter().map(|each| each.name.clone()).collect();
            let found = notice.check(engine::ask(FindPicture { image, pictures }, drop).await);
            let Some(file) = found.flatten().map(|index| all[index].clone()) else {
                return picture.set(None);
            };
            let url = notice.check(file.blob().await).map(ObjectUrl::from);
            picture.set(url.map(|url| (file, url)));
        });
    });
    picture
}

fn with_false_mentions(item: &Item) -> AnyView {
    let spans = item.false_mentions.iter().cloned().zip(0..).collect();
    let piece = |(words, mention): (&str, Option<usize>)| match mention {
        Some(_) => view! { <mark class="invented">{words.to_owned()}</mark> }.into_any(),
        None => words.to_owned().into_any(),
    };
    let pieces = cut(&item.text, spans).into_iter().map(piece).collect_view();
    view! { <p class="lit-text">{pieces}</p> }.into_any()
}

/// What the verifier, which sees the picture but no reference, makes of each phrase.
#[component]
fn Doubts(file: Held, text: String, tau: f64) -> impl IntoView {
    let model = expect_context::<Model>();
    let checked = RwSignal::new(None);
    Latest::new().start(async move { checked.set(Some(check(model, &file, text).await)) });
    let phrases = move |passage: Passage| {
        let phrase = |phrase| {
            let (words, un) = (passage.phrase_text(phrase), f64::from(phrase.un));
            let (class, sign) = if un > tau {
                ("concept invented", '✗')
            } else {
                ("concept matched", '✓')
            };
            view! { <li class=class>{words} " " <b>{format!("{sign} {un:.2}")}</b></li> }
        };
        let source = format!("⟨UN⟩ from the verifier head, doubted above τ = {tau}");
        view! {
            <p class="note">{source}</p>
            <ul class="doubts" aria-label="⟨UN⟩ values">{passage.phrases.iter().map(phrase).collect_view()}</ul>
        }
        .into_any()
    };
    move || match checked.get() {
        None => view! { <p class="note">"Checking against the picture…"</p> }.into_any(),
        Some(Err(cause)) => view! { <p class="callout bad">{sentence(&cause)}</p> }.into_any(),
        Some(Ok(passage)) => phrases(passage),
    }
}

async fn check(model: Model, file: &Held, text: String) -> Result<Passage, String> {
    let call = |picture| Check {
        picture,
        text: text.clone(),
    };
    let events = events_of(model, file, call).await;
    Ok(View::of(&events.map_err(|failure| failure.message)?).kept)
}
