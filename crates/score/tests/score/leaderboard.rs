use doubletake_score::export::export;
use serde_json::Value;
use trace::score::{Counting, Export, Inputs, Leaderboard, Measure};

use crate::{assert_near, evaluate, file, instances, value};

fn inputs(systems: &[&str], references: &str) -> Inputs {
    let table = |name: String, rows: &str| file(&name, &format!("image,caption\n{rows}"));
    Inputs {
        systems: systems
            .iter()
            .zip(1..)
            .map(|(rows, n)| table(format!("system{n}.csv"), rows))
            .collect(),
        references: Some(table("references.csv".into(), references)),
        ..Inputs::default()
    }
}

fn noted<'a>(board: &'a Leaderboard, words: &str) -> &'a [String] {
    board
        .notes
        .iter()
        .find(|note| note.message.contains(words))
        .map_or(&[], |note| &note.ids)
}

#[test]
fn halfscore_sums_errors_over_pictures_before_dividing() {
    let board = evaluate(&inputs(
        &["1,A dog. A kite. A piano.\n2,A clock."],
        "1,A dog. A kite. A piano.\n2,A boat.",
    ))
    .unwrap();
    assert_near(value(&board, Measure::Precision), 0.75);
    assert_near(value(&board, Measure::ObjectErrors), 0.25);
    assert_near(value(&board, Measure::Objects), 2.0);
    let items: Vec<_> = board.rows[0]
        .items
        .iter()
        .map(|item| item.value(Measure::F))
        .collect();
    assert_eq!(items, [Some(1.0), Some(0.0)]);
}

#[test]
fn strict_counting_charges_for_all_that_is_said_of_an_absent_object() {
    let mut inputs = inputs(&["1,A dog. A tall black piano."], "1,A dog.");
    assert_near(
        value(&evaluate(&inputs).unwrap(), Measure::Precision),
        2.0 / 3.0,
    );
    inputs.counting = Counting::Strict;
    let board = evaluate(&inputs).unwrap();
    assert_near(value(&board, Measure::Precision), 1.0 / 4.0);
    assert!(board.scorer.ends_with("-strict"));
}

#[test]
fn chair_counts_mentions_captions_and_classes() {
    let mut inputs = inputs(
        &["1,A dog and a puppy by a cat.\n2,A bus."],
        "1,A frisbee.\n2,A street.",
    );
    inputs.instances = Some(instances(&[&["dog"], &["bus", "person"]]));
    let board = evaluate(&inputs).unwrap();
    assert_near(value(&board, Measure::ChairS), 1.0 / 2.0);
    assert_near(value(&board, Measure::ChairI), 1.0 / 4.0);
    assert_near(value(&board, Measure::Coverage), 2.0 / 4.0);
    let item = &board.rows[0].items[0];
    assert_eq!(&item.text[item.false_mentions[0].clone()], "cat");
}

#[test]
fn unmatched_and_repeated_ids_are_reported() {
    let mut inputs = inputs(&["a,A dog.\na.jpg,A dog.\nz,A cat."], "a,A dog.\nb,A boat.");
    let board = evaluate(&inputs).unwrap();
    assert_eq!(noted(&board, "more than one caption"), ["a"]);
    assert_eq!(noted(&board, "has no reference"), ["z"]);
    assert_eq!(noted(&board, "have no caption"), ["b"]);
    assert_eq!(board.rows[0].items[2].value(Measure::F), None);
    assert_near(value(&board, Measure::F), 1.0);

    inputs.missing_as_empty = true;
    assert_near(
        value(&evaluate(&inputs).unwrap(), Measure::Recall),
        2.0 / 3.0,
    );
}

#[test]
fn files_that_share_no_picture_are_refused() {
    let error = evaluate(&inputs(&["x.jpg,A dog."], "y.jpg,A dog."))
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("x.jpg") && error.contains("y.jpg"),
        "{error}"
    );
}

#[test]
fn later_systems_are_tested_against_the_first_on_shared_pictures() {
    let rows = |pictures: std::ops::Range<u32>, text| {
        pictures
            .map(|n| format!("{n},{text}\n"))
            .collect::<String>()
    };
    let first = rows(0..20, "A dog. A piano.") + &rows(20..30, "A piano.");
    let board = evaluate(&inputs(
        &[&first, &rows(0..20, "A dog.")],
        &rows(0..30, "A dog."),
    ))
    .unwrap();
    assert_eq!(board.rows[0].figures[0].versus_first, None);
    let test = board.rows[1]
        .figure(Measure::Precision)
        .unwrap()
        .versus_first
        .unwrap();
    assert_near(test.value, 0.5);
    assert!(test.p < 0.01);
}

#[test]
fn exported_json_is_flat_for_one_system_and_reads_back() {
    let mut inputs = inputs(&["a,A dog."], "a,A dog. A boat.");
    let board = evaluate(&inputs).unwrap();
    let text = export(&board, Export::Json);
    let json: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(
        (&json["precision"], &json["recall"]),
        (&1.0.into(), &0.5.into())
    );
    assert_eq!(
        (&json["items"][0]["image"], &json["items"][0]["recall"]),
        (&"a".into(), &0.5.into())
    );
    assert_eq!(json["scorer"], doubletake_score::halfscore::VERSION);

    inputs.systems = vec![file("system1.json", &text)];
    assert_eq!(evaluate(&inputs).unwrap(), board);
}

#[test]
fn exported_text_cannot_become_a_formula() {
    let mut inputs = inputs(&["@a,=SUM(A1)\n@a,+1\n@a,- a dog"], "@a,A dog.");
    inputs.systems[0].name = "=run.csv".into();
    let board = evaluate(&inputs).unwrap();
    let cells = |form, columns| -> Vec<String> {
        let text = export(&board, form);
        let rows = csv::Reader::from_reader(text.as_bytes()).into_records();
        rows.map(|row| {
            row.unwrap()
                .iter()
                .take(columns)
                .collect::<Vec<_>>()
                .join(" ")
        })
        .collect()
    };
    assert_eq!(
        cells(Export::ItemsCsv, 3),
        ["'=run '@a '=SUM(A1)", "'=run '@a '+1", "'=run '@a '- a dog"]
    );
    assert_eq!(cells(Export::SystemsCsv, 2), ["'=run 3"]);
}
