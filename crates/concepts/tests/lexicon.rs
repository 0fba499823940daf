use doubletake_concepts::lexicon::{
    Kind, Link, Part, is_visible, kind, lemma, relate, swaps, synonyms,
};

#[test]
fn lemmas() {
    for (word, part, expected) in [
        ("Teddy Bears", Part::Noun, "teddy bear"),
        ("knives", Part::Noun, "knife"),
        ("leaves", Part::Noun, "leaf"),
        ("buses", Part::Noun, "bus"),
        ("bus", Part::Noun, "bus"),
        ("women", Part::Noun, "woman"),
        ("children", Part::Noun, "child"),
        ("people", Part::Noun, "person"),
        ("skis", Part::Noun, "ski"),
        ("glasses", Part::Noun, "glasses"),
        ("wine glasses", Part::Noun, "wine glass"),
        ("smartphones", Part::Noun, "smartphone"),
        ("sitting on", Part::Predicate, "sit on"),
        ("swinging", Part::Predicate, "swing"),
        ("riding", Part::Predicate, "ride"),
        ("held", Part::Predicate, "hold"),
        ("Two", Part::Attribute, "2"),
    ] {
        assert_eq!(lemma(word, part), expected);
    }
}

#[test]
fn links() {
    use Part::{Attribute, Noun, Predicate};
    for (a, b, part, expected) in [
        ("sofa", "couch", Noun, Link::Synonym),
        ("puppy", "dog", Noun, Link::Narrower(1)),
        ("poodle", "dog", Noun, Link::Narrower(1)),
        ("court", "tennis court", Noun, Link::Broader(1)),
        ("man", "woman", Noun, Link::Opposite),
        ("cat", "dog", Noun, Link::Opposite),
        ("car", "carpet", Noun, Link::Unrelated),
        ("hot dog", "dog", Noun, Link::Unrelated),
        ("teddy bear", "bear", Noun, Link::Unrelated),
        ("grey", "gray", Attribute, Link::Synonym),
        ("light blue", "blue", Attribute, Link::Narrower(1)),
        ("dark red", "blue", Attribute, Link::Opposite),
        ("2", "3", Attribute, Link::Opposite),
        ("2", "25", Attribute, Link::Opposite),
        ("left", "right", Attribute, Link::Opposite),
        ("on the left", "on the right", Attribute, Link::Opposite),
        ("beside", "next to", Predicate, Link::Synonym),
        ("sit on", "on", Predicate, Link::Narrower(1)),
        ("sit on", "sit under", Predicate, Link::Opposite),
        ("hold", "behind", Predicate, Link::Unrelated),
    ] {
        assert_eq!(relate(a, b, part), expected, "{a} and {b}");
    }
}

#[test]
fn hypernyms_have_a_direction() {
    for (narrow, broad) in [
        ("dog", "animal"),
        ("woman", "person"),
        ("bus", "vehicle"),
        ("tulip", "plant"),
        ("table", "furniture"),
    ] {
        assert!(
            matches!(relate(narrow, broad, Part::Noun), Link::Narrower(_)),
            "{narrow}"
        );
        assert!(
            matches!(relate(broad, narrow, Part::Noun), Link::Broader(_)),
            "{broad}"
        );
    }
}

#[test]
fn synonyms_and_swaps() {
    assert!(synonyms("sofa", Part::Noun).contains(&"couch"));
    assert_eq!(swaps("fork", Part::Noun), ["chopstick", "knife", "spoon"]);
    let colours = swaps("crimson", Part::Attribute);
    assert!(colours.contains(&"blue") && !colours.contains(&"red"));
    assert!(swaps("zxqv", Part::Noun).is_empty());
}

#[test]
fn what_can_be_seen() {
    assert!(
        [
            "dog",
            "sky",
            "traffic light",
            "smartphone",
            "shadow",
            "logo"
        ]
        .into_iter()
        .all(is_visible)
    );
    assert!(
        ![
            "image",
            "design",
            "background",
            "sense",
            "atmosphere",
            "side"
        ]
        .into_iter()
        .any(is_visible)
    );
    assert_eq!(
        ["navy blue", "7", "steel", "modern"].map(kind),
        [Kind::Colour, Kind::Count, Kind::Material, Kind::Opinion]
    );
}
