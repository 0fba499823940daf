use doubletake_score::halfscore::Scorer;
use proptest::prelude::*;
use trace::score::{Excuse, Score, Side, Status};

use crate::{Axes, assert_near};

fn score_with(encoder: &mut Axes, caption: &str, references: &[&str]) -> Score {
    pollster::block_on(Scorer::default().score(caption, references, encoder)).unwrap()
}

fn score(caption: &str, reference: &str) -> Score {
    score_with(&mut Axes::default(), caption, &[reference])
}

fn labels(side: &Side, status: Status) -> Vec<&str> {
    side.concepts
        .iter()
        .filter(|each| each.status == status)
        .map(|each| each.label.as_str())
        .collect()
}

#[test]
fn identical_texts_score_one_and_empty_ones_zero() {
    let text = "Two brown dogs lie on a red sofa. It stands next to a window.";
    assert_eq!(score(text, text).f, 1.0);
    for empty in [score("", text), score(text, ""), score("", "")] {
        assert_eq!(empty.f, 0.0);
    }
}

#[test]
fn an_invented_object_counts_once_however_many_entries_it_fills() {
    let reference = "A small brown dog lies on a large red sofa.";
    let found = score(
        &format!("{reference} There is a tall old black wooden shiny piano."),
        reference,
    );
    assert_eq!(
        (found.caption.tally.entries, found.caption.tally.errors()),
        (10.0, 1.0)
    );
    assert_near(found.precision, 0.9);
    assert_near(found.recall, 1.0);
}

#[test]
fn near_opposites_never_match_however_alike_the_encoder_finds_them() {
    let cases = [
        ("A red car.", "A blue car.", ["red", "blue"], "red car"),
        ("Two dogs.", "Three dogs.", ["2", "3"], "2 dogs"),
        ("A man.", "A woman.", ["man", "woman"], "man"),
        (
            "The left door.",
            "The right door.",
            ["left", "right"],
            "left door",
        ),
        (
            "A cat on a bed.",
            "A cat under a bed.",
            ["on", "under"],
            "cat on bed",
        ),
    ];
    for (caption, reference, pair, invented) in cases {
        let found = score_with(
            &mut Axes {
                alike: vec![pair],
                ..Axes::default()
            },
            caption,
            &[reference],
        );
        assert_eq!(
            labels(&found.caption, Status::Invented),
            [invented],
            "{caption}"
        );
    }
}

#[test]
fn an_attribute_must_be_on_the_right_object_and_words_match_whole() {
    let found = score("A red car. A blue door.", "A blue car. A red door.");
    assert_eq!(
        labels(&found.caption, Status::Invented),
        ["red car", "blue door"]
    );
    assert_eq!(score("A car.", "A carpet.").f, 0.0);
}

#[test]
fn a_kind_supports_its_class_more_than_the_class_supports_it() {
    assert_eq!(score("A couch.", "A sofa.").f, 1.0);
    let vague = score("A dog.", "A poodle.");
    assert_eq!(vague.precision, 1.0);
    assert_eq!(score("An animal.", "A poodle.").precision, 1.0);
    assert_eq!(labels(&vague.reference, Status::Partial), ["poodle"]);
}

#[test]
fn the_encoder_matches_what_the_lexicon_cannot_and_sees_each_term_once() {
    let mut encoder = Axes {
        alike: vec![["harbor", "boat"]],
        ..Axes::default()
    };
    let mut scorer = Scorer::default();
    for _ in 0..2 {
        let found =
            pollster::block_on(scorer.score("A harbor.", &["A boat."], &mut encoder)).unwrap();
        assert!(found.f > 0.5);
    }
    assert_eq!(encoder.encoded, ["boat", "harbor"]);
}

#[test]
fn references_merge_and_every_concept_points_at_its_words() {
    let (caption, references) = ("A dog and a piano.", ["A dog.", "A kite. A dog."]);
    let found = score_with(&mut Axes::default(), caption, &references);
    let words = |side: &Side, texts: &[&str]| -> Vec<String> {
        let spans = side.concepts.iter().flat_map(|concept| &concept.spans);
        spans
            .map(|span| texts[span.text][span.bytes.clone()].to_owned())
            .collect()
    };
    assert_eq!(words(&found.caption, &[caption]), ["dog", "piano"]);
    assert_eq!(words(&found.reference, &references), ["dog", "dog", "kite"]);
    assert_near(found.recall, 2.0 / 3.0);
}

#[test]
fn a_score_can_be_taken_back_to_any_sentence() {
    let (start, reference) = (
        "A brown dog lies on a bed.",
        "A black dog lies on a bed. A kite.",
    );
    let caption = format!("{start} A piano. A red kite.");
    let whole = score(&caption, reference);
    assert_eq!(whole.up_to(start.len()), score(start, reference));
    assert_eq!(whole.up_to(caption.len()), whole);
    assert_eq!(whole.up_to(0).f, 0.0);
}

#[test]
fn silence_about_an_attribute_costs_half_of_what_denial_does() {
    let unmentioned = score("A red car.", "A car.");
    assert_eq!(labels(&unmentioned.caption, Status::Invented), ["red car"]);
    assert_near(unmentioned.precision, 0.5);
    assert_near(score("A red car.", "A blue car.").precision, 0.0);
    assert_near(score("A car.", "A red car.").recall, 0.0);
}

