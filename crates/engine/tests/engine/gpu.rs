//! The whole model on the GPU. Any adapter will do, such as Mesa's software one.

use std::sync::LazyLock;

use decode::Model;
use engine::{Device, Precision, Processor, Tile, benchmark_random, go_on};
use kernels::Traffic;
use pollster::block_on;
use trace::Settings;

use crate::golden::relative_error;
use crate::methods::{Golden, tokens};
use crate::{TINY, fixture, load_on, rows};

pub static GPU: LazyLock<Processor> = LazyLock::new(|| block_on(Processor::gpu()).unwrap());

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
    // The CPU rounds activations to i16, and the GPU does not.
    assert_same_as_cpu(Precision::Int8, &steps, 0.005);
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

#[test]
fn each_method_matches_pytorch_with_exact_weights() {
    let engine = load_on(TINY.as_ref(), Precision::F32, &GPU.device);
    // LEAD and VCD launch no kernel of their own, and every new length compiles Burn's anew.
    for golden in &Golden::all()[1..4] {
        golden.assert_matches(&engine, 2);
    }
}

#[test]
fn replayed_steps_of_each_method_match_the_cpu_with_one_readback() {
    let [cpu, gpu] = [&Device::flex(), &GPU.device]
        .map(|device| load_on(TINY.as_ref(), Precision::Int8, device));
    for golden in Golden::all() {
        let mut settings = Settings {
            max_tokens: 6,
            ..golden.settings()
        };
        // Every step looks again, since the devices may fall on either side of a threshold.
        _ = settings.assign("uncertainty=0");
        let (expected, before) = (tokens(&cpu, &settings), Traffic::so_far());
        let actual = tokens(&gpu, &settings);
        let readbacks = Traffic::since(before).readbacks as usize;
        let branches = decode::branches(&settings);
        assert_eq!(
            readbacks,
            1 + usize::from(settings.noise_step().is_some()) + branches + 5
        );
        let agreeing = actual
            .iter()
            .zip(&expected)
            .take_while(|(a, b)| a.id == b.id && (a.entropy - b.entropy).abs() < 0.1);
        assert_eq!(agreeing.count(), 6, "{}", settings.method);
    }
}
