use doubletake_score::chair::{Synonyms, Truth};

use crate::{file, instances};

fn classes(synonyms: &Synonyms, text: &str) -> String {
    let classes: Vec<_> = synonyms
        .mentions(text)
        .iter()
        .map(|mention| mention.class)
        .collect();
    classes.join(", ")
}

#[test]
fn words_map_to_classes_by_the_published_steps() {
    let cases = [
        ("A hot dog and two hot dogs.", "hot dog, hot dog"),
        ("It is hot. Dogs pant.", "dog"),
        (
            "Men, women, children and people",
            "person, person, person, person",
        ),
        (
            "Wine glasses, knives, buses, skis, scissors",
            "wine glass, knife, bus, skis, scissors",
        ),
        ("A baby elephant and a baby", "elephant, person"),
        ("A passenger train on train tracks", "train"),
        ("A toilet seat, and a seat", "toilet"),
        ("A seat", "chair"),
        ("Teddy bears in bow ties", "teddy bear, tie"),
        ("The dog's carpet, and no cat", "dog, cat"),
    ];
    let synonyms = Synonyms::default();
    for (text, expected) in cases {
        assert_eq!(classes(&synonyms, text), expected, "{text}");
    }
}

#[test]
fn mentions_point_at_their_bytes() {
    let text = "Café: two Teddy  bears, a puppy.";
    let synonyms = Synonyms::default();
    let words: Vec<_> = synonyms
        .mentions(text)
        .into_iter()
        .map(|each| &text[each.span])
        .collect();
    assert_eq!(words, ["Teddy  bears", "puppy"]);
}

#[test]
fn our_list_has_eighty_classes_and_no_word_in_two() {
    let synonyms = Synonyms::default();
    let lines: Vec<_> = include_str!("../../src/chair/synonyms.txt")
        .lines()
        .collect();
    assert_eq!(lines.len(), 80);
    for line in lines {
        let words: Vec<_> = line.split(", ").collect();
        for word in &words {
            assert_eq!(classes(&synonyms, word), words[0], "{word}");
        }
    }
}

#[test]
fn a_list_from_a_file_keeps_the_published_quirks() {
    let list = file(
        "list.txt",
        "cake,  cheesecake, tart\r\ncell phone, iPhone, phone\r\n",
    );
    let synonyms = Synonyms::parse(&list).unwrap();
    assert_eq!(
        classes(
            &synonyms,
            "cheesecake, tarts, an iPhone, a cell phone, a dog"
        ),
        "cake, cell phone"
    );
}

#[test]
fn truth_joins_annotations_and_captions() {
    let captions = file("captions.csv", "image_id,caption\n1,A kitten on a sofa.");
    let annotations = instances(&[&["dog", "unicorn"], &[]]);
    let truth = Truth::read(&annotations, Some(&captions), &Synonyms::default()).unwrap();
    assert!(
        truth
            .classes("001.jpg")
            .unwrap()
            .iter()
            .eq(["cat", "couch", "dog"])
    );
    assert!(truth.classes("2").unwrap().is_empty());
    assert_eq!(truth.classes("003.jpg"), None);
    assert!(truth.unknown_classes.iter().eq(["unicorn"]));
}
