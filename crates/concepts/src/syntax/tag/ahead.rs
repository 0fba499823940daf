//! Questions about the words ahead, which have no tags yet.

use super::{Word, is_have};
use crate::lexicon::{self, Class, Form, Kind};
use crate::syntax::closed::Tag;
use crate::syntax::token::Token;

impl Word<'_> {
    pub(super) fn ahead(&self, distance: usize) -> Option<&Token> {
        self.tokens.get(self.index + distance)
    }

    pub(super) fn tag_ahead(&self, distance: usize) -> Tag {
        self.ahead(distance).map_or(Tag::Stop, |token| token.tag)
    }

    pub(super) fn word_ahead(&self, distance: usize) -> &str {
        self.ahead(distance).map_or("", |token| &token.text)
    }

    /// Whether a noun phrase plainly starts at the next word.
    pub(super) fn object_follows(&self) -> bool {
        matches!(
            self.tag_ahead(1),
            Tag::Determiner | Tag::Owner | Tag::Number | Tag::Quote
        ) || matches!(self.word_ahead(1), "it" | "them" | "him" | "each other")
    }

    /// Whether the word at this distance could go on with a noun phrase.
    pub(super) fn nominal_at(&self, distance: usize) -> bool {
        let Some(next) = self.ahead(distance).filter(|next| next.tag == Tag::Open) else {
            return false;
        };
        let readings = next.readings;
        let then_open = || self.tag_ahead(distance + 1) == Tag::Open;
        match readings.form {
            _ if is_have(&next.text) => false,
            _ if matches!(
                next.text.as_str(),
                "visible" | "present" | "nearby" | "overhead"
            ) =>
            {
                then_open()
            }
            Form::Ing | Form::Ed if readings.verb == 9 => then_open(),
            _ => {
                readings.noun + readings.adjective > 0
                    && (readings.verb < 8 || readings.form == Form::Base)
            }
        }
    }

    /// Whether the word at this distance is an adjective first of all.
    pub(super) fn adjective_at(&self, distance: usize) -> bool {
        self.ahead(distance).is_some_and(|next| {
            let readings = next.readings;
            readings.adjective > readings.noun
                || (readings.form == Form::Ed && readings.verb == 9)
                || lexicon::kind(&next.text) == Kind::Colour
        })
    }

    /// Whether "and", or a comma, joins this word to another adjective.
    pub(super) fn adjective_is_joined(&self) -> bool {
        let (readings, kind) = (self.token.readings, lexicon::kind(&self.token.text));
        let is_likelier =
            readings.adjective > readings.noun || matches!(kind, Kind::Size | Kind::State);
        let is_place = Class::Position.has(&self.token.text);
        let next = match self.tag_ahead(1) {
            _ if is_place => return false,
            Tag::Comma if self.tag_ahead(2) == Tag::And => 3,
            Tag::Comma | Tag::And | Tag::Or => 2,
            _ => return false,
        };
        let is_alike = kind.is_visible() && kind == lexicon::kind(self.word_ahead(next));
        let could_be = || {
            self.ahead(next)
                .is_some_and(|word| word.readings.adjective > 0)
                && self.tag_ahead(next + 1) == Tag::Open
        };
        is_alike || (is_likelier && (self.adjective_at(next) || could_be()))
    }
}
