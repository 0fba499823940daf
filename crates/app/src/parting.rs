//! Where two answers stop saying the same.

use trace::Passage;

/// The position of the word at which `one` first differs from `other`. It is the length of `one`
/// if that only ends sooner, and `None` if they are the same.
pub fn parting(one: &Passage, other: &Passage) -> Option<usize> {
    let pairs = one.tokens.iter().zip(&other.tokens);
    let same = pairs.take_while(|(a, b)| a.text == b.text).count();
    if same == one.tokens.len().max(other.tokens.len()) {
        return None;
    }
    let is_inside_word = |passage: &Passage, position: usize| {
        let token = passage.tokens.get(position);
        token.is_some_and(|token| token.text.starts_with(char::is_alphanumeric))
            && passage.tokens[..position]
                .last()
                .is_some_and(|before| before.text.ends_with(char::is_alphanumeric))
    };
    (0..=same).rfind(|&position| !is_inside_word(one, position) && !is_inside_word(other, position))
}
