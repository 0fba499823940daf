//! The model in training against PyTorch, and against the engine that then runs its adapter.

use std::collections::BTreeMap;

use decode::Model;
use engine::{Checkpoint, Device, Engine, Features, Precision, go_on};
use models::adapter::Card;
use models::{Adapter, Weights};
use pollster::block_on;
use serde::Deserialize;
use trace::adapter::Tag;
use trace::{Event, Method, Settings, View};
use train::adapter::loss::Loss;
use train::adapter::{Packed, Shape, Student, Symbol, Text, Unchanged};

fn fixture(name: &str) -> Vec<u8> {
    let root = env!("CARGO_MANIFEST_DIR");
    std::fs::read(format!("{root}/../../tests/fixtures/tiny-model/{name}")).expect(name)
}

fn checkpoint(precision: Precision) -> Checkpoint {
    Checkpoint {
        name: "tiny".into(),
        sha256: "0".repeat(64),
        config: fixture("config.json"),
        tokenizer: fixture("tokenizer.json"),
        weights: Weights::from_checkpoint(&fixture("model.safetensors"), precision).unwrap(),
    }
}

/// As in `make_training_goldens.py`.
fn pattern(size: usize, step: f64, scale: f64) -> Vec<f32> {
    let value = |at: usize| (((at * at % 10007) as f64 * step).sin() * scale) as f32;
    (0..size).map(value).collect()
}

pub fn tiny(precision: Precision) -> (Engine, Features) {
    let engine = Engine::new(checkpoint(precision), None, &Device::flex()).unwrap();
    let size = engine.config().image_tokens() * engine.config().text_config.hidden_size;
    let features = engine.read_features(bytemuck::cast_slice(&pattern(size, 0.7, 1.0)));
    (engine, features.unwrap())
}

fn parameters(student: &Student) -> Vec<f32> {
    let shapes = student.shapes().into_iter();
    pattern(
        shapes.map(|[rows, columns]| rows * columns).sum(),
        1.3,
        0.05,
    )
}

fn shape(first_block: usize, has_tags: bool) -> Shape {
    Shape {
        rank: 2,
        first_block,
        has_tags,
    }
}

#[test]
fn each_loss_and_gradient_is_pytorchs() {
    #[derive(Deserialize)]
    struct Case {
        texts: Vec<Text>,
        first_block: usize,
        loss: f32,
        size: usize,
        length: f32,
        gradient: Vec<f32>,
    }
    let cases: BTreeMap<String, Case> = serde_json::from_slice(&fixture("training.json")).unwrap();
    assert_eq!(cases.len(), 3);
    for (precision, tolerance) in [(Precision::F32, 1e-3), (Precision::Int8, 0.2)] {
        let (engine, features) = tiny(precision);
        for (recipe, case) in &cases {
            let loss = match recipe.as_str() {
                "ddpo" => Loss::Preference { beta: 2.0 },
                _ => Loss::Likelihood,
            };
            let student = Student::new(&engine, shape(case.first_block, recipe == "reverse"), loss);
            let (packed, unchanged) = (Packed::new(&case.texts), Unchanged::default());
            let (opening, parameters) = (student.opening(&features), parameters(&student));
            let (total, gradient) = student.gradient(&parameters, &opening, &packed, &unchanged);
            let again = student.gradient(&parameters, &opening, &packed, &unchanged);
            assert_eq!((total, &gradient), (again.0, &again.1));

            let count = loss.terms(&packed.weights).count;
            let length =
                |values: &mut dyn Iterator<Item = f32>| values.map(|x| x * x).sum::<f32>().sqrt();
            let sampled = gradient.iter().rev().step_by(37).zip(&case.gradient);
            let errors = [
                total / count / case.loss - 1.0,
                length(&mut gradient.iter().copied()) / count / case.length - 1.0,
                length(&mut sampled.map(|(own, expected)| own / count - expected))
                    / length(&mut case.gradient.iter().copied()),
            ];
            assert_eq!(gradient.len(), case.size);
            let is_near = errors.iter().all(|error| error.abs() < tolerance);
            assert!(is_near, "{recipe} at {precision:?}: {errors:?}");
        }
    }
}

