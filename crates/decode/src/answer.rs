//! The kept tokens and their text, and the way from one to the other.

use std::ops::Range;

use trace::Speller;

#[derive(Default)]
pub struct Answer {
    pub tokens: Vec<u32>,
    pub text: String,
    /// For each token, where its text ends and the speller's state after it.
    ends: Vec<(usize, Speller)>,
}

impl Answer {
    pub fn len(&self) -> usize {
        self.tokens.len()
    }

    pub fn push(&mut self, token: u32, bytes: &[u8]) {
        let mut speller = self
            .ends
            .last()
            .map(|end| end.1.clone())
            .unwrap_or_default();
        self.text.push_str(&speller.push(bytes));
        self.tokens.push(token);
        self.ends.push((self.text.len(), speller));
    }

    pub fn truncate(&mut self, length: usize) {
        self.text.truncate(self.offset(length));
        self.tokens.truncate(length);
        self.ends.truncate(length);
    }

    /// Where the text of the token at `position` begins.
    pub fn offset(&self, position: usize) -> usize {
        position
            .checked_sub(1)
            .map_or(0, |before| self.ends[before].0)
    }

    /// The first token of the character at byte `at`.
    pub fn position(&self, at: usize) -> usize {
        let completing = self.ends.partition_point(|end| end.0 <= at);
        let offset = self.offset(completing);
        (0..completing)
            .rev()
            .take_while(|&before| self.offset(before) == offset)
            .last()
            .unwrap_or(completing)
    }

    /// The tokens that spell a span of the text.
    pub fn positions(&self, span: &Range<usize>) -> Range<usize> {
        self.position(span.start)..self.ends.partition_point(|end| end.0 < span.end) + 1
    }

    /// Where the sentence of the token at `position` starts, with the white space before it.
    pub fn sentence_start(&self, position: usize) -> usize {
        self.position(concepts::sentence_start(&self.text, self.offset(position)))
    }

    /// The tokens of each sentence.
    pub fn sentences(&self) -> Vec<Range<usize>> {
        let spans = concepts::sentences(&self.text);
        spans.iter().map(|span| self.positions(span)).collect()
    }

    /// How many tokens stay if the text must end with a whole sentence. `None` if it has none.
    pub fn whole_sentences(&self) -> Option<usize> {
        let sentences = concepts::sentences(&self.text);
        let last = sentences.iter().rfind(|span| is_whole(&self.text, span))?;
        Some(self.positions(last).end)
    }

    /// Where the text has begun to repeat itself, if its end does: a sentence said before, or a
    /// long run of tokens.
    pub fn loop_start(&self) -> Option<usize> {
        const LONG_RUN: usize = 16;
        const SHORTEST_SENTENCE: usize = 3;
        let length = self.len();
        let run_start = length.saturating_sub(LONG_RUN);
        let mut earlier_runs = self.tokens[..length.saturating_sub(1)].windows(LONG_RUN);
        if earlier_runs.any(|run| *run == self.tokens[run_start..]) {
            return Some(run_start);
        }
        if !self.text.ends_with(STOPS) {
            return None;
        }
        let sentences = concepts::sentences(&self.text);
        let (last, earlier) = sentences.split_last()?;
        let said = &self.text[last.clone()];
        let repeats = said.split_whitespace().count() >= SHORTEST_SENTENCE
            && earlier.iter().any(|span| self.text[span.clone()] == *said);
        repeats.then(|| self.position(last.start))
    }
}

const STOPS: [char; 6] = ['.', '!', '?', '。', '！', '？'];

/// Whether a text may end with this sentence. It may not with a heading, a lead-in to a list or a
/// list's bare number.
fn is_whole(text: &str, span: &Range<usize>) -> bool {
    let line = text[..span.end]
        .rsplit('\n')
        .next()
        .unwrap_or_default()
        .trim_start();
    let sentence = &text[span.clone()];
    if line.starts_with('#') || !sentence.contains(char::is_alphabetic) {
        return false;
    }
    let rest = text[span.end..].trim_start_matches(' ');
    let is_list_item = line.starts_with(|c: char| c == '-' || c.is_ascii_digit());
    let ends_item =
        is_list_item && rest.starts_with('\n') && sentence.ends_with(char::is_alphanumeric);
    ends_item
        || sentence
            .trim_end_matches(['"', '”', '\'', ')', '*'])
            .ends_with(STOPS)
}
