//! A leaderboard as JSON or CSV.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};
use trace::score::{Export, Item, Leaderboard, Measure, Row};

pub fn export(board: &Leaderboard, form: Export) -> String {
    match form {
        Export::Json => format!("{:#}\n", to_json(board)),
        Export::SystemsCsv => systems_csv(board),
        Export::ItemsCsv => items_csv(board),
    }
}

/// One system's fields stand at the top level. Several are listed under `systems`.
fn to_json(board: &Leaderboard) -> Value {
    let mut object = Map::from_iter([("scorer".to_owned(), json!(board.scorer))]);
    match board.rows.as_slice() {
        [row] => object.extend(row_json(row)),
        rows => object.extend([("systems".to_owned(), rows.iter().map(row_json).collect())]),
    }
    object.insert("notes".to_owned(), json!(board.notes));
    object.into()
}

fn row_json(row: &Row) -> Map<String, Value> {
    let mut object = Map::new();
    object.insert("name".to_owned(), json!(row.name));
    object.insert("settings".to_owned(), row.settings.clone());
    let (mut intervals, mut differences) = (Map::new(), Map::new());
    for figure in &row.figures {
        let key = figure.measure.key();
        object.insert(key.clone(), json!(figure.value));
        intervals.insert(key.clone(), json!([figure.low, figure.high]));
        differences.extend(
            figure
                .versus_first
                .map(|difference| (key, json!(difference))),
        );
    }
    object.insert("intervals".to_owned(), intervals.into());
    if !differences.is_empty() {
        object.insert("versus_first".to_owned(), differences.into());
    }
    object.insert(
        "items".to_owned(),
        row.items.iter().map(|item| item_json(item, row)).collect(),
    );
    object
}

/// An item without labels has null for the measures that need them.
fn item_json(item: &Item, row: &Row) -> Value {
    let mut object = json!({ "image": item.image, "text": item.text });
    if let Some(question) = &item.question {
        object["question"] = json!(question);
        object["answers"] = json!(item.references);
    }
    for figure in &row.figures {
        object[figure.measure.key()] = json!(item.value(figure.measure));
    }
    if item.value(Measure::ChairI).is_some() {
        object["false_mentions"] = json!(false_mentions(item));
    }
    object
}

fn false_mentions(item: &Item) -> Vec<&str> {
    item.false_mentions
        .iter()
        .filter_map(|span| item.text.get(span.clone()))
        .collect()
}

fn systems_csv(board: &Leaderboard) -> String {
    let measures = measures(board);
    let compared = board.rows.len() > 1;
    let suffixes = &["", "_low", "_high", "_difference", "_p"][..if compared { 5 } else { 3 }];
    let mut header = vec!["system".to_owned(), "items".to_owned()];
    for measure in &measures {
        header.extend(suffixes.iter().map(|suffix| measure.key() + suffix));
    }
    let line = |row: &Row| {
        let mut cells = vec![text(&row.name), row.items.len().to_string()];
        for &measure in &measures {
            let values = row.figure(measure).map(|figure| {
                let test = figure.versus_first;
                [
                    Some(figure.value),
                    Some(figure.low),
                    Some(figure.high),
                    test.map(|t| t.value),
                    test.map(|t| t.p),
                ]
            });
            cells.extend(
                values
                    .unwrap_or_default()
                    .into_iter()
                    .take(suffixes.len())
                    .map(number),
            );
        }
        cells
    };
    to_csv(board, header, board.rows.iter().map(|row| (row, line(row))))
}

fn items_csv(board: &Leaderboard) -> String {
    let measures = measures(board);
    let (asked, chair) = (
        measures.contains(&Measure::Accuracy),
        measures.contains(&Measure::ChairI),
    );
    let mut header = vec!["system".to_owned(), "image".to_owned()];
    header.extend(asked.then(|| "question".to_owned()));
    header.push("text".to_owned());
    header.extend(measures.iter().map(|measure| measure.key()));
    header.extend(chair.then(|| "false_mentions".to_owned()));
    let line = |row: &Row, item: &Item| {
        let mut cells = vec![text(&row.name), text(&item.image)];
        cells.extend(asked.then(|| text(item.question.as_deref().unwrap_or(""))));
        cells.push(text(&item.text));
        cells.extend(measures.iter().map(|&measure| number(item.value(measure))));
        cells.extend(chair.then(|| text(&false_mentions(item).join(", "))));
        cells
    };
    let lines = board
        .rows
        .iter()
        .flat_map(|row| row.items.iter().map(move |item| (row, line(row, item))));
    to_csv(board, header, lines)
}

fn measures(board: &Leaderboard) -> BTreeSet<Measure> {
    board
        .rows
        .iter()
        .flat_map(|row| &row.figures)
        .map(|figure| figure.measure)
        .collect()
}

/// Every line ends with the scorer's version and the run's settings, so that it can be cut out.
fn to_csv<'a>(
    board: &Leaderboard,
    header: Vec<String>,
    lines: impl Iterator<Item = (&'a Row, Vec<String>)>,
) -> String {
    let mut writer = csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::NonNumeric)
        .from_writer(Vec::new());
    let mut write = |cells: Vec<String>, last: [&str; 2]| {
        writer
            .write_record(cells.into_iter().chain(last.map(text)))
            .expect("lines are of one length");
    };
    write(header, ["scorer", "settings"]);
    for (row, cells) in lines {
        let settings = if row.settings.is_null() {
            String::new()
        } else {
            row.settings.to_string()
        };
        write(cells, [&board.scorer, &settings]);
    }
    String::from_utf8_lossy(&writer.into_inner().expect("memory takes any write")).into_owned()
}

/// A leading apostrophe stops a spreadsheet from running text as a formula.
fn text(text: &str) -> String {
    let runs = text
        .trim_start()
        .starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
        || text.starts_with(['\t', '\r']);
    if runs {
        format!("'{text}")
    } else {
        text.to_owned()
    }
}

fn number(value: Option<f64>) -> String {
    value.map(|value| format!("{value:.4}")).unwrap_or_default()
}
