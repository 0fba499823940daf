//! The steering operations against their formulas.

use burn::tensor::{Device, Tensor, TensorData};
use kernels::{
    AttentionSpec, LookSpec, Place, Places, Turn, hide_most_attended, look_again, note_uncertainty,
};

use crate::{assert_close, devices, noise, random, values};

/// A prompt of three rows about picture 1, then one token about picture 0.
fn places(device: &Device) -> Places {
    let place = |number, first, last, picture, kept| Place {
        turn: Turn {
            number,
            first,
            last,
        },
        picture,
        kept,
        ..Place::default()
    };
    let mut rows = vec![place(0, 0, 2, 1, 1); 3];
    rows.push(place(1, 3, 3, 0, 3));
    Places::new(rows, vec![0.0; 4], device)
}

fn tensor(values: Vec<f32>, rows: usize, device: &Device) -> Tensor<2> {
    let shape = [rows, values.len() / rows];
    Tensor::from_data(TensorData::new(values, shape), device)
}

fn look(column: usize) -> LookSpec {
    LookSpec {
        column,
        threshold: 0.75,
        ratio: 0.3,
        image_tokens: 8,
    }
}

#[test]
fn a_turn_keeps_what_its_last_row_attended_least() {
    let spec = AttentionSpec {
        heads: 2,
        key_value_heads: 1,
        head_width: 32,
        image_start: 1,
        image_tokens: 4,
        block: 1,
    };
    let mut focus = noise(4 * 16, 1);
    // The sums over both heads are 5, 3, 2, 6 and then 1, 4, 4, 0.
    focus[2 * 16 + 8..][..8].copy_from_slice(&[1.0, 0.0, 1.0, 3.0, 4.0, 3.0, 1.0, 3.0]);
    focus[3 * 16 + 8..][..8].copy_from_slice(&[1.0, 2.0, 3.0, 0.0, 0.0, 2.0, 1.0, 0.0]);
    for device in devices() {
        let hidden = hide_most_attended(&tensor(focus.clone(), 4, &device), &places(&device), spec);
        let expected = [[1.0, 1.0, 0.0, 1.0].repeat(3), vec![0.0, 0.0, 1.0, 0.0]];
        assert_eq!(values(hidden), expected.concat(), "{device:?}");
    }
}

#[test]
fn uncertainty_is_noted_until_a_block_is_unsure() {
    // Of the ten likeliest, `count` are equal and the others negligible.
    let logits = |count: usize| {
        let mut logits = noise(1000, 2);
        (0..count).for_each(|at| logits[999 - at * 64] = 50.0);
        logits
    };
    for device in devices() {
        let mut record = Tensor::zeros([4, 3], &device);
        for (column, counts) in [[2, 12], [8, 1], [1, 9]].into_iter().enumerate() {
            let logits = tensor(counts.map(logits).concat(), 2, &device);
            record = note_uncertainty(logits, record, &places(&device), look(column));
        }
        let prompt = [2f32.log10(), 8f32.log10(), -1.0].repeat(3);
        let expected = tensor([prompt, vec![1.0, -1.0, -1.0]].concat(), 4, &Device::flex());
        assert_close(record, expected, &format!("{device:?}"));
    }
}

#[test]
fn an_unsure_turn_looks_at_its_own_picture() {
    let operands = |device: &Device| {
        (
            [3, 4, 5].map(|seed| random([4, 96], seed, device)),
            random([16, 96], 6, device),
        )
    };
    let ([x, normed, mlp], pictures) = operands(&Device::flex());
    let (own, picture) = (mlp.clone().narrow(0, 0, 3), pictures.narrow(0, 8, 8));
    let recalled = normed
        .narrow(0, 0, 3)
        .matmul(picture.clone().transpose())
        .matmul(picture);
    let scale = own.clone().abs().mean() / recalled.clone().abs().mean();
    let mixed = own * 0.7 + recalled * scale.unsqueeze() * 0.3;
    let expected = x + Tensor::cat(vec![mixed, mlp.narrow(0, 3, 1)], 0);
    for device in devices() {
        let (rows, pictures) = operands(&device);
        let record = tensor([[0.5, 0.9].repeat(3), vec![0.8, -1.0]].concat(), 4, &device);
        let actual = look_again(rows, &pictures, &record, &places(&device), look(1));
        assert_close(actual, expected.clone(), &format!("{device:?}"));
    }
}
