//! What only the GPU has: dispatch counts, grids cut into turns, and replayed steps.

use burn::tensor::{Device, Tensor, TensorData};
use kernels::{
    Activation, AttentionSpec, Form, Linear, Matrix, Norm, Place, Places, Replay, StepInputs,
    Traffic, Workload, causal_attention, int8,
};

use crate::{assert_close, gpu, noise, random};

const SPEC: AttentionSpec = AttentionSpec {
    heads: 2,
    key_value_heads: 1,
    head_width: 64,
    image_start: 1,
    image_tokens: 4,
    block: 0,
};
const QKV_WIDTH: usize = 256;

fn attend(qkv: Tensor<2>, cache: Tensor<2>, places: &Places, form: Form) -> (Tensor<2>, Tensor<2>) {
    let focus = Tensor::empty([qkv.dims()[0], SPEC.focus_width()], &qkv.device());
    let (output, cache, focus) = causal_attention(qkv, cache, focus, None, places, SPEC, form);
    (Tensor::cat(vec![output, focus], 1), cache)
}

fn step_inputs(position: usize, seed: u32) -> StepInputs {
    StepInputs {
        x: TensorData::new(noise(QKV_WIDTH, seed), [1, QKV_WIDTH]),
        places: vec![Place::at(0, position)],
        rotation: noise(SPEC.head_width, seed + 100),
    }
}

#[test]
fn a_few_rows_take_one_dispatch_with_norm_swiglu_and_residual() {
    // As wide as the widest layer of the decoder, so that a unit takes several turns.
    let (inputs, outputs) = (1536, 48);
    let (values, scales) = int8::quantize(&noise(2 * outputs * inputs, 1), inputs);
    let run = |matrix, device: &Device| {
        let layer = Linear {
            norm: Some(Norm {
                weight: random([inputs], 2, device),
                bias: None,
                epsilon: 1e-5,
            }),
            matrix,
            bias: Some(random([2 * outputs], 3, device)),
            activation: Activation::SwiGlu,
            workload: Workload::Decoder,
        };
        layer.forward(
            random([3, inputs], 4, device),
            Some(random([3, outputs], 5, device)),
        )
    };
    let (gpu, cpu) = (gpu(), Device::flex());
    let dense = (0..2 * outputs).flat_map(|row| int8::row(&values, &scales, inputs, row));
    let expected = run(Matrix::dense(dense.collect(), inputs, &cpu), &cpu);

    let before = Traffic::so_far();
    let actual = run(
        Matrix::int8(bytemuck::pod_collect_to_vec(&values), scales, inputs, &gpu),
        &gpu,
    );
    assert_close(actual, expected, "output");
    assert_eq!(
        Traffic::since(before),
        Traffic {
            dispatches: 1,
            readbacks: 1
        }
    );
}

#[test]
fn attention_over_the_longest_sequence_takes_one_dispatch() {
    let run = |form, device: &Device| {
        let (qkv, places) = step_inputs(8191, 1).upload(device);
        let cache = random([8192, 2 * SPEC.key_width()], 2, device);
        causal_attention(
            qkv,
            cache,
            random([1, SPEC.focus_width()], 3, device),
            None,
            &places,
            SPEC,
            form,
        )
    };
    let gpu = gpu();
    let before = Traffic::so_far();
    let (actual, expected) = (run(Form::Fused, &gpu), run(Form::Plain, &Device::flex()));
    assert_eq!(Traffic::since(before).dispatches, 1);
    assert_close(actual.0, expected.0, "output");
    assert_close(actual.2, expected.2, "focus");
}

#[test]
fn more_rows_than_a_grid_holds_are_taken_in_turns() {
    let run = |form, device: &Device| {
        let norm = Norm {
            weight: random([4], 1, device),
            bias: None,
            epsilon: 1e-5,
        };
        norm.forward(random([66_000, 4], 2, device), form)
    };
    assert_close(
        run(Form::Fused, &gpu()),
        run(Form::Plain, &Device::flex()),
        "norm",
    );
}

#[test]
fn a_replayed_step_follows_its_inputs_across_a_rewind() {
    let (gpu, cpu) = (gpu(), Device::flex());
    let new_cache = |device| Some(random([8, 2 * SPEC.key_width()], 1, device));
    let (mut cache, mut plain_cache) = (new_cache(&gpu), new_cache(&cpu));
    let (mut replay, mut calls) = (Replay::default(), 0);

    for (seed, position) in (2..).zip([0, 1, 2, 3, 1, 2]) {
        let before = Traffic::so_far();
        let actual = replay.run(&[], step_inputs(position, seed), &gpu, |qkv, places| {
            calls += 1;
            let (output, entries) = attend(qkv, cache.take().unwrap(), places, Form::Fused);
            cache = Some(entries);
            output
        });
        // One for the attention, and one for each part of the joined output.
        assert!(position == 0 || Traffic::since(before).dispatches == 3);

        let (qkv, places) = step_inputs(position, seed).upload(&cpu);
        let (expected, entries) = attend(qkv, plain_cache.take().unwrap(), &places, Form::Plain);
        plain_cache = Some(entries);
        assert_close(actual, expected, &format!("position {position}"));
    }
    assert_eq!(calls, 2, "one run to allocate and one to record");
    assert_close(cache.unwrap(), plain_cache.unwrap(), "cache");
}

/// CubeCL allocates on a thread of its own, and reuses what is free by the time that it gets there.
#[test]
fn recording_a_step_does_not_depend_on_which_thread_is_ahead() {
    let (gpu, mut runs) = (gpu(), 0);
    // A size that no other test leaves a buffer of.
    let size = [1, 7777];
    let step = |x: Tensor<2>, _: &Places| {
        let both = [(); 2].map(|()| Tensor::<2>::empty(size, &gpu));
        // The first run drops them before that thread hears of them, and the second long after.
        runs += 1;
        let held = (runs == 2).then_some(both);
        (0..64).for_each(|_| drop(Tensor::<2>::empty([1, 1], &gpu)));
        std::thread::sleep(std::time::Duration::from_millis(100));
        drop(held);
        Tensor::cat(vec![x.clone(), x], 1)
    };
    let mut replay = Replay::default();
    let actual = replay.run(&[], step_inputs(0, 1), &gpu, step);
    let x = random([1, QKV_WIDTH], 1, &Device::flex());
    assert_close(actual, Tensor::cat(vec![x.clone(), x], 1), "output");
}
