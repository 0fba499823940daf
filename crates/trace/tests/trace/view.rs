use doubletake_trace::{Outcome, View};
use proptest::prelude::*;

use crate::runs::{any_run, check, cut, rewind, sample, token};

fn discarded(view: &View) -> Vec<(usize, String)> {
    view.discarded
        .iter()
        .map(|gone| (gone.at, gone.passage.text()))
        .collect()
}

#[test]
fn each_prefix_shows_the_run_as_it_stood() {
    let events = sample().events;
    let texts: Vec<_> = [3, 5, 7, 8, 11, 13]
        .map(|shown| View::of(&events[..shown]).text())
        .into();
    assert_eq!(
        texts,
        ["A dog sits", "", "A caf", "A café", "A café. It", "A café."]
    );
}

#[test]
fn discarded_text_keeps_its_place_and_its_phrases() {
    let view = sample().view();
    assert_eq!(
        discarded(&view),
        [(0, " A dog sits".into()), (4, " It".into())]
    );
    let gone = &view.discarded[0].passage;
    assert_eq!(
        (&*gone.phrase_text(&gone.phrases[0]), gone.phrases[0].un),
        ("A dog", 0.873)
    );
    assert_eq!(view.rewinds(), 1);
    let un: Vec<_> = view.kept.tokens.iter().map(|token| token.un).collect();
    assert_eq!(un, [Some(0.1), Some(0.05), Some(0.021), None]);
}

#[test]
fn a_character_survives_a_rewind_into_it() {
    let events = [
        token(b"\xe2\x82"),
        token(b"\xac"),
        rewind(1),
        token(b"\xaa"),
    ];
    assert_eq!(View::of(&events).text(), "₪");
}

#[test]
fn an_attempt_moves_back_when_its_place_is_removed() {
    let events = [
        token("a"),
        token("b"),
        token("c"),
        rewind(2),
        token("d"),
        rewind(1),
        token("e"),
    ];
    assert_eq!(
        discarded(&View::of(&events)),
        [(1, "c".into()), (1, "bd".into())]
    );
}

#[test]
fn a_cut_in_the_middle_moves_later_phrases() {
    let events = [
        token("a"),
        token("b"),
        token("c"),
        check(2, &[0.5], Outcome::Passed),
        cut(0..2),
    ];
    let kept = View::of(&events).kept;
    assert_eq!(kept.phrase_text(&kept.phrases[0]), "c");
}

#[test]
fn a_phrase_that_grew_replaces_its_shorter_self() {
    let (short, long) = (
        check(0, &[0.1], Outcome::Passed),
        check(0, &[0.1, 0.2], Outcome::Passed),
    );
    let kept = View::of(&[token("coffee"), short, token(" table"), long]).kept;
    let phrases: Vec<_> = kept
        .phrases
        .iter()
        .map(|phrase| kept.phrase_text(phrase))
        .collect();
    assert_eq!(phrases, ["coffee table"]);
}

proptest! {
    #[test]
    fn every_token_is_shown_once_and_every_index_is_in_range(run in any_run()) {
        let view = run.view();
        let mut shown = Vec::new();
        for passage in view.discarded.iter().map(|gone| &gone.passage).chain([&view.kept]) {
            shown.extend(passage.tokens.iter().map(|token| token.event));
            let mut free = 0;
            for phrase in &passage.phrases {
                prop_assert!(free <= phrase.tokens.start && !phrase.tokens.is_empty());
                free = phrase.tokens.end;
            }
            prop_assert!(free <= passage.tokens.len());
        }
        shown.sort();
        let is_token = |&index: &usize| matches!(run.events[index], doubletake_trace::Event::Token(_));
        prop_assert_eq!(shown, (0..run.events.len()).filter(is_token).collect::<Vec<_>>());
        prop_assert!(view.discarded.iter().all(|gone| gone.at <= view.kept.tokens.len()));
    }
}
