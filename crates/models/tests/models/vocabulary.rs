use models::Vocabulary;

use crate::read;

#[test]
fn any_text_comes_back_byte_for_byte_and_special_names_stay_text() {
    let vocabulary =
        Vocabulary::new(&read("tests/fixtures/tiny-model/tokenizer.json"), 384).unwrap();
    let text = "A café\u{ad} 🐕\n<image> <end_of_utterance>";
    let tokens = vocabulary.encode(text).unwrap();
    let bytes: Vec<u8> = tokens
        .iter()
        .flat_map(|&token| vocabulary.bytes(token))
        .copied()
        .collect();
    assert_eq!(bytes, text.as_bytes());
    assert!(!tokens.contains(&vocabulary.end_token()));
    assert!(vocabulary.bytes(vocabulary.end_token()).is_empty());
}

#[test]
fn no_special_name_of_the_real_model_becomes_its_token() {
    let models = std::env::var("DOUBLETAKE_TEST_MODELS").expect("`cargo xtask test` sets this");
    let json = std::fs::read(format!("{models}/SmolVLM-256M-Instruct/tokenizer.json")).unwrap();
    let vocabulary = Vocabulary::new(&json, 49_280).unwrap();
    let file: serde_json::Value = serde_json::from_slice(&json).unwrap();
    let specials = file["added_tokens"].as_array().unwrap();
    assert!(
        specials
            .iter()
            .any(|special| special["content"] == "<image>")
    );
    for special in specials {
        let tokens = vocabulary
            .encode(special["content"].as_str().unwrap())
            .unwrap();
        assert!(
            tokens.iter().all(|&token| special["id"] != token),
            "{special}"
        );
    }
}
