//! A sentence to words and punctuation. Markdown's marks are passed over.

use super::closed::{SET_PHRASES, Tag, function_word};
use super::stream::Stream;
use crate::Span;
use crate::lexicon::{self, Readings};

/// Longer runs of letters are no words, and are not looked up.
const LONGEST_WORD: usize = 48;

#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub span: Span,
    /// In lower case.
    pub text: String,
    pub tag: Tag,
    pub readings: Readings,
}

impl Token {
    fn new(span: Span, text: &str, tag: Tag) -> Self {
        Self {
            span,
            text: text.to_owned(),
            tag,
            readings: Readings::default(),
        }
    }

    fn word(span: Span, word: &str) -> Self {
        let text = word.to_lowercase();
        let tag = match function_word(&text) {
            Some(tag) => tag,
            None if lexicon::number(&text).is_some() => Tag::Number,
            None if text.len() > LONGEST_WORD => Tag::Stop,
            None => Tag::Open,
        };
        let readings = if tag == Tag::Open {
            Readings::of(&text)
        } else {
            Readings::default()
        };
        Self {
            span,
            text,
            tag,
            readings,
        }
    }
}

pub(super) fn split(text: &str, sentence: Span) -> Stream<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut settled = 0;
    let mut at = sentence.start;
    while let Some(first) = text[at..sentence.end].chars().next() {
        let rest = &text[at..sentence.end];
        let touches_word = tokens.last().is_some_and(|token| {
            token.span.end == at && matches!(token.tag, Tag::Open | Tag::Number)
        });
        let (length, may_grow) = if first.is_alphanumeric() {
            let length = word_length(rest);
            let is_list_number = tokens.is_empty()
                && first.is_ascii_digit()
                && rest[length..].starts_with(['.', ')']);
            if !is_list_number {
                push_word(&mut tokens, at, &rest[..length]);
            }
            let mut after = rest[length..].chars();
            (
                length,
                after
                    .next()
                    .is_none_or(|next| joins(&rest[..length], next) && after.next().is_none()),
            )
        } else if matches!(first, '"' | '“') && !touches_word {
            let inside = &rest[first.len_utf8()..];
            let close = inside.char_indices().find(|(_, c)| matches!(c, '"' | '”'));
            let (words, mark) =
                close.map_or((inside, 0), |(end, c)| (&inside[..end], c.len_utf8()));
            let length = first.len_utf8() + words.len() + mark;
            let quoted = words.trim_matches(|c: char| c.is_whitespace() || ",.".contains(c));
            tokens.push(Token::new(
                at..at + length,
                &quoted.to_lowercase(),
                Tag::Quote,
            ));
            (length, close.is_none())
        } else {
            let span = at..at + first.len_utf8();
            // "The dog 's", as tokenised data sets write it.
            let is_split_genitive = rest.starts_with("'s ");
            let after_plural = touches_word && text[..at].ends_with('s');
            let tag = match first {
                _ if is_split_genitive => Some(Tag::Genitive),
                ',' => Some(Tag::Comma),
                '&' => Some(Tag::And),
                '/' => Some(Tag::Or),
                ':' => Some(Tag::Colon),
                '\'' | '’' if after_plural => Some(Tag::Genitive),
                '.' | ';' | '!' | '?' | '(' | ')' | '[' | ']' | '|' | '—' | '–' | '-' => {
                    Some(Tag::Stop)
                }
                _ => None,
            };
            // A bullet is no punctuation.
            tokens.extend(
                tag.filter(|_| !tokens.is_empty())
                    .map(|tag| Token::new(span, "", tag)),
            );

            (
                first.len_utf8() + usize::from(is_split_genitive),
                matches!(rest, "'" | "'s"),
            )
        };
        at += length;
        if may_grow && sentence.end == text.len() {
            // Whatever is left is the hyphen or apostrophe that could make the word longer.
            break;
        }
        settled = tokens.len();
    }
    Stream::new(
        tokens,
        if sentence.end == text.len() {
            settled
        } else {
            usize::MAX
        },
    )
}

/// Whether `mark` continues `word` when a letter or digit follows it: "t-shirt", "dog's", "3.5".
fn joins(word: &str, mark: char) -> bool {
    matches!(mark, '-' | '\'' | '’')
        || (matches!(mark, '.' | ':') && word.ends_with(|c: char| c.is_ascii_digit()))
}

fn word_length(text: &str) -> usize {
    let mut characters = text.char_indices().peekable();
    while let Some((at, character)) = characters.next() {
        let continues = characters
            .peek()
            .is_some_and(|(_, next)| next.is_alphanumeric());
        if !(character.is_alphanumeric() || (continues && joins(&text[..at], character))) {
            return at;
        }
    }
    text.len()
}

/// Pushes a word, as two tokens if it ends in "'s", "n't" or "'re".
fn push_word(tokens: &mut Vec<Token>, at: usize, word: &str) {
    let end = at + word.len();
    if matches!(word, "mans" | "womans" | "mens" | "womens" | "childs") {
        tokens.push(Token::word(at..end - 1, &word[..word.len() - 1]));
        return tokens.push(Token::new(end - 1..end, "", Tag::Genitive));
    }
    let Some((stem, ending)) = word.rsplit_once(['\'', '’']) else {
        return tokens.push(Token::word(at..end, word));
    };
    let (stem, tag) = match (ending, stem.strip_suffix('n')) {
        ("t", Some("ca" | "wo")) => return tokens.push(Token::new(at..end, "cannot", Tag::Not)),
        ("t", Some(verb)) if !verb.is_empty() => (verb, Tag::Not),
        ("s" | "S", _) if function_word(&stem.to_lowercase()).is_none() => (stem, Tag::Genitive),
        ("s" | "S" | "re" | "m", _) => (stem, Tag::Be),
        _ => return tokens.push(Token::word(at..end, word)),
    };
    tokens.push(Token::word(at..at + stem.len(), stem));
    tokens.push(Token::new(at + stem.len()..end, "", tag));
}

/// Makes one token of "next to", "as well as" and the like.
pub(super) fn join_prepositions(tokens: &Stream<Token>) -> Stream<Token> {
    tokens.map(|index, token, output| {
        let follows = |words: &[&str]| {
            (index..)
                .zip(words)
                .all(|(at, word)| tokens.get(at).is_some_and(|token| token.text == *word))
        };
        let Some((words, text, tag)) = SET_PHRASES.iter().find(|(words, ..)| follows(words)) else {
            output.push(token.clone());
            return index + 1;
        };
        let end = index + words.len();
        output.push(Token::new(
            token.span.start..tokens.items[end - 1].span.end,
            text,
            *tag,
        ));
        end
    })
}
