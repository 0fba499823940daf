use models::Verifier;
use models::verifier::{Card, Parameters};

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