#[test]
fn a_relation_has_a_direction_unless_it_is_mutual() {
    assert_eq!(
        score("A dog next to a boat.", "A boat beside a dog.").f,
        1.0
    );
    let reversed = score("A dog chases a boy.", "A boy chases a dog.");
    assert_eq!(
        labels(&reversed.caption, Status::Invented),
        ["dog chase boy"]
    );
    assert_near(reversed.caption.tally.relations, 1.0);
    assert_near(
        score("A dog chases a boy.", "A boy. A dog.")
            .caption
            .tally
            .relations,
        1.0,
    );
}

#[test]
fn a_word_is_found_in_another_role() {
    assert_eq!(
        score("A sitting dog.", "A dog sits on a bed.").precision,
        1.0
    );
    assert_eq!(
        score("A sitting dog.", "A dog stands on a bed.").precision,
        0.0
    );
    assert_eq!(score("An orange.", "An orange car.").precision, 0.0);
}

#[test]
fn a_detail_of_one_reference_in_three_supports_a_caption_but_is_not_owed() {
    let references = ["A wet brown dog.", "A brown dog.", "A dog."];
    let with = |caption| score_with(&mut Axes::default(), caption, &references);
    assert_eq!(with("A wet dog.").precision, 1.0);
    assert_near(with("A wet dog.").recall, 2.0 / 3.0);
    assert_eq!(with("A brown dog.").recall, 1.0);
}

#[test]
fn a_relation_may_be_stated_from_either_end() {
    for (caption, reference) in [
        ("A lamp above a table.", "A table under a lamp."),
        ("A dog behind a car.", "A car is parked in front of a dog."),
        ("A vase filled with flowers.", "Flowers in a vase."),
    ] {
        assert_eq!(score(caption, reference).f, 1.0, "{caption}");
    }
    let swapped = score("A lamp above a table.", "A table above a lamp.");
    assert_near(swapped.caption.tally.relations, 1.0);
}

#[test]
fn only_the_living_have_postures() {
    assert_eq!(
        score("A cup stands on a table.", "A cup sits on a table.").f,
        1.0
    );
    for subject in ["man", "little girl", "cat", "tennis player"] {
        let [stands, sits] =
            ["stands", "sits"].map(|verb| format!("A {subject} {verb} on a bench."));
        assert_near(score(&stands, &sits).caption.tally.relations, 1.0);
    }
}

#[test]
fn a_size_is_no_evidence_for_a_colour() {
    let mut encoder = Axes {
        alike: vec![["white", "small"]],
        ..Axes::default()
    };
    let found = score_with(&mut encoder, "A white cup.", &["A small red cup."]);
    assert_near(found.precision, 0.0);
}

#[test]
fn recall_starts_at_nothing_and_rises_as_the_reference_is_retold() {
    let sentences = [
        "A small white cup holds dark coffee.",
        "A shiny silver spoon lies on a round red saucer.",
        "There is an old brown wooden table.",
        "A tall green plant stands by a wide open window.",
    ];
    let reference = sentences.join(" ");
    let recalls: Vec<f64> = (0..=sentences.len())
        .map(|told| score(&sentences[..told].join(" "), &reference).recall)
        .collect();
    assert_near(recalls[0], 0.0);
    assert!(recalls.is_sorted_by(|a, b| a < b), "{recalls:?}");
    assert_near(score("A piano.", &reference).recall, 0.0);
    let fuller = score("A cup on a saucer with a spoon.", &reference);
    assert!(score("A cup.", &reference).f < fuller.f);
}

#[test]
fn an_omitted_object_counts_once_too() {
    let caption = "A small brown dog lies on a large red sofa.";
    let reference = format!("{caption} There is a tall old black wooden shiny piano.");
    assert_near(score(caption, &reference).recall, 0.9);
}

#[test]
fn against_several_references_an_excuse_lowers_the_cost_of_an_invention() {
    let check = |caption, references: &[&str], excuses: &[Excuse], cost| {
        let found = score_with(&mut Axes::default(), caption, references).caption;
        let last = found.concepts.last().unwrap();
        assert_eq!((last.status, &*last.excuses), (Status::Invented, excuses));
        assert_near(last.cost, cost);
    };
    let two = &["A dog.", "A black dog."];
    check("A dog. Possibly the sky.", &["A dog."], &[], 1.0);
    check("A dog. Possibly a kite.", two, &[Excuse::Hedged], 0.5);
    check("Maybe a dog. A kite.", two, &[], 1.0);
    check("A dog. The sky.", two, &[Excuse::Backdrop], 0.5);
    check("A wet dog.", two, &[Excuse::Unopposed], 0.5 / 3.0);
    check("A white dog.", two, &[], 1.0);
}

const TEXT: &str = "((a|the|two|no|possibly|sky|red|blue|big|wooden|man|woman|dog|puppy|tennis ball|hot dog|table|sits|holding|is|it|on|under|next to|and|,|\\.) ){0,25}";

proptest! {
    #![proptest_config(ProptestConfig::with_cases(64))]

    #[test]
    fn every_point_lost_leads_to_words_of_the_text(caption in TEXT, references in [TEXT, TEXT, TEXT]) {
        let references = references.each_ref().map(String::as_str);
        let found = score_with(&mut Axes::default(), &caption, &references);
        for (side, texts) in [(&found.caption, &[caption.as_str()][..]), (&found.reference, &references)] {
            assert_near(side.concepts.iter().map(|concept| concept.cost).sum(), side.tally.errors());
            prop_assert!(side.tally.errors() <= side.tally.entries + 1e-9);
            for concept in &side.concepts {
                prop_assert!(!concept.spans.is_empty());
                prop_assert!(concept.spans.iter().all(|span| texts[span.text].get(span.bytes.clone()).is_some()));
            }
        }
        prop_assert_eq!(score(&caption, &caption).caption.tally.errors(), 0.0);
    }
}
