//! A leaderboard: systems ranked by one measure, every measure in a table, and exports.

use std::{collections::BTreeSet, sync::Arc};

use leptos::prelude::*;
use trace::evaluation::ExportBoard;
use trace::score::{CAVEAT, Export, Figure, Leaderboard, Measure, Note, Row};
use trace::sort::{sort_by, tree};
use wasm_bindgen_futures::spawn_local;

use super::{case::Cases, files::Held};
use crate::{browser, engine, notice::Notice, words::count};

/// The first of these that a leaderboard has ranks it, until the visitor chooses.
const HEADLINES: [Measure; 3] = [Measure::F, Measure::ChairI, Measure::Accuracy];
/// A note's list of ids is cut here. The JSON export has them all.
const IDS_SHOWN: usize = 500;
/// A bootstrap over fewer pictures than this is too sure of itself.
const FEW_PICTURES: usize = 30;

#[component]
pub fn Board(board: Arc<Leaderboard>, pictures: Memo<Vec<Held>>) -> impl IntoView {
    let figures = board.rows.iter().flat_map(|row| &row.figures);
    let measures: BTreeSet<Measure> = tree(figures.map(|figure| figure.measure));
    let ranking: Vec<Measure> = measures
        .iter()
        .copied()
        .filter(|measure| measure.higher_is_better().is_some())
        .collect();
    let headline = HEADLINES
        .into_iter()
        .find(|measure| measures.contains(measure));
    let by = RwSignal::new(headline.unwrap_or(Measure::Words));
    let option = move |&measure: &Measure| {
        view! { <option selected=by.get_untracked() == measure>{measure.label()}</option> }
    };
    let options = ranking.iter().map(option).collect_view();
    let choose = move |event| {
        let label = event_target_value(&event);
        if let Some(&measure) = ranking.iter().find(|measure| measure.label() == label) {
            by.set(measure);
        }
    };
    let direction = move || match by.get().higher_is_better() {
        Some(false) => " Lower is better.",
        _ => " Higher is better.",
    };
    let notes = board.notes.iter().map(note).collect_view();
    let table = table(&board, &measures);
    let caveat = measures.contains(&Measure::F).then_some(CAVEAT);
    let is_small = |row: &Row| {
        let pictures: BTreeSet<_> = tree(row.items.iter().map(|item| &item.image));
        pictures.len() < FEW_PICTURES
    };
    let caution = board
        .rows
        .iter()
        .any(is_small)
        .then(|| format!(" With under {FEW_PICTURES} pictures, they and p are rough guides."));
    let scorer = format!("Scorer {}. ", board.scorer);
    let board = StoredValue::new(board);
    let ranked = move || {
        let (board, by) = (board.read_value(), by.get());
        let mut order: Vec<usize> = (0..board.rows.len()).collect();
        let merit = |row: usize| {
            board.rows[row]
                .figure(by)
                .map_or(f64::MIN, |each| merit(by, each.value))
        };
        sort_by(&mut order, |&a, &b| merit(b).total_cmp(&merit(a)));
        order
    };
    view! {
        <section class="card stack" aria-label="Leaderboard">
            <div class="row spread">
                <h2>"Leaderboard"</h2>
                <label class="choice rank-by">"Rank by" <select on:change=choose>{options}</select></label>
            </div>
            <p class="note">
                {move || by.get().help()} {direction}
                " Bars are 95% bootstrap intervals over pictures." {caution}
                " Open a row for its worst cases."
            </p>
            <ol class="ranks">
                <For each=ranked key=|&row| row let:row>
                    <Rank board row by pictures />
                </For>
            </ol>
            {notes}
            <h3>"Every measure"</h3>
            {table}
            <div class="row">
                {export(board, Export::SystemsCsv, "Leaderboard as CSV", "leaderboard.csv", "text/csv")}
                {export(board, Export::ItemsCsv, "Every item as CSV", "items.csv", "text/csv")}
                {export(board, Export::Json, "All as JSON", "leaderboard.json", "application/json")}
            </div>
            <p class="note">{scorer} {caveat}</p>
        </section>
    }
}

/// A value turned so that higher is better.
pub fn merit(measure: Measure, value: f64) -> f64 {
    if measure.higher_is_better() == Some(false) {
        -value
    } else {
        value
    }
}

/// Shares are shown as percentages.
pub fn shown(measure: Measure, value: f64) -> String {
    match measure {
        Measure::StepsPerToken => format!("{value:.2}"),
        _ if measure.is_share() => format!("{:.1}", 100.0 * value),
        _ => format!("{value:.1}"),
    }
}

