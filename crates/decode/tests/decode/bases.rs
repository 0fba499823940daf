//! The five base decoders on a scripted model, alone and under `reverse`.

use doubletake_decode::{Anchor, Input};
use trace::{Event, Insight, Method, Rival};

use crate::script::{Script, continuations, settings};

/// The words lean to a dog. The picture adds a little to the cat, and much to an implausible bus.
fn biased() -> Script {
    let mut model = Script::of(&[
        (0.5, " I see a dog."),
        (0.4, " I see a cat."),
        (0.09, " I see a horse."),
        (0.01, " I see a bus."),
    ]);
    let lines = [
        (0.8, " I see a dog."),
        (0.1, " I see a cat."),
        (0.1, " I see a horse."),
        (1e-5, " I see a bus."),
    ];
    model.rival = Some(Box::new(move |_, said| continuations(&lines, said)));
    model
}

fn insights(events: &[Event]) -> Vec<Insight> {
    let insight = |event: &Event| match event {
        Event::Token(token) => token.detail.clone()?.insight,
        _ => None,
    };
    events.iter().filter_map(insight).collect()
}

#[test]
fn a_contrast_takes_the_plausible_token_that_the_rival_expects_least() {
    for (method, own, expected, steps) in [
        (Method::Vcd, "alpha=1", Rival::Noised, 12),
        (Method::Sid, "alpha=1", Rival::Patches(vec![2]), 12),
        (Method::Dola, "first_exit=0", Rival::Exit(8), 6),
    ] {
        let mut settings = settings(method, &[own, "beta=0.1"]);
        _ = settings.assign("exits=8");
        let view = biased().view(&settings);
        assert_eq!(
            (view.text(), view.end.unwrap().decoder_steps),
            ("I see a cat.".into(), steps)
        );
        let Insight::Contrast {
            rival,
            rival_logs,
            rival_favourite,
            result,
        } = &insights(&biased().events(&settings))[3]
        else {
            panic!("{method} shows no contrast");
        };
        assert_eq!((rival, &*rival_favourite.text()), (&expected, " dog"));
        assert!((rival_logs[1].exp() - 0.1).abs() < 1e-3);
        // p²/q or p/q, for the dog, the cat and the horse.
        let odds = if method == Method::Dola {
            [0.625, 4.0, 0.9]
        } else {
            [0.3125, 1.6, 0.081]
        };
        assert!((result[1] - odds[1] / odds.iter().sum::<f32>()).abs() < 1e-3 && result[3] == 0.0);

        settings.assign("beta=0.01").unwrap();
        assert_eq!(biased().view(&settings).text(), "I see a bus.");
    }
}

#[test]
fn reverse_rewinds_over_every_base() {
    for (base, doubted, kept) in [
        ("vcd", "cat", "dog"),
        ("sid", "cat", "dog"),
        ("dola", "cat", "horse"),
        ("memvr", "dog", "cat"),
        ("lead", "dog", "cat"),
    ] {
        let mut settings = settings(
            Method::Reverse,
            &[&format!("base={base}"), "temperature_step=0"],
        );
        for assignment in ["alpha=1", "beta=0.1", "window=0", "high_entropy=0.5"] {
            _ = settings.assign(assignment);
        }
        let view = biased().doubting(&[doubted]).view(&settings);
        assert_eq!(
            (view.text(), view.rewinds()),
            (format!("I see a {kept}."), 1),
            "{base}"
        );
    }
}

#[test]
fn a_barred_token_does_not_set_the_bar_of_plausibility() {
    let settings = settings(Method::Reverse, &["base=vcd", "beta=1"]);
    assert_eq!(
        biased().doubting(&["dog"]).view(&settings).text(),
        "I see a cat."
    );
}

#[test]
fn lead_blends_while_unsure_and_anchors_each_return() {
    let lines = [
        (0.3, " A big red dog."),
        (0.2, " A big red cat."),
        (0.1, " A big red cup."),
        (0.3, " One big red dog."),
    ];
    let assignments = [
        "window=2",
        "switches=5",
        "low_entropy=0.2",
        "high_entropy=0.9",
        "anchor=markers",
        "anchor_weight=0.4",
    ];
    let mut settings = settings(Method::Lead, &assignments);
    settings.max_tokens = 12;
    let modes = |settings| {
        let mut model = Script::of(&lines);
        let mode = |insight| match insight {
            Insight::Mode { latent, anchor } => (latent, (anchor * 100.0).round()),
            other => panic!("{other:?}"),
        };
        let modes: Vec<_> = insights(&model.events(&settings))
            .into_iter()
            .map(mode)
            .collect();
        (modes, model)
    };
    let (plain, blend) = ((false, 0.0), (true, 0.0));
    let (seen, model) = modes(settings.clone());
    assert_eq!(seen, [blend, plain, plain, (true, 30.0), plain]);
    let Input::Blend {
        tokens,
        anchor: Some((Anchor::Markers, _)),
    } = &model.inputs[3]
    else {
        panic!("{:?}", model.inputs[3]);
    };
    assert!(tokens[0].0 == model.tokens(" dog")[0] && (tokens[0].1 - 0.5).abs() < 1e-3);

    for too_strict in ["window=3", "switches=1", "high_entropy=1.1"] {
        let mut settings = settings.clone();
        settings.assign(too_strict).unwrap();
        assert_eq!(
            modes(settings).0,
            [blend, plain, plain, plain, plain],
            "{too_strict}"
        );
    }
}

#[test]
fn memvr_shows_the_block_after_the_first_unsure_one() {
    let events = biased().events(&settings(
        Method::Memvr,
        &["first_block=6", "uncertainty=0.75"],
    ));
    let expected = Insight::Look {
        first_block: 6,
        uncertainty: vec![0.5, 0.9],
        block: Some(8),
    };
    assert_eq!(insights(&events), vec![expected; 5]);
}
