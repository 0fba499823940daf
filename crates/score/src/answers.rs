//! Whether an answer to a question is right, and pass@k.

use concepts::lexicon::number;

/// POPE's rule: only `No`, `no` or `not` before the first full stop means no. Anything else, even
/// silence, means yes.
pub fn says_yes(answer: &str) -> bool {
    let sentence = answer.split('.').next().unwrap_or(answer).replace(',', "");
    !sentence
        .split(' ')
        .any(|word| matches!(word, "No" | "no" | "not"))
}

/// Whether the answer's first sentence holds `right` as whole words, and does not deny it. Case,
/// punctuation, articles and the spelling of small numbers are ignored. A multiple-choice letter
/// has to open the answer.
pub fn is_right(answer: &str, right: &str) -> bool {
    let answer = answer.trim();
    let answer = answer
        .strip_prefix("Answer:")
        .unwrap_or(answer)
        .trim_start();
    if right.len() == 1 && right.starts_with(char::is_alphabetic) {
        let choice = answer
            .split(['.', ')', ':', ',', '\n'])
            .next()
            .unwrap_or(answer);
        return choice
            .trim_start_matches('(')
            .trim()
            .eq_ignore_ascii_case(right);
    }
    let said = words(
        concepts::sentences(answer)
            .first()
            .map_or("", |span| &answer[span.clone()]),
    );
    let right = words(right);
    let denied = |start: usize| start > 0 && matches!(said[start - 1].as_str(), "no" | "not");
    !right.is_empty()
        && said
            .windows(right.len())
            .enumerate()
            .any(|(start, run)| run == right && !denied(start))
}

fn words(text: &str) -> Vec<String> {
    let text = text.to_lowercase().replace('’', "'").replace("n't", " not");
    // Full stops stay inside a word, so that "2.5" does not hold "2".
    let pieces = text.split(|each: char| !each.is_alphanumeric() && each != '.');
    let words = pieces.map(|word| word.trim_matches('.'));
    let digits =
        |word: &str| number(word).map_or_else(|| word.to_owned(), |value| value.to_string());
    words
        .filter(|word| !matches!(*word, "" | "a" | "an" | "the"))
        .map(digits)
        .collect()
}

/// The unbiased estimate of the chance that `k` samples hold a right one (Chen et al. 2021).
pub fn pass_at_k(samples: usize, right: usize, k: usize) -> f64 {
    if samples - right < k {
        return 1.0;
    }
    1.0 - (samples - right + 1..=samples)
        .map(|i| 1.0 - k as f64 / i as f64)
        .product::<f64>()
}
