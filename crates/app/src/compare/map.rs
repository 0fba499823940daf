//! What each method does over many pictures. Every figure and verdict comes from `map.json`.

use std::sync::Arc;

use leptos::prelude::*;
use trace::{
    Method,
    map::{Effect, Map, Point},
    score::Measure,
};
use wasm_bindgen_futures::spawn_local;

use super::{
    Comparison,
    scatter::{Dot, scatter},
    table::name,
};
use crate::{adapter_field::plus_adapter, browser, settings_form::short_name, words::short};

/// The columns of the table, before cost and verdict.
const MEASURES: [Measure; 4] = [
    Measure::ChairI,
    Measure::Coverage,
    Measure::F,
    Measure::Words,
];

impl Comparison {
    pub(super) fn fetch_map(self) {
        if !matches!(*self.map.read_untracked(), Some(Ok(_))) {
            spawn_local(async move {
                self.map
                    .set(Some(browser::fetch_json("map.json").await.map(Arc::new)))
            });
        }
    }
}

pub fn map(comparison: Comparison) -> AnyView {
    let content = move || match comparison.map.get() {
        Some(Ok(map)) => {
            let axes = ["Says more: coverage, %", "Invents more: CHAIR_i, %"];
            view! {
                <div class="row spread">
                    <h2>{format!("The trade-off on {} pictures", map.pictures)}</h2> <span class="badge">"Measured"</span>
                </div>
                {scatter(axes, map.points.iter().filter_map(dot).collect())}
                <p class="note">
                    "The curve is rewinding, as τ falls, and the red dots are adapters. Lines are 95% intervals. × and a dot's area are the time \
                    that a kept token takes, against greedy's. CHAIR_i is the share of mentions of COCO objects \
                    that are false, and coverage the share of those present that are named."
                </p>
            }
            .into_any()
        }
        Some(Err(error)) => view! { <p class="waiting">{error}</p> }.into_any(),
        None => view! { <p class="waiting">"Waiting…"</p> }.into_any(),
    };
    view! { <section class="card stack" aria-label="The measured trade-off">{content}</section> }
        .into_any()
}

fn full_name(point: &Point) -> String {
    name(&point.settings) + &plus_adapter(point.adapter)
}

fn dot(point: &Point) -> Option<Dot> {
    let figures = [
        point.figure(Measure::Coverage)?,
        point.figure(Measure::ChairI)?,
    ];
    let settings = &point.settings;
    let (class, label) = match settings
        .tau()
        .filter(|_| settings.base() == Method::Reverse)
    {
        Some(_) if !point.adapter.is_none() => {
            ("trained", format!("{} + rewinding", point.adapter))
        }
        _ if !point.adapter.is_none() => (
            "trained",
            match settings.method {
                Method::Greedy => point.adapter.to_string(),
                method => format!("{} + {}", point.adapter, short_name(method)),
            },
        ),
        Some(tau) => ("on-curve", format!("τ {}", short(tau))),
        None if settings.method == Method::Greedy => ("baseline", name(settings)),
        None if settings.method == Method::Reverse => (
            "apart",
            format!("Rewinding + {}", short_name(settings.base())),
        ),
        None if point.is_default => ("apart", short_name(settings.method).to_owned()),
        None => ("apart", name(settings)),
    };
    Some(Dot {
        at: figures.map(|figure| 100.0 * figure.value),
        intervals: figures.map(|figure| [100.0 * figure.low, 100.0 * figure.high]),
        radius: 4.0 * point.cost.sqrt(),
        class,
        label: format!("{label} ×{:.1}", point.cost),
        title: full_name(point),
    })
}

/// The map's figures as a table, under what they come to.
pub fn findings(comparison: Comparison) -> Option<AnyView> {
    let map = comparison.map.get()?.ok()?;
    let row = |point: &Point| {
        let cell = |measure: Measure| {
            let scale = if measure.is_share() { 100.0 } else { 1.0 };
            let texts = point.figure(measure).map(|figure| {
                let [value, low, high] =
                    [figure.value, figure.low, figure.high].map(|it| scale * it);
                (format!("{value:.1} "), format!("{low:.1}–{high:.1}"))
            });
            let (value, interval) = texts.unzip();
            view! { <td>{value} <span class="aside note">{interval}</span></td> }
        };
        view! {
            <tr>
                <th scope="row">{full_name(point)}</th>
                <td class="verdict">{verdict(point)}</td>
                {MEASURES.map(cell)}
                <td>{format!("×{:.1}", point.cost)}</td>
            </tr>
        }
    };
    let heading =
        |measure: Measure| view! { <th scope="col" title=measure.help()>{measure.label()}</th> };
    let basis = format!(
        "{} COCO pictures, described by {}. Each verdict is a paired bootstrap test against greedy, at p < 0.05. \
         A smaller effect could hide in a set of this size.",
        map.pictures, map.source.model
    );
    Some(
        view! {
            <section class="card stack" aria-label="Findings">
                <h2>"What helps a model this small?"</h2>
                <p class="summary">{summary(&map)}</p>
                <div class="wide" tabindex="0" role="group" aria-label="The measured figures">
                    <table class="measures">
                        <thead>
                            <tr><td></td> <th scope="col" class="verdict">"Against greedy"</th> {MEASURES.map(heading)} <th scope="col">"Cost"</th></tr>
                        </thead>
                        <tbody>{map.points.iter().map(row).collect_view()}</tbody>
                    </table>
                </div>
                <p class="note">{basis}</p>
            </section>
        }
        .into_any(),
    )
}

fn verdict(point: &Point) -> String {
    let invention = match point.effect(Measure::ChairI) {
        Some(Effect::Better) => "✓ Invents less",
        Some(Effect::Worse) => "✗ Invents more",
        Some(Effect::Unclear) => "No clear change in inventions",
        None => "",
    };
    let coverage = match point.effect(Measure::Coverage) {
        Some(Effect::Better) => "; covers more",
        Some(Effect::Worse) => "; covers less",
        _ => "",
    };
    format!("{invention}{coverage}")
}

/// A sentence for each kind of effect that the methods have at their defaults, and the adapters alone.
fn summary(map: &Map) -> String {
    let kinds = [
        (Effect::Better, "Fewer inventions than greedy decoding"),
        (
            Effect::Unclear,
            "No clear drop in inventions for a model this small",
        ),
        (Effect::Worse, "More inventions than greedy decoding"),
    ];
    let sentence = |(effect, words): (Effect, &str)| {
        let plain = map
            .points
            .iter()
            .filter(|point| match point.adapter.is_none() {
                true => point.is_default && point.settings.base() == point.settings.method,
                false => point.settings.method == Method::Greedy,
            });
        let found = plain.filter(|point| point.effect(Measure::ChairI) == Some(effect));
        // Saying little is the easy way to invent little, so a gain is told with its price.
        let named = |point: &Point| {
            let name = match point.adapter.is_none() {
                true => short_name(point.settings.method).to_owned(),
                false => format!("the {} adapter", point.adapter),
            };
            let coverage = point
                .figure(Measure::Coverage)
                .and_then(|it| it.versus_first);
            match coverage.filter(|_| {
                effect == Effect::Better && point.effect(Measure::Coverage) == Some(Effect::Worse)
            }) {
                Some(change) => format!(
                    "{name} (for {:.0} points of coverage)",
                    -100.0 * change.value
                ),
                None => name,
            }
        };
        let names: Vec<_> = found.map(named).collect();
        (!names.is_empty()).then(|| format!("{words}: {}. ", names.join(", ")))
    };
    kinds.into_iter().filter_map(sentence).collect()
}
