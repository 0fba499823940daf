//! What holds for any text. The seed is fixed, so a failure repeats.

use std::time::{Duration, Instant};

use doubletake_concepts::lexicon::{self, Part};
use doubletake_concepts::{graph, phrases, phrases_from, sentence_start, sentences};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const ODD_PIECES: [&str; 20] = [
    "\n", "\"", "“", "”", "'", "'s", "’s", "n't", "-", "**", "1.", "3.5", ":", "(", "İ", "猫",
    "🐕", "\u{a0}", "of", "and",
];

/// Runs of words from the test cases, cut and shuffled, with punctuation and odd characters between.
fn texts() -> impl Strategy<Value = String> {
    let source = concat!(include_str!("graphs.txt"), include_str!("phrases.txt"))
        .replace(['[', ']', '{', '}'], "");
    let words: Vec<String> = source.split_whitespace().map(str::to_owned).collect();
    let run = (0..words.len() - 6, 1..6usize)
        .prop_map(move |(at, length)| words[at..at + length].join(" "));
    let piece = prop_oneof![
        6 => run,
        3 => proptest::sample::select(&ODD_PIECES[..]).prop_map(str::to_owned),
        1 => any::<char>().prop_map(String::from),
    ];
    let spaced = (proptest::bool::weighted(0.8), piece)
        .prop_map(|(space, piece)| if space { format!(" {piece}") } else { piece });
    proptest::collection::vec(spaced, 0..10).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    #[test]
    fn every_span_is_a_piece_of_the_text(text in texts()) {
        let found = phrases(&text);
        prop_assert!(found.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start));
        let mut spans = sentences(&text);
        for phrase in found {
            spans.extend(phrase.modifiers.into_iter().map(|modifier| modifier.span));
            spans.extend([phrase.span, phrase.head_span]);
        }
        let graph = graph(&text);
        let objects = graph.objects.iter().map(|object| &object.mentions);
        let attributes = graph.attributes.iter().map(|attribute| &attribute.mentions);
        for mentions in objects.chain(attributes).chain(graph.relations.iter().map(|relation| &relation.mentions)) {
            prop_assert!(!mentions.is_empty());
            spans.extend(mentions.iter().map(|mention| mention.span.clone()));
        }
        for span in spans {
            prop_assert!(text.get(span.clone()).is_some_and(|piece| !piece.is_empty()), "{span:?}");
        }
    }

    #[test]
    fn a_closed_phrase_never_changes(text in texts()) {
        let whole = phrases(&text);
        for (cut, _) in text.char_indices() {
            let closed: Vec<_> = phrases(&text[..cut]).into_iter().filter(|phrase| phrase.closed).collect();
            prop_assert!(whole.starts_with(&closed), "cut at {:?}", &text[..cut]);
        }
    }

    #[test]
    fn a_sentence_parses_alike_alone_and_in_its_text(text in texts(), at in 0..120usize) {
        let start = sentence_start(&text, at);
        let expected: Vec<_> = phrases(&text).into_iter().filter(|phrase| phrase.span.start >= start).collect();
        prop_assert_eq!(phrases_from(&text, at), expected);
    }

    #[test]
    fn links_are_symmetric(a in texts(), b in texts()) {
        use lexicon::Link::{Broader, Narrower};
        for part in [Part::Noun, Part::Attribute, Part::Predicate] {
            let [a, b] = [&a, &b].map(|text| lexicon::lemma(text.rsplit(',').next().unwrap_or(""), part));
            let mirrored = match lexicon::relate(&b, &a, part) {
                Narrower(steps) => Broader(steps),
                Broader(steps) => Narrower(steps),
                link => link,
            };
            prop_assert_eq!(lexicon::relate(&a, &b, part), mirrored);
        }
    }
}

/// If any pass were quadratic, one long text would take 50 times as long as its 50 parts.
#[test]
fn time_is_linear_even_without_punctuation() {
    let fastest = |text: &str, times: usize| {
        let time = |_| {
            let start = Instant::now();
            for _ in 0..times {
                std::hint::black_box((graph(text), phrases(text)));
            }
            start.elapsed()
        };
        (0..3).map(time).min().expect("there are three runs")
    };
    for piece in [
        "a dog and ",
        "red ",
        "the top of ",
        "cat's ",
        "very ",
        "it is on a mat. ",
        "\"",
        "x-",
        "a man holding ",
    ] {
        let (parts, whole) = (
            fastest(&piece.repeat(60), 50),
            fastest(&piece.repeat(3000), 1),
        );
        // The slack is for a busy machine.
        let limit = 10 * parts + Duration::from_millis(300);
        assert!(
            whole < limit,
            "{piece:?}: {parts:?} in parts, {whole:?} whole"
        );
    }
}
