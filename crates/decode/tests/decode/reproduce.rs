//! Making a run again.

use doubletake_decode::{DecodeError, ModelError, reproduce};
use pollster::block_on;
use proptest::prelude::*;
use trace::{Event, Fingerprint, Method, Run, Settings, Source, Verdict, link, score::Score};

use crate::{
    babble::{any_settings, babbler, recorded},
    script::{Script, settings},
};

fn verdict(model: &mut Script, run: &Run) -> Verdict {
    let linked = link::decode(&link::encode(run)).unwrap();
    block_on(reproduce(model, &linked, &Source::default())).unwrap()
}

fn noisy(character: u8) -> Script {
    let mut model = babbler(character);
    model.noise = 0.1;
    model
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(16))]

    #[test]
    fn the_same_model_gives_an_identical_run(character: u8, settings in any_settings(), patience in 0..150usize) {
        let mut stopping = babbler(character);
        stopping.patience = patience;
        let run = recorded(&mut stopping, &settings);
        prop_assert_eq!(verdict(&mut babbler(character), &run), Verdict::Identical);
    }

    #[test]
    fn any_edit_to_an_event_is_found(character: u8, settings in any_settings(), place: prop::sample::Index, variant in 0..3) {
        let mut run = recorded(&mut babbler(character), &settings);
        let edited = place.index(run.events.len());
        match &mut run.events[edited] {
            Event::Token(token) if variant == 0 => token.entropy += 0.05,
            Event::Token(token) if variant == 1 => token.bytes.push(b's'),
            Event::Token(token) => token.id += 1,
            Event::Check(check) => check.curve[0] += 0.03,
            Event::Rewind(rewind) => rewind.attempt += 1,
            Event::Cut(cut) => cut.reason = if cut.reason == trace::CutReason::Doubted { trace::CutReason::Unfinished } else { trace::CutReason::Doubted },
            Event::End(end) => end.decoder_steps -= 1,
        }
        let found = verdict(&mut babbler(character), &run);
        prop_assert!(matches!(&found, Verdict::Differs(difference) if difference.event == edited), "{:?}", found);
    }
}

#[test]
fn rounding_that_flips_near_ties_is_consistent() {
    let mut near_ties = 0;
    for character in 0..8 {
        for settings in [
            Settings::default(),
            settings(Method::Sample, &["temperature=1"]),
        ] {
            let run = recorded(&mut babbler(character), &settings);
            match verdict(&mut noisy(character), &run) {
                Verdict::Consistent { near_ties: count } => near_ties += count,
                other => panic!("{character}, {}: {other:?}", settings.method),
            }
        }
    }
    assert!(near_ties > 0);
}

#[test]
fn another_seed_or_picture_differs() {
    let mut run = recorded(&mut babbler(1), &Settings::new(Method::Sample));
    assert_eq!(verdict(&mut babbler(2), &run).name(), "differs");
    run.settings.seed += 1;
    assert_eq!(verdict(&mut babbler(1), &run).name(), "differs");
}

#[test]
fn a_run_passed_off_under_another_method_differs() {
    let mut run = recorded(&mut babbler(1), &Settings::new(Method::Reverse));
    run.settings = Settings::new(Method::Greedy);
    assert_eq!(verdict(&mut babbler(1), &run).name(), "differs");
}

#[test]
fn other_weights_are_named_as_the_cause() {
    let mut run = recorded(&mut babbler(1), &Settings::default());
    run.source.verifier_hash = Some(Fingerprint::of(b"another"));
    assert!(
        verdict(&mut babbler(1), &run)
            .to_string()
            .contains("another verifier")
    );
}

#[test]
fn a_stop_gives_no_verdict() {
    let run = recorded(&mut babbler(1), &Settings::default());
    let mut model = babbler(1);
    model.patience = 3;
    let result = block_on(reproduce(&mut model, &run, &Source::default()));
    assert_eq!(result, Err(DecodeError::Model(ModelError::Cancelled)));
}

#[test]
fn a_run_with_its_end_removed_differs() {
    let mut run = recorded(&mut babbler(1), &Settings::default());
    run.events.truncate(5);
    assert_eq!(verdict(&mut babbler(1), &run).name(), "differs");
}

#[test]
fn an_edited_score_differs() {
    let score = |f| Score {
        f,
        ..Score::default()
    };
    let mut run = recorded(&mut babbler(1), &Settings::default());
    run.score = Some(score(0.6123));
    assert_eq!(
        Verdict::Identical.with_score(&run, &score(0.612_34)),
        Verdict::Identical
    );
    assert_eq!(
        Verdict::Identical.with_score(&run, &score(0.61)).name(),
        "differs"
    );
}
