//! LEAD, VCD, MemVR, SID and DoLa on the tiny model.

use engine::{Batch, Engine, Features, Precision, Shown, Tile, go_on};
use pollster::block_on;
use serde::Deserialize;
use serde_json::{Value, json};
use trace::{Event, Insight, Method, Picture, Rival, Run, Settings, Token, Verdict};

use crate::{fixture, tiny};

/// One run of `make_method_goldens.py`.
#[derive(Deserialize)]
pub struct Golden {
    method: Method,
    set: Vec<String>,
    ids: Vec<u32>,
    entropies: Vec<f32>,
    /// For each token: LEAD's mode, MemVR's block, SID's patches or DoLa's exit.
    notes: Vec<Value>,
    /// The rival's log-probability of the model's likeliest token.
    rival_logs: Vec<Option<f32>>,
}

impl Golden {
    pub fn all() -> Vec<Self> {
        serde_json::from_slice(&fixture("methods.json")).unwrap()
    }

    pub fn settings(&self) -> Settings {
        let mut settings = Settings::new(self.method);
        settings.max_tokens = self.ids.len();
        settings.assign_all(&self.set).unwrap();
        settings.assign("temperature=0").unwrap();
        settings
    }

    /// Compares the first `count` tokens.
    pub fn assert_matches(&self, engine: &Engine, count: usize) {
        let settings = self.settings();
        let (features, mut tokens) = (features(engine, &settings), Vec::new());
        let pause = std::cell::Cell::new(engine::Flow::Continue);
        let keep = |event| {
            if let Event::Token(token) = event {
                tokens.push(token);
                if tokens.len() == count {
                    pause.set(engine::Flow::Stop);
                }
            }
        };
        block_on(engine.caption(&features, &settings, keep, async || pause.get())).unwrap();
        assert_eq!(ids(&tokens), self.ids[..count], "{:?}", self.set);
        for (at, token) in tokens.iter().enumerate() {
            let case = format!("{:?} at {at}", self.set);
            let gap = token.entropy - self.entropies[at];
            assert!(gap.abs() < 2e-3, "{case}: {gap}");
            let (note, rival_log) = note(token);
            assert_eq!(note, self.notes[at], "{case}");
            assert_eq!(rival_log.is_some(), self.rival_logs[at].is_some());
            let gap = rival_log.unwrap_or(0.0) - self.rival_logs[at].unwrap_or(0.0);
            assert!(gap.abs() < 5e-3, "{case}: {gap}");
        }
    }
}

fn note(token: &Token) -> (Value, Option<f32>) {
    match token.detail.clone().unwrap().insight.unwrap() {
        Insight::Mode { latent, .. } => (json!(latent), None),
        Insight::Look { block, .. } => (json!(block), None),
        Insight::Contrast {
            rival, rival_logs, ..
        } => {
            let note = match rival {
                Rival::Noised => Value::Null,
                Rival::Patches(kept) => json!(kept),
                Rival::Exit(blocks) => json!(blocks),
            };
            (note, Some(rival_logs[0]))
        }
    }
}

pub fn features(engine: &Engine, settings: &Settings) -> Features {
    let tile = &Tile::decode(&fixture("picture.png")).unwrap();
    let encode = |noise_step| block_on(engine.encode(Shown { tile, noise_step }, go_on)).unwrap();
    match settings.noise_step() {
        None => encode(None),
        step => encode(None).beside(encode(step)),
    }
}

pub fn events(engine: &Engine, settings: &Settings) -> Vec<Event> {
    let (features, mut events) = (features(engine, settings), Vec::new());
    block_on(engine.caption(&features, settings, |event| events.push(event), go_on)).unwrap();
    events
}

pub fn tokens(engine: &Engine, settings: &Settings) -> Vec<Token> {
    let token = |event| match event {
        Event::Token(token) => Some(token),
        _ => None,
    };
    events(engine, settings)
        .into_iter()
        .filter_map(token)
        .collect()
}

fn ids(tokens: &[Token]) -> Vec<u32> {
    tokens.iter().map(|token| token.id).collect()
}

#[test]
fn each_method_matches_pytorch() {
    let (engine, _) = tiny(Precision::F32);
    for golden in Golden::all() {
        golden.assert_matches(&engine, golden.ids.len());
    }
}