fn interval(figure: &Figure) -> String {
    let Figure {
        measure, low, high, ..
    } = *figure;
    format!("{}–{}", shown(measure, low), shown(measure, high))
}

#[component]
fn Rank(
    board: StoredValue<Arc<Leaderboard>>,
    row: usize,
    by: RwSignal<Measure>,
    pictures: Memo<Vec<Held>>,
) -> impl IntoView {
    let open = RwSignal::new(false);
    let toggled = move |event| open.set(browser::is_opened(&event));
    let standing = move || {
        let board = board.read_value();
        let figure = board.rows[row].figure(by.get())?;
        // The axis ends at the next tenth above the widest interval.
        let highs = board
            .rows
            .iter()
            .filter_map(|row| row.figure(figure.measure))
            .map(|each| each.high);
        let end = (10.0 * highs.fold(0.1, f64::max)).ceil() / 10.0;
        let along = |value: f64| format!("{:.1}%", 100.0 * value / end);
        Some(view! {
            <span class="whisker" aria-hidden="true">
                <span style:left=along(figure.low) style:width=along(figure.high - figure.low)></span>
                <i style:left=along(figure.value)></i>
            </span>
            <span class="standing">
                <b>{shown(figure.measure, figure.value)}</b> " " <span class="note">{interval(figure)}</span>
            </span>
            <span class="note versus">{versus(figure, &board)}</span>
        })
    };
    let (name, size) = board.with_value(|board| {
        let Row { name, items, .. } = &board.rows[row];
        (name.clone(), count(items.len(), "item"))
    });
    view! {
        <li>
            <details on:toggle=toggled>
                <summary>
                    <span class="system"><b>{name}</b> " " <span class="note">{size}</span></span>
                    {standing}
                </summary>
                {move || open.get().then(|| view! { <Cases board row by=by.get() pictures /> })}
            </details>
        </li>
    }
}

/// The paired test against the first file.
fn versus(figure: &Figure, board: &Leaderboard) -> Option<String> {
    let difference = figure.versus_first?;
    let sign = if difference.value < 0.0 { '−' } else { '+' };
    let size = shown(figure.measure, difference.value.abs());
    let p = match difference.p {
        ..0.01 => "p < 0.01".to_owned(),
        p => format!("p = {p:.2}"),
    };
    Some(format!("{sign}{size} against {}, {p}", board.rows[0].name))
}

fn table(board: &Leaderboard, measures: &BTreeSet<Measure>) -> AnyView {
    let heading =
        |measure: &Measure| view! { <th scope="col" title=measure.help()>{measure.label()}</th> };
    let line = |row: &Row| {
        let cell = |&measure: &Measure| {
            let figure = row.figure(measure);
            let value = figure.map_or("–".to_owned(), |figure| shown(measure, figure.value));
            view! { <td>{value} <small>{figure.map(interval)}</small></td> }
        };
        view! { <tr><th scope="row">{row.name.clone()}</th> {measures.iter().map(cell).collect_view()}</tr> }
    };
    let meaning =
        |measure: &Measure| view! { <li><b>{measure.label()}</b> ": " {measure.help()}</li> };
    view! {
        <div class="wide-table" tabindex="0" role="region" aria-label="Every measure">
            <table>
                <thead><tr><th scope="col">"System"</th> {measures.iter().map(heading).collect_view()}</tr></thead>
                <tbody>{board.rows.iter().map(line).collect_view()}</tbody>
            </table>
        </div>
        <details>
            <summary>"What the columns mean"</summary>
            <ul class="note">{measures.iter().map(meaning).collect_view()}</ul>
        </details>
    }
    .into_any()
}

pub fn note(Note { file, message, ids }: &Note) -> AnyView {
    let mut listed = ids[..ids.len().min(IDS_SHOWN)].join(", ");
    if ids.len() > IDS_SHOWN {
        listed += &format!(", and {} more", ids.len() - IDS_SHOWN);
    }
    view! {
        <details class="callout file-note">
            <summary><b>{file.clone()}</b> ": " {message.clone()}</summary>
            <p class="note">{listed}</p>
        </details>
    }
    .into_any()
}

fn export(
    board: StoredValue<Arc<Leaderboard>>,
    form: Export,
    label: &'static str,
    name: &'static str,
    media_type: &'static str,
) -> impl IntoView {
    let notice = expect_context::<Notice>();
    let save = move |_| {
        let board = Leaderboard::clone(&board.read_value());
        spawn_local(async move {
            if let Some(text) = notice.check(engine::ask(ExportBoard { board, form }, drop).await) {
                browser::save(name, media_type, text.as_bytes());
            }
        });
    };
    view! { <button on:click=save>{label}</button> }
}
