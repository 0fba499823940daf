use models::Verifier;
use models::verifier::{Card, Parameters};
use proptest::prelude::*;
use proptest::sample::select;
use safetensors::tensor::{Dtype, TensorView};
use serde_json::json;

use crate::read;

#[test]
fn a_saved_head_gives_the_value_worked_by_hand() {
    let card = Card {
        model: "m".into(),
        model_sha256: "00".into(),
        tau: 0.25,
        taps: vec![2],
        inputs: 32,
        hidden: 16,
    };
    // Unit 0 reads feature 1, and unit 1 reads feature 2.
    let mut hidden = vec![0.0; 16 * 32];
    (hidden[1], hidden[32 + 2]) = (0.5, 1.0);
    let mut output = vec![0.0; 16];
    (output[0], output[1]) = (2.0, -0.25);
    let parameters = Parameters {
        mean: vec![1.0; 32],
        scale: vec![2.0; 32],
        hidden,
        hidden_bias: vec![0.0; 16],
        output,
        output_bias: 0.5,
    };
    let verifier = Verifier::open(&parameters.save(&card).unwrap()).unwrap();
    assert_eq!(verifier.card, card);

    // Standardised, feature 1 is 2 and feature 2 is clipped to 6. GELU gives 0.8412 and 6.
    let mut features = [1.0; 32];
    (features[1], features[2]) = (2.0, 100.0);
    let logit = 2.0 * 0.8412 - 0.25 * 6.0 + 0.5f32;
    assert!((verifier.un(&features).unwrap() - 1.0 / (1.0 + (-logit).exp())).abs() < 1e-3);
    assert!(verifier.un(&[0.0; 64]).is_err());
}

#[test]
fn a_model_is_not_taken_for_a_verifier() {
    let error = Verifier::open(&read("tests/fixtures/tiny-model/model.safetensors"))
        .err()
        .unwrap();
    assert!(error.to_string().contains("holds no verifier"), "{error}");
}

#[test]
fn a_newer_card_says_so_whatever_its_fields() {
    let metadata = [("verifier".to_owned(), r#"{"format":2}"#.to_owned())];
    let tensors: [(&str, safetensors::tensor::TensorView); 0] = [];
    let file = safetensors::serialize(tensors, Some(metadata.into())).unwrap();
    let error = Verifier::open(&file).err().unwrap();
    assert!(error.to_string().contains("a newer Doubletake"), "{error}");
}

/// Mostly `right`, so that many files are read to their end.
fn mostly<T: Clone + std::fmt::Debug + 'static>(
    right: T,
    wrong: impl Strategy<Value = T> + 'static,
) -> impl Strategy<Value = T> {
    prop_oneof![12 => Just(right), 1 => wrong]
}

/// A name, a type, a shape and the byte that fills it.
fn tensor(
    name: &'static str,
    dtype: Dtype,
    shape: [usize; 2],
) -> impl Strategy<Value = (&'static str, Dtype, Vec<usize>, u8)> {
    let dtypes = select(&[Dtype::F32, Dtype::BF16, Dtype::I8, Dtype::I32][..]);
    let shapes = prop::collection::vec(select(&[0, 1, 16, 32][..]), 0..4);
    let bytes = select(&[0, 0x7f, 0xff][..]);
    (
        Just(name),
        mostly(dtype, dtypes),
        mostly(shape.to_vec(), shapes),
        mostly(0x3c, bytes),
    )
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 2000, ..ProptestConfig::default() })]
    #[test]
    fn any_file_is_refused_or_gives_probabilities(
        tensors in [
            tensor("mean", Dtype::F32, [32, 1]),
            tensor("mean.scales", Dtype::F32, [1, 1]),
            tensor("scale", Dtype::F32, [32, 1]),
            tensor("hidden.weight", Dtype::I8, [16, 32]),
            tensor("hidden.weight.scales", Dtype::F32, [16, 1]),
            tensor("hidden.bias", Dtype::F32, [16, 1]),
            tensor("output.weight", Dtype::F32, [16, 1]),
            tensor("output.bias", Dtype::F32, [1, 1]),
        ],
        [inputs, hidden] in [32, 16].map(|size| mostly(size, select(&[0, 1, 16, 32, usize::MAX - 31][..]))),
        tau in mostly(0.3, -2.0..2.0),
    ) {
        let data = tensors.each_ref().map(|(_, dtype, shape, byte)| vec![*byte; shape.iter().product::<usize>() * dtype.bitsize() / 8]);
        let views = tensors.iter().zip(&data).map(|((name, dtype, shape, _), data)| (name, TensorView::new(*dtype, shape.clone(), data).unwrap()));
        let card = json!({"format": 1, "model": "m", "model_sha256": "00", "taps": [2], "tau": tau, "inputs": inputs, "hidden": hidden});
        let file = safetensors::serialize(views, Some([("verifier".to_owned(), card.to_string())].into())).unwrap();
        if let Ok(verifier) = Verifier::open(&file) {
            let un = verifier.un(&vec![1.0; inputs]).unwrap();
            prop_assert!((0.0..=1.0).contains(&un) && (0.0..=1.0).contains(&tau), "{un}");
        }
    }
}
