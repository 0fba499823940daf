//! Random weights in the sizes of SmolVLM-256M, on a real GPU. A software adapter runs a workgroup's
//! units in turn, so only hardware can show a race.

use decode::{Model, Output, Sight};
use engine::{Batch, Checkpoint, Device, Engine, Error, Features, Precision, Session, Tile, go_on};
use models::smolvlm::Config;
use pollster::block_on;

use crate::golden::relative_error;
use crate::gpu::GPU;
use crate::{fixture, rows};

fn load(device: &Device) -> (Engine, Features) {
    let config = Config::smolvlm_256m();
    let checkpoint = Checkpoint {
        name: "random".into(),
        sha256: "0".repeat(64),
        weights: config.random_weights(Precision::Int8).unwrap(),
        config: serde_json::to_vec(&config).unwrap(),
        tokenizer: fixture("tokenizer.json"),
    };
    let engine = Engine::new(checkpoint, None, device).unwrap();
    let tile = Tile::decode(&fixture("picture.png")).unwrap();
    let features = block_on(engine.encode(&tile, go_on)).unwrap();
    (engine, features)
}

/// Single steps with a rewind, a pass that outgrows the cache, and single steps after it.
async fn converse(mut session: Session<'_>, sight: Sight) -> Result<Vec<Output>, Error> {
    session.look(0, sight)?;
    let mut outputs = vec![session.start(0, "What is here?").await?];
    for (length, count) in [(0, 1), (1, 1), (2, 1), (1, 1), (2, 300), (302, 1), (303, 1)] {
        let tokens: Vec<u32> = (20 + length as u32..).take(count).collect();
        outputs.extend(session.step(rows(length, &tokens)).await?.pop());
    }
    Ok(outputs)
}

/// The outputs of `count` sequences that step together.
fn together(
    (engine, features): &(Engine, Features),
    sight: &Sight,
    count: usize,
) -> Vec<Vec<Output>> {
    let (batch, mut all) = (Batch::with_taps(engine, vec![16, 20]), Vec::new());
    let jobs = (0..count).map(|_| converse(batch.session(features.clone()), sight.clone()));
    block_on(batch.run(jobs, go_on, |outputs| outputs.map(|it| all.push(it)))).unwrap();
    all
}

#[track_caller]
fn assert_close(actual: &[f32], expected: &[f32], case: &str) {
    let error = relative_error(actual, expected);
    println!("{case}: {error}");
    assert!(error < 0.02, "{case}: {error}");
}

#[test]
#[ignore = "takes hours on a software adapter"]
fn the_gpu_matches_the_cpu_and_repeats_itself() {
    kernels::threads::start(std::thread::available_parallelism().unwrap().get());
    let (cpu, gpu) = (load(&Device::flex()), load(&GPU.device));
    assert_close(gpu.1.values(), cpu.1.values(), "features");
    assert_eq!(gpu.1.values(), load(&GPU.device).1.values());

    for sight in [
        Sight::Plain,
        // With no patch kept, the devices cannot rank two of them differently.
        Sight::LeastAttended {
            ranking_block: 2,
            kept: 0,
        },
        Sight::LookingAgain {
            watched: 5..16,
            threshold: 0.0,
            ratio: 0.2,
        },
        Sight::WithExits(vec![2, 4, 6]),
    ] {
        let expected = together(&cpu, &sight, 1).remove(0);
        for count in [1, 17] {
            let actual = together(&gpu, &sight, count);
            assert!(actual == together(&gpu, &sight, count), "{sight:?} varies");
            let values = |outputs: &[Output]| -> Vec<f32> {
                let all = outputs
                    .iter()
                    .flat_map(|it| it.exits.iter().chain([&it.logits]));
                all.flatten().copied().collect()
            };
            for outputs in &actual {
                assert_close(
                    &values(outputs),
                    &values(&expected),
                    &format!("{sight:?}, {count} together"),
                );
            }
        }
    }
}