fn adapter(student: &Student, parameters: &[f32]) -> Adapter {
    let (updates, tags) = student.export(parameters);
    let card = Card {
        recipe: "reverse".into(),
        model: "tiny".into(),
        model_sha256: "0".repeat(64),
        tau: tags.as_ref().map(|_| 0.5),
    };
    Adapter {
        card,
        updates,
        tags,
        verifier: None,
    }
}

fn adapted(adapter: &Adapter, precision: Precision) -> Result<Engine, engine::Error> {
    let file = adapter.save().unwrap();
    Engine::new(checkpoint(precision), Some(&file), &Device::flex())
}

#[test]
fn the_engine_gives_a_phrase_the_doubt_that_training_saw() {
    for (precision, tolerance) in [(Precision::F32, 0.005), (Precision::Int8, 0.1)] {
        let (engine, features) = tiny(precision);
        let student = Student::new(&engine, shape(0, true), Loss::Likelihood);
        let vocabulary = engine.vocabulary();
        let mut text = Text::asking(vocabulary, "Why?").unwrap();
        let tokens = vocabulary.encode_answer("A dog and a cat").unwrap();
        let tags = engine::tags::around_phrases(vocabulary, &tokens);
        assert_eq!(tags.concat().len(), 4);
        for (token, tags) in tokens.iter().zip(tags) {
            text.0
                .extend(tags.into_iter().map(|tag| (Symbol::Tag(tag), 0.0)));
            text.extend(&[*token], 0.0);
        }
        text.0.push((Symbol::Tag(Tag::Unconfident), 1.0));
        let (opening, parameters) = (student.opening(&features), parameters(&student));
        let packed = Packed::new(&[text]);
        let (loss, _) = student.gradient(&parameters, &opening, &packed, &Unchanged::default());

        let engine = adapted(&adapter(&student, &parameters), precision).unwrap();
        let mut events = Vec::new();
        let note = |event| events.push(event);
        block_on(engine.check(&features, "Why?", "A dog and a cat", note, go_on)).unwrap();
        let un = View::of(&events).kept.phrases[1].un;
        assert!((un.ln() + loss).abs() < tolerance, "{un} and {loss}");

        // A link holds a checked text as a prefix that fills the budget.
        let settings = Settings {
            prompt: "Why?".into(),
            max_tokens: tokens.len(),
            prefix: tokens,
            ..Settings::new(Method::Greedy)
        };
        let mut events = Vec::new();
        block_on(engine.caption(&features, &settings, |event| events.push(event), go_on)).unwrap();
        assert_eq!(View::of(&events).kept.phrases[1].un, un);
    }
}

/// A model with tags that it writes often.
fn tagging() -> (Engine, Features) {
    let (engine, features) = tiny(Precision::Int8);
    let student = Student::new(&engine, shape(0, true), Loss::Likelihood);
    let mut adapter = adapter(&student, &parameters(&student));
    let tags = adapter.tags.as_mut().unwrap();
    tags.head.iter_mut().for_each(|weight| *weight *= 20.0);
    tags.bias = vec![-2.0; 3];
    (adapted(&adapter, Precision::Int8).unwrap(), features)
}

