//! Runs the cases in `phrases.txt` and `graphs.txt`, and checks the details that they cannot show.

use std::collections::BTreeSet;

use doubletake_concepts::{
    Kind, Mention, graph, merged_graph, phrases, phrases_from, sentence_start, sentences,
};

fn lines(file: &str) -> Vec<String> {
    let cases = file
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with("# "));
    cases.map(|line| line.replace("\\n", "\n")).collect()
}

fn with_brackets(text: &str) -> String {
    let mut marked = text.to_owned();
    for phrase in phrases(text).iter().rev() {
        let (open, close) = if phrase.checkable {
            ('[', ']')
        } else {
            ('{', '}')
        };
        marked.insert(phrase.span.end, close);
        marked.insert(phrase.span.start, open);
    }
    marked
}

fn concepts(text: &str) -> BTreeSet<String> {
    let tuples = graph(text).tuples();
    let attributes = tuples.attributes.iter().map(|tuple| &tuple[..]);
    let stated: Vec<_> = attributes
        .chain(tuples.relations.iter().map(|tuple| &tuple[..]))
        .collect();
    let alone = tuples
        .objects
        .iter()
        .filter(|object| !stated.iter().any(|tuple| tuple.contains(object)));
    stated
        .iter()
        .map(|tuple| tuple.join(", "))
        .chain(alone.cloned())
        .collect()
}

#[test]
fn phrases_match_their_cases() {
    let mut failures = String::new();
    for expected in lines(include_str!("phrases.txt")) {
        let found = with_brackets(&expected.replace(['[', ']', '{', '}'], ""));
        if found != expected {
            failures += &format!("\nexpected {expected}\n   found {found}");
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn graphs_match_their_cases() {
    let mut failures = String::new();
    for case in lines(include_str!("graphs.txt")).chunks(2) {
        let found = concepts(&case[0]);
        if found != case[1].split("; ").map(str::to_owned).collect() {
            failures += &format!("\n{}\nexpected {}\n   found {found:?}", case[0], case[1]);
        }
    }
    assert!(failures.is_empty(), "{failures}");
}

#[test]
fn a_phrase_gives_its_head_and_modifiers() {
    let text = "Two large wooden dining tables are red.";
    let [subject, predicate] = &phrases(text)[..] else {
        panic!("expected two phrases")
    };
    assert_eq!(
        (subject.head.as_str(), &text[subject.head_span.clone()]),
        ("dining table", "dining tables")
    );
    let modifiers: Vec<_> = subject
        .modifiers
        .iter()
        .map(|m| (m.text.as_str(), m.kind, &text[m.span.clone()]))
        .collect();
    assert_eq!(
        modifiers,
        [
            ("2", Kind::Count, "Two"),
            ("large", Kind::Size, "large"),
            ("wooden", Kind::Material, "wooden")
        ]
    );
    assert!(predicate.predicate && !subject.predicate);
    assert_eq!(
        (&predicate.head_span, predicate.modifiers[0].kind),
        (&subject.head_span, Kind::Colour)
    );
}

#[test]
fn a_phrase_closes_as_soon_as_the_text_shows_its_end() {
    for (text, closed) in [
        ("A teddy", false),
        ("A teddy bear", false),
        ("A teddy bear is", false),
        ("A teddy bear is on", true),
        ("A teddy bear.", true),
        ("A teddy bear,", true),
        ("A teddy bear\n", true),
        // It may go on "image is not visible".
        ("A teddy bear in the", false),
        ("A teddy bear in the c", true),
        ("A man wearing a", true),
        ("A group of pe", false),
    ] {
        assert_eq!(phrases(text)[0].closed, closed, "{text:?}");
    }
}

#[test]
fn sentences_end_at_stops_and_line_breaks() {
    let text = "A 3.5 m van on St. Mark's square. It says \"Go!\" Why?\n\n1. **Sky**: blue\nThe e";
    let found: Vec<_> = sentences(text)
        .into_iter()
        .map(|span| &text[span])
        .collect();
    assert_eq!(
        found,
        [
            "A 3.5 m van on St. Mark's square.",
            "It says \"Go!\"",
            "Why?",
            "1. **Sky**: blue",
            "The e"
        ]
    );
}

#[test]
fn parsing_can_start_at_the_current_sentence() {
    let text = "A dog runs. A cat sleeps on a bed.";
    assert_eq!(sentence_start(text, 20), "A dog runs.".len());
    assert_eq!(sentence_start(text, 999), "A dog runs.".len());
    assert_eq!(phrases_from(text, 20), phrases(text)[1..]);
}

#[test]
fn merged_texts_share_concepts_but_not_pronouns() {
    let merged = merged_graph(&["A red car.", "It is blue. Red cars wait."]);
    assert_eq!(merged.tuples().attributes[0], ["car", "red"]);
    assert!(
        merged
            .attributes
            .iter()
            .all(|attribute| attribute.value != "blue")
    );
    assert_eq!(merged.objects.len(), 1);
    assert_eq!(
        merged.objects[0].mentions,
        [
            Mention {
                text: 0,
                span: 6..9
            },
            Mention {
                text: 1,
                span: 16..20
            }
        ]
    );
}