#[test]
fn each_method_is_greedy_when_switched_off_and_not_otherwise() {
    let (engine, _) = tiny(Precision::Int8);
    let greedy = ids(&tokens(
        &engine,
        &Settings {
            max_tokens: 24,
            ..Settings::new(Method::Greedy)
        },
    ));
    for golden in Golden::all() {
        let (mut settings, greedy) = (golden.settings(), &greedy[..golden.ids.len()]);
        assert_ne!(
            ids(&tokens(&engine, &settings)),
            greedy,
            "{}",
            golden.method
        );
        let off = match golden.method {
            Method::Vcd => "alpha=0",
            Method::Sid => "patches=64",
            Method::Dola => "beta=1",
            Method::Memvr => "ratio=0",
            _ => "switches=0",
        };
        settings.assign(off).unwrap();
        assert_eq!(ids(&tokens(&engine, &settings)), greedy, "{off}");
    }
}

#[test]
fn a_batch_of_mixed_methods_gives_each_its_own_run() {
    let (engine, _) = tiny(Precision::Int8);
    let mut all: Vec<Settings> = Golden::all().iter().map(Golden::settings).collect();
    all.extend(all.clone().into_iter().map(|settings| Settings {
        prompt: "What is near the cup?".into(),
        ..settings
    }));
    let batch = Batch::new(&engine);
    let job = async |settings: &Settings| {
        let (mut session, mut batched) = (batch.session(features(&engine, settings)), Vec::new());
        // What a session was asked before must leave no trace.
        for earlier in [&all[3], &all[all.len() - 1], &all[7], settings] {
            session.caption(earlier, drop).await.unwrap();
        }
        session
            .caption(settings, |event| batched.push(event))
            .await
            .unwrap();
        assert_eq!(batched, events(&engine, settings), "{}", settings.method);
    };
    block_on(batch.run(all.iter().map(job), go_on, Ok::<(), ()>)).unwrap();
}

#[test]
fn each_method_reproduces_and_an_edit_does_not() {
    let (engine, _) = tiny(Precision::Int8);
    for golden in Golden::all() {
        let settings = engine.resolve(&golden.settings()).unwrap();
        let picture = Picture::Gallery {
            id: "tiny".into(),
            hash: Default::default(),
        };
        let features = features(&engine, &settings);
        let mut run = Run {
            events: events(&engine, &settings),
            ..Run::new(picture, engine.source().clone(), settings)
        };
        let verdict = |run: &Run| block_on(engine.reproduce(&features, run, go_on)).unwrap();
        assert_eq!(
            (run.validate(), verdict(&run)),
            (Ok(()), Verdict::Identical)
        );
        run.settings = Settings {
            max_tokens: 24,
            ..Settings::new(Method::Greedy)
        };
        assert!(matches!(verdict(&run), Verdict::Differs(_)));
    }
}

#[test]
fn blocks_that_the_model_lacks_are_refused() {
    let (engine, features) = tiny(Precision::Int8);
    let mut settings = Settings::new(Method::Memvr);
    settings.assign("first_block=2").unwrap();
    let error = block_on(engine.caption(&features, &settings, drop, go_on)).unwrap_err();
    assert_eq!(
        error.to_string(),
        "these settings begin at block 2, and the model has only 3 blocks"
    );
}

#[test]
fn weights_are_the_probabilities_of_a_run_on_each_picture() {
    let (engine, seen) = tiny(Precision::Int8);
    let blank = block_on(engine.encode(&Tile::blank(), go_on)).unwrap();
    // Longer than one pass.
    let settings = Settings {
        prefix: (200..300).collect(),
        max_tokens: 100,
        ..Settings::new(Method::Greedy)
    };
    let pictures = [seen, blank];
    let weights =
        block_on(engine.weigh(pictures.clone(), &settings.prompt, &settings.prefix, go_on))
            .unwrap();
    let [seen, blank] = pictures.map(|features| {
        let mut logs = Vec::new();
        let keep = |event| {
            if let Event::Token(token) = event {
                logs.push(token.detail.unwrap().probability.ln());
            }
        };
        block_on(engine.caption(&features, &settings, keep, go_on)).unwrap();
        logs
    });
    assert_eq!(weights.len(), 100);
    assert!(weights.iter().any(|weight| weight.gain().abs() > 0.1));
    for (at, weight) in weights.iter().enumerate() {
        assert!((weight.seen - seen[at]).abs() + (weight.blank - blank[at]).abs() < 1e-3);
    }
}
