//! Cuts text into sentences. A line break always ends one, so headings and list items stand alone.

use crate::Span;

const ABBREVIATIONS: [&str; 10] = [
    "mr", "mrs", "ms", "dr", "st", "mt", "vs", "jr", "approx", "ave",
];

/// "Appears" and "seems" are left out: models say them of what is plain to see.
const HEDGES: [&str; 9] = [
    "possibly",
    "perhaps",
    "maybe",
    "likely",
    "probably",
    "presumably",
    "may",
    "might",
    "could",
];

/// The sentences of `text`, without the white space around them. The last may be unfinished.
pub fn sentences(text: &str) -> Vec<Span> {
    pieces(text, 0)
        .map(|piece| {
            let body = &text[piece.clone()];
            piece.end - body.trim_start().len()..piece.start + body.trim_end().len()
        })
        .filter(|span| span.start < span.end)
        .collect()
}

/// The parts of `text` that it is unsure of, each from a word like "possibly" to its sentence's end.
pub fn hedges(text: &str) -> Vec<Span> {
    let hedge = |sentence: Span| {
        let mut at = sentence.start;
        for piece in text[sentence.clone()].split_inclusive(char::is_whitespace) {
            let word = piece.trim_matches(|letter: char| !letter.is_alphabetic());
            // "May" is more often the month.
            if word != "May" && HEDGES.iter().any(|hedge| hedge.eq_ignore_ascii_case(word)) {
                return Some(at..sentence.end);
            }
            at += piece.len();
        }
        None
    };
    pieces(text, 0).filter_map(hedge).collect()
}

/// Where the sentence that holds byte `at` starts. White space belongs to the sentence after it,
/// so the result is also where the sentence before ends.
pub fn sentence_start(text: &str, at: usize) -> usize {
    let at = text.floor_char_boundary(at);
    let line = text[..at].rfind('\n').unwrap_or(0);
    let starts = pieces(text, line).map(|piece| piece.start);
    starts
        .take_while(|&start| start <= at)
        .last()
        .unwrap_or(line)
}

/// Spans that cover `text[from..]`, each a sentence with the white space before it.
pub(crate) fn pieces(text: &str, from: usize) -> impl Iterator<Item = Span> {
    let mut start = from;
    std::iter::from_fn(move || {
        let piece = start..start + first_length(&text[start..]);
        start = piece.end;
        (!piece.is_empty()).then_some(piece)
    })
}

fn first_length(text: &str) -> usize {
    let mut word_start = 0;
    let mut has_words = false;
    for (at, character) in text.char_indices().filter(|(_, c)| c.is_whitespace()) {
        let word = &text[word_start..at];
        if (character == '\n' && at > 0) || ends_sentence(word, has_words) {
            return at;
        }
        has_words |= word.contains(char::is_alphanumeric);
        word_start = at + character.len_utf8();
    }
    text.len()
}

fn ends_sentence(word: &str, follows_words: bool) -> bool {
    let word = word.trim_end_matches(['"', '\'', '”', '’', ')', '*']);
    let Some(stem) = word.strip_suffix('.') else {
        return word.ends_with(['!', '?', '。']);
    };
    let stem = stem.trim_start_matches(['(', '*']);
    let list_number = !follows_words && stem.len() <= 2 && stem.bytes().all(|b| b.is_ascii_digit());
    let initials = stem.contains('.') && stem.split('.').all(|letters| letters.len() == 1);
    let title = stem.starts_with(char::is_uppercase)
        && ABBREVIATIONS
            .iter()
            .any(|short| short.eq_ignore_ascii_case(stem));
    !(list_number || initials || title)
}
