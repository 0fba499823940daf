//! Retrospective resampling.

use trace::{Cause, CutReason, EndReason, Method, Outcome, Rewind, RewindReason, Settings, View};

use crate::script::{Script, continuations, settings};

fn discarded(view: &View) -> Vec<String> {
    view.discarded
        .iter()
        .map(|gone| gone.passage.text())
        .collect()
}

fn rewinds(view: &View) -> Vec<Rewind> {
    let mut discarded = view.discarded.clone();
    discarded.sort_by_key(|gone| gone.event);
    let rewinds = discarded.iter().filter_map(|gone| match gone.cause {
        Cause::Rewind(rewind) => Some(rewind),
        Cause::Cut(_) => None,
    });
    rewinds.collect()
}

fn cold(assignments: &[&str]) -> Settings {
    settings(
        Method::Reverse,
        &[&["temperature_step=0"], assignments].concat(),
    )
}

#[test]
fn a_doubted_phrase_is_replaced_even_at_temperature_zero() {
    let mut model = Script::of(&[(9.0, " A man holds a dog."), (1.0, " A man holds a cup.")])
        .doubting(&["dog"]);
    let view = model.view(&cold(&[]));
    assert_eq!(view.text(), "A man holds a cup.");
    assert_eq!(discarded(&view), [" a dog."]);
    assert_eq!(
        view.discarded[0].passage.phrases[0].outcome,
        Outcome::Doubted
    );
    // Seven predictions for the answer and its end, and one to read "dog".
    assert_eq!(view.end.unwrap().decoder_steps, 8);
}

#[test]
fn the_threshold_decides() {
    let lines = [(9.0, " A man holds a dog."), (1.0, " A man holds a cup.")];
    let text = |tau| {
        Script::of(&lines)
            .doubting(&["dog"])
            .view(&cold(&[tau]))
            .text()
    };
    assert_eq!(text("tau=0.9"), "A man holds a dog.");
    assert_eq!(text("tau=0.89"), "A man holds a cup.");
}

#[test]
fn a_retry_forks_where_the_model_had_another_way() {
    let mut model = Script::of(&[
        (9.0, " A man sits with a dog."),
        (1.0, " A man sits alone."),
    ])
    .doubting(&["dog"]);
    let view = model.view(&cold(&[]));
    assert_eq!(view.text(), "A man sits alone.");
    assert_eq!(discarded(&view), [" with a dog."]);
}

#[test]
fn a_wrong_colour_does_not_take_its_noun_along() {
    let mut model = Script::of(&[(9.0, " We see a red bus."), (1.0, " We see a blue bus.")])
        .doubting(&["red", "red bus"]);
    assert_eq!(model.view(&cold(&[])).text(), "We see a blue bus.");
}

#[test]
fn a_synonym_is_not_tried_in_place_of_a_rejected_noun() {
    let lines = [
        (6.0, " A man sits on a sofa."),
        (3.0, " A man sits on a couch."),
        (1.0, " A man sits on a bench."),
    ];
    let view = Script::of(&lines).doubting(&["sofa"]).view(&cold(&[]));
    assert_eq!(
        (&*view.text(), view.rewinds()),
        ("A man sits on a bench.", 1)
    );
}

#[test]
fn a_rejected_idea_is_rejected_again_later_whatever_its_un() {
    let lines = [
        (6.0, " We see a sofa."),
        (3.0, " We see a table. It is near a couch."),
        (1.0, " We see a table. It is near a lamp."),
    ];
    let view = Script::of(&lines).doubting(&["sofa"]).view(&cold(&[]));
    assert_eq!(view.text(), "We see a table. It is near a lamp.");
    assert_eq!(
        view.discarded[1].passage.phrases[0].outcome,
        Outcome::Repeated
    );
}

