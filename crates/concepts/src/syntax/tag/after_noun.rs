//! The hardest place to tag: after a noun, a word may be its verb or the rest of its name.

use super::Word;
use crate::lexicon::{self, Form, Part};
use crate::syntax::closed::Tag;
use crate::syntax::token::Token;

impl Word<'_> {
    pub(super) fn after_noun(&self) -> Tag {
        let readings = self.token.readings;
        let previous = self.before.last().filter(|last| last.tag == Tag::Noun);
        let Some(previous) = previous else {
            // An adverb stands between.
            return if readings.verb > 0 {
                Tag::Verb
            } else {
                self.in_noun_phrase()
            };
        };
        if self.token.text == "back"
            && self.word_ahead(1) != "of"
            && self.tag_ahead(1) == Tag::Preposition
        {
            return Tag::Adverb;
        }
        let is_verb = match readings.form {
            _ if readings.verb == 0 => false,
            Form::Ing if readings.verb == 9 && is_agent(previous) => true,
            Form::S if self.state.singular => self.token.text != "sports",
            _ if self.ends_compound() => readings.form != Form::Base && self.object_follows(),
            Form::Ing if readings.verb == 9 => previous.readings.plural || !self.starts_compound(),
            Form::Ed if readings.verb == 9 => true,
            Form::Ing | Form::Ed => self.object_follows() || previous.readings.plural,
            Form::S => self.s_form_is_verb(previous),
            Form::Base => self.base_form_is_verb(previous),
        };
        if is_verb {
            Tag::Verb
        } else if readings.adverb > readings.noun + readings.adjective {
            Tag::Adverb
        } else if readings.noun == 0
            || (readings.adjective > readings.noun && !self.ends_compound() && !self.is_thing_too())
        {
            Tag::Adjective
        } else {
            Tag::Noun
        }
    }

    /// "The town square", "the ceiling light".
    fn is_thing_too(&self) -> bool {
        self.token.readings.noun >= 2
            && lexicon::is_visible(&self.token.text)
            && !self.nominal_at(1)
    }

    /// "The building features tall windows", against "architectural features".
    fn s_form_is_verb(&self, previous: &Token) -> bool {
        let readings = self.token.readings;
        if readings.noun == 0 || self.object_follows() {
            return true;
        }
        if matches!(self.tag_ahead(1), Tag::Be | Tag::Modal | Tag::Genitive)
            || self.word_ahead(1) == "of"
        {
            return false;
        }
        if self.state.has_verb {
            return readings.verb >= 8;
        }
        let verb_follows = self
            .ahead(1)
            .is_some_and(|next| next.readings.verb >= 7 && next.readings.form != Form::Ed);
        let takes_bare_object = self.tag_ahead(1) == Tag::Open && !verb_follows;
        let ends_here = matches!(
            self.tag_ahead(1),
            Tag::Stop | Tag::Colon | Tag::Comma | Tag::And
        );
        takes_bare_object
            || readings.verb
                >= if ends_here {
                    8
                } else if is_agent(previous) {
                    2
                } else {
                    5
                }
    }

    /// "Trees line the road", against "the tree line".
    fn base_form_is_verb(&self, previous: &Token) -> bool {
        let readings = self.token.readings;
        if readings.noun + readings.adjective == 0 {
            return true;
        }
        if previous.readings.plural {
            let is_modifier = matches!(previous.text.as_str(), "sports" | "arts");
            return !is_modifier
                && (self.object_follows()
                    || readings.verb >= 3
                    || (!self.state.has_verb
                        && readings.adjective < 3
                        && self.tag_ahead(1) == Tag::Preposition));
        }
        let could_be = !self.state.has_verb && (self.state.plural_subject || is_agent(previous));
        let takes_place = || self.tag_ahead(1) == Tag::Preposition && self.word_ahead(1) != "of";
        (could_be && (readings.verb == 9 || self.object_follows()))
            || (readings.verb >= if could_be { 6 } else { 8 }
                && (takes_place() || self.object_follows()))
    }
}

/// A person or an animal, which is far more often a subject than the first half of a name.
fn is_agent(noun: &Token) -> bool {
    let lemma = lexicon::lemma(&noun.text, Part::Noun);
    lexicon::is_any(&lemma, &["person", "animal"])
}
