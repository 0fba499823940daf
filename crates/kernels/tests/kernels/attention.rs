use burn::tensor::{Device, Tensor, TensorData};
use kernels::{AttentionSpec, Form, Place, Places, causal_attention, self_attention};

use crate::{assert_close, devices, noise, random};

#[test]
fn fused_self_attention_matches_plain() {
    for device in devices() {
        for (batch, tokens, heads, head_width) in [(1, 128, 2, 64), (3, 5, 2, 32), (1, 70, 1, 32)] {
            let run = |form, device: &Device| {
                let qkv = random([batch, tokens, 3 * heads * head_width], 1, device) * 3.0;
                self_attention(qkv, heads, form)
            };
            let case = format!("{tokens} tokens, {device:?}");
            assert_close(
                run(Form::Fused, &device),
                run(Form::Plain, &Device::flex()),
                &case,
            );
        }
    }
}

#[test]
fn fused_causal_attention_matches_plain() {
    let sequence = |start, positions: std::ops::Range<usize>| {
        positions.map(move |position| Place::at(start, position))
    };
    let steps: [Vec<Place>; 4] = [
        sequence(0, 0..4).collect(),
        sequence(400, 0..20).chain(sequence(0, 7..9)).collect(),
        sequence(0, 300..301).collect(),
        sequence(0, 11..12).chain(sequence(400, 64..65)).collect(),
    ];
    for device in devices() {
        for (head_width, rows) in [32, 64]
            .into_iter()
            .flat_map(|w| steps.iter().map(move |s| (w, s)))
        {
            let spec = AttentionSpec {
                heads: 6,
                key_value_heads: 2,
                head_width,
                image_start: 2,
                image_tokens: 8,
                block: 1,
            };
            let run = |form, device: &Device| {
                // The narrow heads have about half of the picture hidden.
                let hidden = noise(rows.len() * spec.image_tokens, 5)
                    .into_iter()
                    .map(|x| f32::from(x > 0.0));
                let hidden = TensorData::new(hidden.collect(), [rows.len(), spec.image_tokens]);
                let hidden = Tensor::from_data(hidden, device);
                causal_attention(
                    random(
                        [rows.len(), spec.query_width() + 2 * spec.key_width()],
                        2,
                        device,
                    ) * 2.0,
                    random([480, 2 * spec.key_width()], 3, device),
                    Tensor::zeros([rows.len(), 3 * spec.focus_width()], device),
                    (head_width == 32).then_some(&hidden),
                    &Places::new(rows.clone(), noise(rows.len() * head_width, 4), device),
                    spec,
                    form,
                )
            };
            let (fused, plain) = (run(Form::Fused, &device), run(Form::Plain, &Device::flex()));
            let case = format!("{rows:?}, {device:?}");
            assert_close(fused.0, plain.0, &format!("output of {case}"));
            assert_close(fused.1, plain.1, &format!("cache of {case}"));
            assert_close(fused.2, plain.2, &format!("focus of {case}"));
        }
    }
}