fn stubborn() -> Script {
    Script::of(&[
        (9.0, " It is day. A man holds a dog."),
        (8.0, " It is day. A man holds a cat."),
        (7.0, " It is day. A man holds a book."),
        (6.0, " It is day. A man holds a bottle."),
        (1.0, " It is day. Clouds drift by."),
    ])
    .doubting(&["dog", "cat", "book", "bottle"])
}

#[test]
fn failures_in_a_row_raise_the_temperature_and_then_give_up_the_sentence() {
    let view = stubborn().view(&settings(
        Method::Reverse,
        &["local_attempts=3", "temperature_step=0.2"],
    ));
    assert_eq!(view.text(), "It is day. Clouds drift by.");
    let steps: Vec<_> = rewinds(&view)
        .iter()
        .map(|it| (it.reason, it.to, it.attempt, it.next_temperature))
        .collect();
    let expected = [
        (RewindReason::Phrase, 7, 1, 0.2),
        (RewindReason::Phrase, 7, 2, 0.4),
        (RewindReason::Sentence, 4, 3, 0.5),
    ];
    assert_eq!(steps, expected);
}

#[test]
fn running_out_of_attempts_is_stated_and_drops_the_sentence() {
    let view = stubborn().view(&cold(&["total_attempts=2"]));
    assert_eq!((&*view.text(), view.rewinds()), ("It is day.", 2));
    assert_eq!(view.end.unwrap().reason, EndReason::OutOfAttempts);
    assert_eq!(
        view.discarded.last().unwrap().cause,
        Cause::Cut(CutReason::Doubted)
    );
}

#[test]
fn a_phrase_at_the_very_end_is_checked() {
    let lines = [(9.0, " A man holds a dog"), (1.0, " A man holds a cup")];
    for max_tokens in [5, 128] {
        let view = Script::of(&lines).doubting(&["dog"]).view(&Settings {
            max_tokens,
            ..cold(&[])
        });
        assert_eq!(view.text(), "A man holds a cup");
    }
}

#[test]
fn a_repeated_sentence_is_taken_back() {
    let mut model = Script::of(&[
        (9.0, " It is day. It is day."),
        (1.0, " It is day. Clouds drift by."),
    ]);
    let view = model.view(&cold(&[]));
    assert_eq!(view.text(), "It is day. Clouds drift by.");
    assert_eq!(rewinds(&view)[0].reason, RewindReason::Loop);
}

#[test]
fn a_given_phrase_is_marked_but_stays() {
    let mut model =
        Script::of(&[(1.0, " A dog sleeps."), (9.0, " A cat sleeps.")]).doubting(&["dog"]);
    let view = model.view(&Settings {
        prefix: model.tokens(" A dog"),
        ..cold(&[])
    });
    assert_eq!(view.text(), "A dog sleeps.");
    assert_eq!(view.kept.phrases[0].outcome, Outcome::Doubted);
}

#[test]
fn the_hint_names_the_rejected_phrases() {
    let mut model = stubborn();
    model.view(&cold(&["hint=on"]));
    let hinted =
        "Describe this image in detail. (Hint: potential incorrect phrases -> a dog, a cat)";
    assert_eq!(model.questions[2], hinted);
}

#[test]
fn the_second_round_follows_a_doubted_premise() {
    const ANSWERS: [&str; 2] = [" The dog is brown.", " There is no dog."];
    let question = "What colour is the dog?";
    let next = move |asked: &str, said: &[&'static str]| {
        continuations(&[(1.0, ANSWERS[usize::from(asked != question)])], said)
    };
    let mut model = Script::new(&ANSWERS, Box::new(next)).doubting(&["dog"]);
    let view = model.view(&Settings {
        prompt: question.into(),
        ..cold(&["second_round=on"])
    });
    assert_eq!(view.text(), "There is no dog.");
    assert_eq!(rewinds(&view)[0].reason, RewindReason::SecondRound);
    assert_eq!(
        model.questions[1],
        format!("Is there a dog in the image? If so: {question}")
    );
}

