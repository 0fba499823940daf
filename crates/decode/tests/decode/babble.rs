//! Properties that hold whatever the model says, on one that makes up sentences.

use proptest::prelude::*;
use trace::{Cause, EndReason, Method, Outcome, Picture, Run, Settings, Source, View};

use crate::script::{Script, chance, settings};

const NOUNS: [&str; 8] = [
    " dog", " cat", " table", " cup", " bus", " horse", " book", " chair",
];
const COLOURS: [&str; 3] = [" red", " green", " white"];
const VERBS: [&str; 3] = [" contains", " follows", " sees"];
const ABSENT: [&str; 4] = ["dog", "bus", "book", "green"];

/// "The [colour] noun verb a [colour] noun [near a…].", without end, with odds that depend on `character`.
pub fn babbler(character: u8) -> Script {
    let next = move |_: &str, said: &[&'static str]| {
        let has_verb = said
            .iter()
            .rev()
            .take_while(|&&word| word != ".")
            .any(|word| VERBS.contains(word));
        let options = match said.last().copied() {
            None | Some(".") => vec![" The"],
            Some(" The" | " a") => [&NOUNS[..], &COLOURS].concat(),
            Some(word) if COLOURS.contains(&word) => NOUNS.to_vec(),
            Some(word) if word == " near" || VERBS.contains(&word) => vec![" a"],
            Some(_) if has_verb => vec![".", " near"],
            Some(_) => VERBS.to_vec(),
        };
        options
            .into_iter()
            .map(|word| (word, 0.05 + chance((character, said, word))))
            .collect()
    };
    let texts = [&NOUNS[..], &COLOURS, &VERBS, &[" The a near."]].concat();
    Script::new(&texts, Box::new(next)).doubting(&ABSENT)
}

pub fn recorded(model: &mut Script, settings: &Settings) -> Run {
    let picture = Picture::Gallery {
        id: "dogs".into(),
        hash: Default::default(),
    };
    Run {
        events: model.events(settings),
        ..Run::new(picture, Source::default(), settings.clone())
    }
}

pub fn any_settings() -> impl Strategy<Value = Settings> {
    let method = prop::sample::select(&Method::ALL[..]);
    (
        method,
        any::<u64>(),
        1..90usize,
        0..3u8,
        0..12u8,
        any::<[bool; 3]>(),
    )
        .prop_map(
            |(method, seed, max_tokens, heat, attempts, [hint, second_round, whole])| {
                let mut settings = Settings {
                    seed,
                    max_tokens,
                    ..Settings::new(Method::Reverse)
                };
                settings.set("temperature", f64::from(heat) / 2.0).unwrap();
                settings
                    .set("total_attempts", f64::from(attempts * 4))
                    .unwrap();
                settings.set("hint", hint.into()).unwrap();
                settings.set("second_round", second_round.into()).unwrap();
                settings.set("whole_sentences", whole.into()).unwrap();
                if second_round {
                    settings.prompt = "Where is the dog?".into();
                }
                settings.set_method(method);
                settings
            },
        )
}

fn ids(view: &View) -> Vec<u32> {
    view.kept.tokens.iter().map(|token| token.id).collect()
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(16))]

    #[test]
    fn every_run_is_valid_and_counts_its_steps(character: u8, settings in any_settings()) {
        let mut model = babbler(character);
        let run = recorded(&mut model, &settings);
        prop_assert_eq!(run.validate(), Ok(()));
        prop_assert!(run.view().kept.tokens.len() <= settings.max_tokens);
        let steps = model.questions.len() + model.passes.iter().sum::<usize>();
        prop_assert_eq!(run.decoder_steps(), Some(steps));
    }

    #[test]
    fn reverse_keeps_no_rejected_phrase(character: u8, mut settings in any_settings()) {
        settings.set_method(Method::Reverse);
        let view = babbler(character).view(&settings);
        prop_assert!(view.kept.phrases.iter().all(|phrase| phrase.outcome == Outcome::Passed));
        let text = view.text();
        prop_assert!(!["dog", "bus", "book"].iter().any(|noun| text.contains(noun)), "{}", text);
        if view.end.unwrap().reason == EndReason::OutOfAttempts {
            prop_assert!(text.is_empty() || text.ends_with('.'), "{}", text);
            prop_assert!(view.discarded.iter().any(|gone| matches!(gone.cause, Cause::Cut(_))));
        }
    }

    #[test]
    fn with_tau_one_the_base_decoder_is_left(character: u8, seed: u64, max_tokens in 1..90usize) {
        let ids = |method, assignments| {
            ids(&babbler(character).view(&Settings { seed, max_tokens, ..settings(method, assignments) }))
        };
        for method in [Method::Reverse, Method::Posthoc] {
            prop_assert_eq!(ids(method, &["tau=1"]), ids(Method::Greedy, &[]));
            prop_assert_eq!(
                ids(method, &["tau=1", "temperature=0.9", "top_k=5"]),
                ids(Method::Sample, &["temperature=0.9", "top_k=5"])
            );
        }
    }
}
