//! Greedy decoding, sampling, deleting afterwards, and checking a given text.

use doubletake_decode::{DecodeError, check, run};
use pollster::block_on;
use trace::{EndReason, Event, Method, Outcome, Rule, Settings, View};

use crate::script::{Script, settings};

fn animals() -> Script {
    Script::of(&[
        (5.0, " A dog sleeps."),
        (3.0, " A cat sleeps."),
        (2.0, " A horse sleeps."),
    ])
}

/// How often each animal comes up in 1,000 seeds.
fn shares(assignments: &[&str]) -> [usize; 3] {
    let (mut model, base) = (animals(), settings(Method::Sample, assignments));
    model.has_verifier = false;
    let texts: Vec<_> = (0..1000)
        .map(|seed| {
            model
                .view(&Settings {
                    seed,
                    max_tokens: 2,
                    ..base.clone()
                })
                .text()
        })
        .collect();
    ["dog", "cat", "horse"].map(|animal| texts.iter().filter(|text| text.contains(animal)).count())
}

#[test]
fn greedy_records_how_each_token_was_chosen() {
    let events = animals().events(&Settings::new(Method::Greedy));
    let Event::Token(token) = &events[1] else {
        panic!("{events:?}")
    };
    let detail = token.detail.as_ref().unwrap();
    let entropy: f32 = [0.5f32, 0.3, 0.2].iter().map(|p| -p * p.ln()).sum();
    assert!((token.entropy - entropy).abs() < 1e-4);
    assert!((detail.probability - 0.5).abs() < 1e-4);
    assert_eq!((detail.rule, detail.rank), (Rule::Likeliest, 1));
    let alternatives: Vec<_> = detail.alternatives[..3]
        .iter()
        .map(|it| it.text())
        .collect();
    assert_eq!(alternatives, [" dog", " cat", " horse"]);
    assert_eq!(detail.attention, [64, 128, 0, 255]);
}

#[test]
fn greedy_measures_phrases_but_never_rewinds() {
    let view = animals()
        .doubting(&["dog"])
        .view(&Settings::new(Method::Greedy));
    assert_eq!(view.text(), "A dog sleeps.");
    let un: Vec<_> = view.kept.tokens.iter().map(|token| token.un).collect();
    assert_eq!(un, [Some(0.01), Some(0.9), None, None]);
    assert_eq!(view.kept.phrases[0].outcome, Outcome::Noted);
    let end = view.end.unwrap();
    assert_eq!((end.reason, end.decoder_steps), (EndReason::Finished, 5));
}

#[test]
fn sampling_follows_temperature_top_k_and_top_p() {
    for (assignments, expected) in [
        (&["temperature=1"][..], [500, 300, 200]),
        (&["temperature=0.5"], [658, 237, 105]),
        (&["temperature=1", "top_k=2"], [625, 375, 0]),
        (&["temperature=1", "top_p=0.7"], [625, 375, 0]),
        (&["temperature=1", "top_p=0.4"], [1000, 0, 0]),
        (&["temperature=0"], [1000, 0, 0]),
    ] {
        let found = shares(assignments);
        for (count, expected) in found.into_iter().zip(expected) {
            let slack = if expected % 1000 == 0 { 0 } else { 50 };
            assert!(
                count.abs_diff(expected) <= slack,
                "{assignments:?}: {found:?}"
            );
        }
    }
}

#[test]
fn sampling_reaches_past_the_ten_likeliest() {
    const LETTERS: &str = " a b c d e f g h i j k l m n o p q r s t";
    let letters = || (0..20).map(|index| (&LETTERS[2 * index..2 * index + 2], 30.0 - index as f32));
    let mut model = Script::new(&[LETTERS], Box::new(move |_, _| letters().collect()));
    model.has_verifier = false;
    let mut ranks = std::collections::BTreeSet::new();
    for event in model.events(&Settings {
        max_tokens: 300,
        ..settings(Method::Sample, &["temperature=1"])
    }) {
        if let Event::Token(token) = event {
            let rank = token.detail.unwrap().rank;
            assert_eq!(rank, u32::from(token.bytes[1] - b'a') + 1);
            ranks.insert(rank);
        }
    }
    assert_eq!(ranks.len(), 20);
}

#[test]
fn a_seed_always_gives_the_same_draws() {
    let events = animals().events(&Settings {
        seed: 7,
        ..Settings::new(Method::Sample)
    });
    let Event::Token(token) = &events[0] else {
        panic!("{events:?}")
    };
    assert_eq!(
        token.detail.as_ref().unwrap().rule,
        Rule::Drawn {
            temperature: 0.7,
            draw: 0.140_003_38
        }
    );
}