#[test]
fn tags_take_steps_but_no_part_of_the_budget_and_a_rewind_forgets_them() {
    let (engine, features) = tagging();
    let settings = Settings {
        max_tokens: 24,
        ..Settings::new(Method::Greedy)
    };
    let mut events = Vec::new();
    block_on(engine.caption(&features, &settings, |event| events.push(event), go_on)).unwrap();
    let tags = |event: &Event| match event {
        Event::Token(token) => token.detail.as_ref().unwrap().tags.len(),
        _ => 0,
    };
    let (view, tags) = (View::of(&events), events.iter().map(tags).sum::<usize>());
    assert_eq!(view.kept.tokens.len(), 24);
    assert!(tags > 3 && view.end.unwrap().decoder_steps >= 24 + tags);

    let last = |steps: &[(usize, &[u32])]| {
        let job = engine.with_session(&features, go_on, async |session| {
            let mut outputs = vec![session.start(0, "Why?").await?];
            for &(length, tokens) in steps {
                let row = |(length, &token)| decode::Row {
                    sequence: 0,
                    length,
                    input: decode::Input::Token(token),
                };
                outputs = session
                    .step((length..).zip(tokens).map(row).collect())
                    .await?;
            }
            Ok((outputs.pop(), session.tags().concat()))
        });
        block_on(job).unwrap()
    };
    let (first, other): (Vec<u32>, Vec<u32>) = ((40..60).collect(), (70..80).collect());
    let fresh = last(&[(0, &first[..8]), (8, &other)]);
    assert!(!fresh.1.is_empty());
    assert_eq!(last(&[(0, &first), (8, &other)]), fresh);
}

#[test]
fn a_second_branch_reads_the_first_ones_tags() {
    let (engine, features) = tagging();
    let blank = engine.read_features(&vec![0; features.as_bytes().len()]);
    let features = features.beside(blank.unwrap());
    let run = |method, assignments: &[&str]| {
        let (mut settings, mut events) = (Settings::new(method), Vec::new());
        settings.max_tokens = 24;
        settings.assign_all(assignments).unwrap();
        block_on(engine.caption(&features, &settings, |event| events.push(event), go_on)).unwrap();
        let view = View::of(&events);
        (view.text(), view.end.unwrap().decoder_steps)
    };
    let (text, steps) = run(Method::Greedy, &[]);
    assert_eq!(
        run(Method::Vcd, &["alpha=0", "temperature=0"]),
        (text, 2 * steps)
    );
}

#[test]
fn an_adapter_that_does_not_fit_is_refused_with_the_cause() {
    let (engine, _) = tiny(Precision::Int8);
    let student = Student::new(&engine, shape(0, true), Loss::Likelihood);
    let good = adapter(&student, &parameters(&student));
    let refused = |change: fn(&mut Adapter), cause: &str| {
        let mut adapter = good.clone();
        change(&mut adapter);
        let error = adapted(&adapter, Precision::Int8)
            .err()
            .unwrap()
            .to_string();
        assert!(error.contains(cause), "{error}");
    };
    fn first(adapter: &mut Adapter) -> &mut models::adapter::Update {
        adapter.updates.values_mut().next().unwrap()
    }
    refused(
        |it| it.card.model_sha256 = "1".repeat(64),
        "trained for tiny",
    );
    refused(|it| first(it).up.truncate(32), "does not fit");
    refused(|it| first(it).down.truncate(2), "does not fit");
    refused(|it| first(it).up[0] = f32::NAN, "not finite");
    refused(|it| it.card.tau = Some(2.0), "malformed");
    refused(|it| it.tags = None, "tags.embed");
    refused(|it| it.verifier = Some(vec![0; 8]), "takes no verifier");
    refused(
        |it| {
            let update = first(it).clone();
            it.updates.insert("model.connector.proj".into(), update);
        },
        "no part of an adapter",
    );

    // Damage anywhere in the header gives an error or an adapter, and never a panic.
    let file = good.save().unwrap();
    let header = u64::from_le_bytes(file[..8].try_into().unwrap()) as usize;
    for at in (0..8 + header).step_by(3) {
        let mut damaged = file.clone();
        damaged[at] = b"0193,\"["[at % 7];
        if let Ok(adapter) = Adapter::open(&damaged) {
            assert_eq!(adapter.updates.len(), good.updates.len());
        }
        assert!(Adapter::open(&file[..at]).is_err());
    }
}
