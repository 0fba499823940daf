use doubletake_score::answers::{is_right, pass_at_k, says_yes};
use doubletake_score::files::read_questions;
use trace::batch::Pope;
use trace::score::{Inputs, Leaderboard, Measure};

use crate::{assert_near, evaluate, file, instances, value};

const POPE: &str = r#"{"question_id": 1, "image": "a.jpg", "text": "Is there a dog in the image?", "label": "yes"}
{"question_id": 2, "image": "a.jpg", "text": "Is there a cat in the image?", "label": "no"}"#;

fn board(questions: &str, answers: &str) -> Leaderboard {
    let (systems, questions) = (
        vec![file("answers", answers)],
        Some(file("questions", questions)),
    );
    evaluate(&Inputs {
        systems,
        questions,
        ..Inputs::default()
    })
    .unwrap()
}

#[test]
fn pope_reads_answers_by_the_published_rule() {
    for yes in ["Yes.", "", "NO", "Nothing", "Yes. There is no cat."] {
        assert!(says_yes(yes), "{yes}");
    }
    for no in ["No.", "No, a cat", "There is no dog", "It is not there"] {
        assert!(!says_yes(no), "{no}");
    }
}

#[test]
fn always_yes_scores_a_half_two_thirds_and_one() {
    let board = board(POPE, "question_id,text\n2.0,Yes\n1.0,Yes");
    assert_near(value(&board, Measure::Accuracy), 0.5);
    assert_near(value(&board, Measure::YesF1), 2.0 / 3.0);
    assert_near(value(&board, Measure::YesRatio), 1.0);
}

#[test]
fn answers_without_ids_match_by_question_or_by_order() {
    let by_question = "image,question,answer\na,Is there a cat in the image?,No\na,Is there a dog in the image?,Yes";
    for answers in [by_question, r#"{"answer": "Yes"} {"answer": "No"}"#] {
        assert_near(value(&board(POPE, answers), Measure::Accuracy), 1.0);
    }
    let partial = board(POPE, "question_id,text\n1,\n9,No");
    let ids: Vec<_> = partial
        .notes
        .iter()
        .map(|note| note.ids.join(" "))
        .collect();
    assert_eq!(ids, ["9", "2", "1"]);
}

#[test]
fn an_open_answer_must_say_the_right_words_at_once() {
    let cases = [
        ("There are two dogs.", "2", true),
        ("It is a Teddy-Bear!", "the teddy bear", true),
        ("Answer: (B) a cat", "B", true),
        ("A dog.", "A", false),
        ("A carpet.", "car", false),
        ("It isn't red.", "red", false),
        ("It is blue. The other is red.", "red", false),
        ("About 2.5 metres", "2", false),
    ];
    for (answer, right, expected) in cases {
        assert_eq!(is_right(answer, right), expected, "{answer}");
    }
}

#[test]
fn pass_at_k_is_the_chance_of_drawing_a_right_answer() {
    assert_near(pass_at_k(10, 3, 1), 0.3);
    assert_near(pass_at_k(5, 2, 2), 1.0 - 3.0 / 10.0);
    assert_near(pass_at_k(5, 0, 5), 0.0);
    assert_near(pass_at_k(5, 4, 2), 1.0);

    let questions = "id,image,question,answer\nq,a.jpg,Which colour?,red\nr,b.jpg,How many?,3";
    let board = board(
        questions,
        "id,text\nq,Red\nq,Blue\nq,Blue\nr,One\nr,Two\nr,Four",
    );
    assert_near(value(&board, Measure::PassAt(1)), 1.0 / 6.0);
    assert_near(value(&board, Measure::PassAt(2)), 1.0 / 3.0);
    assert_near(value(&board, Measure::PassAt(3)), 1.0 / 2.0);
}

#[test]
fn generated_pope_picks_absent_objects_by_its_kind() {
    let (own, company, common) = (
        ["dog", "cat", "bed"],
        ["apple", "book", "cup"],
        ["bus", "car", "kite"],
    );
    let together = [own, company].concat();
    let annotations = instances(&[&own, &together, &common, &common, &common, &["vase"]]);
    let asked = |kind, answer: &str| {
        let file = doubletake_score::pope::questions(
            &annotations,
            &["001.jpg".into(), "006.jpg".into()],
            kind,
            0,
        )
        .unwrap();
        let questions = read_questions(&file)
            .unwrap()
            .into_iter()
            .filter(|each| each.answers == [answer]);
        let mut objects: Vec<_> = questions
            .map(|each| {
                each.question
                    .replace("Is there ", "")
                    .replace(" in the image?", "")
            })
            .collect();
        objects.sort();
        objects
    };
    assert_eq!(asked(Pope::Random, "yes"), ["a bed", "a cat", "a dog"]);
    assert!(
        asked(Pope::Random, "no")
            .iter()
            .all(|object| !own.iter().any(|class| object.ends_with(class)))
    );
    assert_eq!(asked(Pope::Popular, "no"), ["a bus", "a car", "a kite"]);
    assert_eq!(
        asked(Pope::Adversarial, "no"),
        ["a book", "a cup", "an apple"]
    );
}