#[test]
fn a_question_gets_no_answer_rather_than_a_desperate_one() {
    let lines = [
        (9.0, " A dog."),
        (8.0, " A cat."),
        (7.0, " A horse."),
        (1.0, " Yes."),
    ];
    let mut model = Script::of(&lines).doubting(&["dog", "cat", "horse"]);
    let view = model.view(&Settings {
        prompt: "What is this?".into(),
        ..cold(&[])
    });
    assert_eq!(
        (&*view.text(), view.end.unwrap().reason),
        ("", EndReason::OutOfAttempts)
    );
}

#[test]
fn without_a_verifier_nothing_is_checked() {
    let mut model = stubborn();
    model.has_verifier = false;
    let view = model.view(&Settings::default());
    assert_eq!(
        (&*view.text(), view.kept.phrases.len()),
        ("It is day. A man holds a dog.", 0)
    );
}

#[test]
fn a_second_failure_ends_the_sentence_where_it_plausibly_can() {
    let mut model = Script::of(&[
        (9.0, " A tall man sits beside a dog."),
        (8.0, " A tall man sits beside a cat."),
        (7.0, " A tall man sits beside a horse."),
        (1.0, " A tall man sits. It is day."),
    ])
    .doubting(&["dog", "cat", "horse"]);
    let view = model.view(&cold(&[]));
    assert_eq!(view.text(), "A tall man sits. It is day.");
    let reasons: Vec<_> = rewinds(&view).iter().map(|it| it.reason).collect();
    assert_eq!(reasons, [RewindReason::Phrase, RewindReason::Ending]);
}

#[test]
fn a_sentence_that_was_given_up_does_not_return_under_another_subject() {
    let mut model = Script::of(&[
        (9.0, " A man is wearing a hat."),
        (7.0, " A person is wearing a coat."),
        (1.0, " A person is asleep."),
    ])
    .doubting(&["hat", "coat"]);
    let view = model.view(&cold(&["local_attempts=1"]));
    assert_eq!((&*view.text(), view.rewinds()), ("A person is asleep.", 1));
}

#[test]
fn an_unsure_rejection_gives_way_to_a_clear_second_reading() {
    let lines = [(9.0, " We see books."), (1.0, " We see a desk with books.")];
    let last_check = |first, second| {
        let mut model = Script::of(&lines);
        model.doubts = vec![("see books", first), ("with books", second)];
        let view = model.view(&cold(&["tau=0.3", "total_attempts=1"]));
        let last = view.discarded.last().unwrap().passage.phrases.last();
        (view.text(), last.unwrap().outcome)
    };
    assert_eq!(last_check(0.5, 0.1).0, "We see a desk with books.");
    assert_eq!(last_check(0.5, 0.2).1, Outcome::Repeated);
    assert_eq!(last_check(0.9, 0.1).1, Outcome::Repeated);
}

#[test]
fn a_denial_that_follows_its_noun_is_not_checked() {
    for line in [
        " The dog is not visible.",
        " The dog in the image is not visible.",
    ] {
        let view = Script::of(&[(1.0, line)])
            .doubting(&["dog"])
            .view(&cold(&[]));
        assert_eq!((&*view.text(), view.rewinds()), (line.trim(), 0));
    }
}

#[test]
fn a_later_mention_keeps_the_doubt_on_its_noun_but_not_on_an_attribute() {
    let doubts = |doubted| {
        let mut model =
            Script::of(&[(1.0, " We see a red bus. We like the bus.")]).doubting(doubted);
        let view = model.view(&cold(&["tau=1"]));
        let is_high = |phrase: &trace::ShownPhrase| phrase.un > 0.8;
        view.kept.phrases.iter().map(is_high).collect::<Vec<_>>()
    };
    assert_eq!(doubts(&["red bus"]), [true, true]);
    assert_eq!(doubts(&["red", "red bus"]), [true, false]);
}