#[test]
fn the_budget_cuts_exactly_or_after_a_whole_sentence() {
    for (line, max_tokens, exact, whole) in [
        (
            " A dog sleeps. It is very tired.",
            6,
            "A dog sleeps. It is",
            "A dog sleeps.",
        ),
        (
            " A dog sleeps. It is very tired.",
            4,
            "A dog sleeps.",
            "A dog sleeps.",
        ),
        (" A dog sleeps. It is very tired.", 2, "A dog", "A dog"),
        (
            " It sleeps.\n### Details:\n1. Fur",
            10,
            "It sleeps.\n### Details:\n1.",
            "It sleeps.",
        ),
        (
            " It has:\n- soft fur\n- a long tail",
            10,
            "It has:\n- soft fur\n- a",
            "It has:\n- soft fur",
        ),
    ] {
        let text = |assignment| {
            let settings = Settings {
                max_tokens,
                ..settings(Method::Greedy, assignment)
            };
            Script::of(&[(1.0, line)]).view(&settings).text()
        };
        assert_eq!(text(&[]), exact);
        assert_eq!(text(&["whole_sentences=on"]), whole);
    }
}

#[test]
fn posthoc_deletes_each_doubted_sentence() {
    let line = " A bus waits. A cat sleeps. A dog barks. A horse runs.";
    let view = Script::of(&[(1.0, line)])
        .doubting(&["bus", "dog"])
        .view(&Settings::new(Method::Posthoc));
    assert_eq!(view.text(), "A cat sleeps. A horse runs.");
    let deleted: Vec<_> = view
        .discarded
        .iter()
        .map(|gone| (gone.at, gone.passage.text()))
        .collect();
    assert_eq!(
        deleted,
        [(0, " A bus waits.".into()), (4, " A dog barks.".into())]
    );
    assert_eq!(view.rewinds(), 0);
}

#[test]
fn a_prefix_is_read_in_one_pass_and_continued() {
    let mut model = animals();
    let settings = Settings {
        prefix: model.tokens(" A horse"),
        ..Settings::new(Method::Greedy)
    };
    let events = model.events(&settings);
    assert_eq!(View::of(&events).text(), "A horse sleeps.");
    assert_eq!(model.passes, [2, 1, 1]);
    let Event::Token(token) = &events[1] else {
        panic!("{events:?}")
    };
    let detail = token.detail.as_ref().unwrap();
    assert_eq!((detail.rule, detail.rank), (Rule::Forced, 3));
}

#[test]
fn a_given_text_is_checked_in_one_pass() {
    let line = " The image shows a cat and a dog";
    let mut model = Script::of(&[(1.0, line)]).doubting(&["dog"]);
    let (tokens, mut events) = (model.tokens(line), Vec::new());
    block_on(check(&mut model, "Describe.", &tokens, |event| {
        events.push(event)
    }))
    .unwrap();
    let kept = View::of(&events).kept;
    let phrases: Vec<_> = kept
        .phrases
        .iter()
        .map(|it| (kept.phrase_text(it), it.un))
        .collect();
    assert_eq!(phrases, [("a cat".into(), 0.01), ("a dog".into(), 0.9)]);
    assert_eq!(model.passes, [tokens.len()]);
}

#[test]
fn a_stop_keeps_the_run_so_far() {
    let mut model = animals();
    model.patience = 1;
    let view = model.view(&Settings::default());
    assert_eq!(
        (&*view.text(), view.end.unwrap().reason),
        ("A dog", EndReason::Stopped)
    );
}

#[test]
fn bad_input_and_bad_numbers_are_errors() {
    let failure =
        |mut model: Script, settings| block_on(run(&mut model, &settings, |_| ())).unwrap_err();
    let unknown = Settings {
        prefix: vec![999],
        ..Settings::default()
    };
    assert_eq!(failure(animals(), unknown), DecodeError::UnknownToken(999));
    let empty = Settings {
        max_tokens: 0,
        ..Settings::default()
    };
    assert!(matches!(
        failure(animals(), empty),
        DecodeError::Settings(_)
    ));
    let mut broken = animals();
    broken.noise = f32::NAN;
    assert_eq!(
        failure(broken, Settings::default()),
        DecodeError::NotANumber
    );
}

#[test]
fn the_budget_ends_a_sentence_early_only_where_a_full_stop_was_plausible() {
    for (weight, expected) in [(0.1, "It is day. A dog sleeps here."), (0.01, "It is day.")] {
        let mut model = Script::of(&[
            (1.0, " It is day. A dog sleeps here, and a cat watches."),
            (weight, " It is day. A dog sleeps here."),
        ]);
        let mut settings = settings(Method::Greedy, &["whole_sentences=on"]);
        settings.max_tokens = 11;
        assert_eq!(model.view(&settings).text(), expected);
    }
}
