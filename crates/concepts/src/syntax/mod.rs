//! One sentence to chunks, in three passes from left to right: tokens, tags, chunks.

mod chunk;
mod closed;
mod noun_phrase;
mod stream;
mod tag;
mod token;

pub(crate) use chunk::{Chunk, Shape};
pub(crate) use closed::{Tag, starts_preposition};
pub(crate) use noun_phrase::{Determiner, NounPhrase};
pub(crate) use stream::Stream;

use crate::Span;

/// The chunks of `text[sentence]`. If the sentence reaches the end of the text, it may still grow.
pub(crate) fn parse(text: &str, sentence: Span) -> Stream<Chunk> {
    let words = token::join_prepositions(&token::split(text, sentence));
    chunk::chunks(&tag::tag(&words))
}
