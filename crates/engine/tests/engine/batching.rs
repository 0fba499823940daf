//! Neither a rewind, nor company in a batch, nor a growing cache changes a bit of the output.

use decode::Model;
use engine::{Error, Flow, Precision, Tile, go_on};
use pollster::block_on;
use proptest::collection::vec;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use trace::{EndReason, Method, Settings, View};

use crate::{fixture, rows, tiny};

#[test]
fn a_rewound_cache_gives_the_logits_of_a_fresh_one() {
    let (engine, features) = tiny(Precision::Int8);
    // Each edit keeps some of the answer and adds tokens, at times past the cache's first size.
    let edits = vec((0..200usize, vec(0..380u32, 1..120)), 1..5);
    let config = Config {
        cases: 16,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    };
    let property = |edits: Vec<(usize, Vec<u32>)>| {
        let mut answer = Vec::new();
        let rewound = block_on(engine.with_session(&features, go_on, async |session| {
            session.start(0, "Describe the dog.").await?;
            let mut last = session.start(0, "Describe it.").await?;
            for (keep, tokens) in &edits {
                answer.truncate(*keep);
                last = session
                    .step(rows(answer.len(), tokens))
                    .await?
                    .pop()
                    .unwrap();
                answer.extend(tokens);
            }
            Ok(last)
        }));
        let fresh = block_on(engine.with_session(&features, go_on, async |session| {
            session.start(0, "Describe it.").await?;
            Ok(session.step(rows(0, &answer)).await?.pop().unwrap())
        }));
        assert_eq!(rewound.unwrap(), fresh.unwrap());
        Ok(())
    };
    TestRunner::new(config).run(&edits, property).unwrap();
}

#[test]
fn jobs_in_a_batch_give_what_they_give_alone() {
    let (engine, features) = tiny(Precision::Int8);
    // More jobs than run at once, of different lengths, so that slots are reused.
    let settings = |seed: u64| Settings {
        seed,
        max_tokens: 3 + seed as usize % 7,
        ..Settings::new(Method::Sample)
    };
    let all: Vec<_> = (0..20).map(settings).collect();
    let together = block_on(engine.captions(&features, &all, go_on)).unwrap();

    for (seed, settings) in all.iter().enumerate() {
        let mut alone = Vec::new();
        block_on(engine.caption(&features, settings, |event| alone.push(event), go_on)).unwrap();
        assert_eq!(together[seed], alone, "seed {seed}");
    }
}

#[test]
fn a_stop_ends_encoding_and_keeps_the_answer_so_far() {
    let (engine, features) = tiny(Precision::Int8);
    let tile = Tile::decode(&fixture("picture.png")).unwrap();
    assert!(matches!(
        block_on(engine.encode(&tile, async || Flow::Stop)),
        Err(Error::Stopped)
    ));

    let (mut events, mut passes) = (Vec::new(), 0..5);
    let pause = async || passes.next().map_or(Flow::Stop, |_| Flow::Continue);
    block_on(engine.caption(
        &features,
        &Settings::new(Method::Greedy),
        |event| events.push(event),
        pause,
    ))
    .unwrap();
    let view = View::of(&events);
    assert_eq!(
        (view.kept.tokens.len(), view.end.unwrap().reason),
        (5, EndReason::Stopped)
    );
}

#[test]
fn a_step_that_the_model_cannot_take_is_an_error() {
    let (engine, features) = tiny(Precision::Int8);
    for (rows, cause) in [
        (rows(1, &[5]), "gap"),
        (rows(0, &[384]), "no token 384"),
        (rows(0, &[5; 8192]), "8192 tokens"),
    ] {
        let result = block_on(engine.with_session(&features, go_on, async |session| {
            session.start(0, "Describe it.").await?;
            Ok(session.step(rows).await?)
        }));
        let error = result.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}
