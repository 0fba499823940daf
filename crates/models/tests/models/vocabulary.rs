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
