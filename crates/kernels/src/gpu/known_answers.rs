//! A small run of every kernel against the CPU. A driver may compile a shader wrongly and say nothing.

use burn::tensor::{Device, Tensor, TensorData};

use crate::{
    Activation, AttentionSpec, Fault, Form, Linear, LookSpec, Matrix, Norm, Place, Places, Turn,
    Workload, causal_attention, hide_most_attended, int8, look_again, note_uncertainty, read,
    self_attention,
};

/// Also the width of a head, as in SmolVLM, so that the model uses the kernels compiled here.
const WIDTH: usize = 64;
/// Enough for the tiled product, and for two tiles of keys.
const ROWS: usize = 20;
/// As a share of the largest value. The CPU rounds activations to i16, and the GPU does not.
const TOLERANCE: f32 = 0.03;

pub async fn check(device: &Device) -> Result<(), Fault> {
    for ((name, actual), (_, expected)) in answers(device).into_iter().zip(answers(&Device::flex()))
    {
        let (actual, expected) = (read(actual).await?, read(expected).await?);
        let allowed = TOLERANCE * expected.iter().fold(0.0f32, |most, x| most.max(x.abs()));
        if !actual
            .iter()
            .zip(expected)
            .all(|(actual, expected)| (actual - expected).abs() <= allowed)
        {
            return Err(Fault(format!("it gave a wrong answer for {name}")));
        }
    }
    Ok(())
}

fn answers(device: &Device) -> [(&'static str, Tensor<2>); 8] {
    let norm = |bias| Norm {
        weight: tensor([WIDTH], device),
        bias,
        epsilon: 1e-5,
    };
    let (values, scales) = int8::quantize(&pattern(WIDTH * WIDTH), WIDTH);
    let decoder = Linear {
        norm: Some(norm(None)),
        matrix: Matrix::int8(bytemuck::pod_collect_to_vec(&values), scales, WIDTH, device),
        bias: None,
        activation: Activation::SwiGlu,
        workload: Workload::Decoder,
    };
    let encoder = Linear {
        norm: None,
        bias: Some(tensor([WIDTH], device)),
        activation: Activation::Gelu,
        workload: Workload::Encoder,
        ..decoder.clone()
    };
    let layer_norm = norm(Some(tensor([WIDTH], device)));

    let spec = AttentionSpec {
        heads: 1,
        key_value_heads: 1,
        head_width: WIDTH,
        image_start: 1,
        image_tokens: 4,
        block: 0,
    };
    let place = |position| Place {
        turn: Turn {
            number: 0,
            first: 0,
            last: ROWS - 1,
        },
        kept: 2,
        ..Place::at(0, position)
    };
    let places = Places::new(
        (0..ROWS).map(place).collect(),
        pattern(ROWS * WIDTH),
        device,
    );
    let attend = |hidden| {
        let (qkv, cache) = (
            tensor([ROWS, 3 * WIDTH], device),
            tensor([ROWS, 2 * WIDTH], device),
        );
        let focus = tensor([ROWS, spec.focus_width()], device);
        causal_attention(qkv, cache, focus, hidden, &places, spec, Form::Fused).0
    };
    let hidden = hide_most_attended(&tensor([ROWS, spec.focus_width()], device), &places, spec);
    let look = LookSpec {
        column: 0,
        threshold: 0.0,
        ratio: 0.5,
        image_tokens: spec.image_tokens,
    };
    let logits = tensor([1, 16], device);
    let record = note_uncertainty(logits, tensor([ROWS, 1], device), &places, look);
    let rows = [(); 3].map(|()| tensor([ROWS, WIDTH], device));
    let looked = look_again(
        rows,
        &tensor([look.image_tokens, WIDTH], device),
        &record,
        &places,
        look,
    );
    let mixed = self_attention(tensor([1, ROWS, 3 * WIDTH], device), 1, Form::Fused);
    [
        (
            "a normalisation",
            layer_norm.forward(tensor([ROWS, WIDTH], device), Form::Fused),
        ),
        (
            "a product of one row",
            decoder.forward(tensor([1, WIDTH], device), None),
        ),
        (
            "a product of many rows",
            encoder.forward(tensor([ROWS, WIDTH], device), None),
        ),
        ("the encoder's attention", mixed.reshape([ROWS, WIDTH])),
        ("the decoder's attention", attend(None)),
        ("attention with hidden patches", attend(Some(&hidden))),
        ("a block's uncertainty", record),
        ("a second look", looked),
    ]
}

/// Values between -1 and 1 whose period divides no width.
fn pattern(count: usize) -> Vec<f32> {
    (0..count)
        .map(|at| (at * at % 251) as f32 / 125.0 - 1.0)
        .collect()
}

fn tensor<const D: usize>(shape: [usize; D], device: &Device) -> Tensor<D> {
    Tensor::from_data(
        TensorData::new(pattern(shape.iter().product()), shape),
        device,
    )
}
