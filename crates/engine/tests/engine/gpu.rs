//! The whole model on the GPU. Any adapter will do, such as Mesa's software one.

use std::sync::LazyLock;

use decode::Model;
use engine::{Device, Precision, Processor, Tile, benchmark_random, go_on};
use pollster::block_on;

use crate::golden::relative_error;
use crate::{TINY, fixture, load_on, rows};

static GPU: LazyLock<Processor> = LazyLock::new(|| block_on(Processor::gpu()).unwrap());

/// The logits of a prompt and of each step, given as the length it starts from and its tokens.
fn logits(precision: Precision, device: &Device, steps: &[(usize, &[u32])]) -> Vec<Vec<f32>> {
    let engine = load_on(TINY.as_ref(), precision, device);
    let tile = Tile::decode(&fixture("picture.png")).unwrap();
    let features = block_on(engine.encode(&tile, go_on)).unwrap();
    let logits = engine.with_session(&features, go_on, async |session| {
        let mut outputs = vec![session.start(0, "What is here?").await?];
        for (length, tokens) in steps {
            outputs.extend(session.step(rows(*length, tokens)).await?);
        }
        Ok(outputs.into_iter().map(|output| output.logits).collect())
    });
    block_on(logits).unwrap()
}

fn assert_same_as_cpu(precision: Precision, steps: &[(usize, &[u32])], tolerance: f32) {
    let expected = logits(precision, &Device::flex(), steps);
    for (row, actual) in logits(precision, &GPU.device, steps).iter().enumerate() {
        let error = relative_error(actual, &expected[row]);
        assert!(error < tolerance, "row {row}: {error}");
    }
}

#[test]
fn replayed_steps_match_the_cpu_across_a_rewind_and_a_larger_cache() {
    let many: Vec<u32> = (20..220).collect();
    let steps: [(usize, &[u32]); 8] = [
        (0, &[10]),
        (1, &[11]),
        (2, &[12]),
        (1, &[13]),
        (2, &many),
        (202, &[14]),
        (203, &[15]),
        (3, &[16]),
    ];
    // The CPU rounds activations to int8, and the GPU does not.
    assert_same_as_cpu(Precision::Int8, &steps, 0.08);
}

#[test]
fn exact_weights_match_the_cpu() {
    assert_same_as_cpu(Precision::F32, &[(0, &[10])], 1e-3);
}

#[test]
fn a_token_takes_five_dispatches_a_block_and_one_readback() {
    let speed = block_on(benchmark_random(&GPU, false, go_on))
        .unwrap()
        .speed;
    // 30 blocks, the head, and joining two states, the focus and the logits.
    assert_eq!(speed.dispatches_per_token, 30.0 * 5.0 + 1.0 + 4.0);
    assert_eq!(speed.readbacks_per_token, 1.0);
}
