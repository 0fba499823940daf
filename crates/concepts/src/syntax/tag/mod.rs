//! Gives each word its part of speech, from the tags before it and the words after it.
//!
//! A rule looks ahead only when it must, because each word of lookahead delays a phrase's closing.

mod after_noun;
mod ahead;

use super::closed::Tag;
use super::stream::Stream;
use super::token::Token;
use crate::lexicon::{self, Class, Form, Kind, Part};

pub(super) fn tag(tokens: &Stream<Token>) -> Stream<Token> {
    let mut state = State::default();
    tokens.map(|index, token, output: &mut Vec<Token>| {
        let word = Word {
            tokens,
            index,
            token,
            before: output,
            state: &state,
        };
        let tag = word.tag();
        state.advance(token, tag);
        output.push(Token {
            tag,
            ..token.clone()
        });
        index + 1
    })
}

/// What the sentence has shown so far.
#[derive(Default)]
struct State {
    /// The last tag that is not an adverb or "not".
    last: Option<Tag>,
    /// The tag before the last run of commas and conjunctions.
    before_conjunction: Option<Tag>,
    /// Whether the clause has its tensed verb.
    has_verb: bool,
    /// Whether the noun phrase began with "a", "one" or "each", and so cannot end in a plural.
    singular: bool,
    /// Whether the adjectives being read follow "is" or "looks".
    predicative: bool,
    /// Whether the clause began with a plural, or with two nouns joined by "and".
    plural_subject: bool,
}

impl State {
    fn advance(&mut self, token: &Token, tag: Tag) {
        let is_conjunction = |tag| matches!(tag, Some(Tag::And | Tag::Or | Tag::Comma));
        match tag {
            Tag::Adverb | Tag::Not => return,
            Tag::Be | Tag::Modal => self.has_verb = true,
            Tag::Verb => self.has_verb |= token.readings.form.is_tensed(),
            Tag::Clause | Tag::Stop | Tag::Colon | Tag::Relative => {
                (self.has_verb, self.plural_subject) = (false, false);
            }
            Tag::Noun => self.plural_subject |= token.readings.plural,
            Tag::Owner if self.last == Some(Tag::And) => self.has_verb = false,
            Tag::And if self.last == Some(Tag::Comma) => self.has_verb = false,
            Tag::And => self.plural_subject |= self.last == Some(Tag::Noun),
            _ => {}
        }
        if is_conjunction(Some(tag)) && !is_conjunction(self.last) {
            self.before_conjunction = self.last;
        }
        let continues = tag == Tag::Adjective
            || (is_conjunction(Some(tag)) && self.before_conjunction == Some(Tag::Adjective));
        if !continues {
            let links = tag == Tag::Verb
                && Class::Linking.has(&lexicon::lemma(&token.text, Part::Predicate));
            self.predicative = links || matches!(tag, Tag::Be | Tag::Colon);
        }
        if !continues && tag != Tag::Noun {
            self.singular = matches!(
                token.text.as_str(),
                "a" | "an" | "one" | "each" | "another" | "this"
            );
        }
        self.last = Some(tag);
    }
}

/// One word in its context.
struct Word<'a> {
    tokens: &'a Stream<Token>,
    index: usize,
    token: &'a Token,
    before: &'a [Token],
    state: &'a State,
}

impl Word<'_> {
    fn tag(&self) -> Tag {
        let last = self.state.last;
        match (self.token.tag, self.token.text.as_str()) {
            (Tag::Open, "can") if self.can_is_modal() => Tag::Modal,
            (Tag::Open, word) if is_have(word) => Tag::Verb,
            (Tag::Open, _) => self.open_word(),
            (_, "both" | "all" | "either") if last == Some(Tag::Be) => Tag::Adverb,
            (Tag::Genitive, _) if last == Some(Tag::Pronoun) => Tag::Be,
            (_, "to") if self.starts_infinitive() => Tag::To,
            (_, "her") if self.tag_ahead(1) != Tag::Open => Tag::Pronoun,
            (_, "that") if !matches!(last, Some(Tag::Noun | Tag::Comma)) => match last {
                Some(Tag::Verb | Tag::Adjective) => Tag::Clause,
                _ if self.tag_ahead(1) == Tag::Open => Tag::Determiner,
                _ => Tag::Pronoun,
            },
            (_, "as") if matches!(self.word_ahead(1), "he" | "she" | "it" | "they" | "if") => {
                Tag::Clause
            }
            (_, "inside" | "outside" | "near" | "past") if last == Some(Tag::Determiner) => {
                if self.nominal_at(1) {
                    Tag::Adjective
                } else {
                    Tag::Noun
                }
            }
            (tag, _) => tag,
        }
    }

    fn can_is_modal(&self) -> bool {
        let verb_follows = || {
            self.ahead(1)
                .is_some_and(|next| next.readings.verb >= 5 && next.readings.form == Form::Base)
        };
        self.word_ahead(1) == "be"
            || matches!(self.tag_ahead(1), Tag::Adverb | Tag::Not)
            || verb_follows()
    }

    fn starts_infinitive(&self) -> bool {
        self.ahead(1).is_some_and(|next| {
            let readings = next.readings;
            let takes_object = || {
                matches!(
                    self.tag_ahead(2),
                    Tag::Determiner | Tag::Owner | Tag::Pronoun
                )
            };
            next.tag == Tag::Be
                || (readings.form == Form::Base && readings.verb > 0)
                    && (readings.verb > readings.noun + readings.adjective || takes_object())
        })
    }

    fn open_word(&self) -> Tag {
        let readings = self.token.readings;
        if readings.noun + readings.verb + readings.adjective == 0 {
            return Tag::Adverb;
        }
        if self.opens_remark() {
            return Tag::Verb;
        }
        if self.is_half_of_adjective() || self.is_plain_colour() {
            return Tag::Adjective;
        }
        match self.state.last {
            Some(Tag::Noun) => self.after_noun(),
            Some(Tag::Modal | Tag::To) if readings.verb > 0 => Tag::Verb,
            Some(Tag::Pronoun | Tag::Relative | Tag::There)
                if readings.verb > 0 && !self.follows_object_pronoun() =>
            {
                Tag::Verb
            }
            Some(Tag::Number | Tag::Determiner) if self.follows_lone_determiner() => Tag::Verb,
            Some(Tag::Be) => self.after_be(),
            Some(Tag::Adjective)
                if self.state.predicative && self.is_participle() && !self.nominal_at(1) =>
            {
                Tag::Verb
            }
            Some(Tag::Determiner | Tag::Owner | Tag::Genitive | Tag::Number | Tag::Adjective) => {
                self.in_noun_phrase()
            }
            Some(Tag::And | Tag::Or | Tag::Comma) => self.after_conjunction(),
            _ => self.at_phrase_start(),
        }
    }

    /// ", creating a warm mood", "and features tall windows".
    fn opens_remark(&self) -> bool {
        let is_inflected = match (self.state.last, self.token.readings.form) {
            (Some(Tag::Comma | Tag::And), Form::Ing) => true,
            (Some(Tag::And), Form::S) => self.state.has_verb && self.tag_ahead(1) == Tag::Open,
            _ => false,
        };
        let lemma = || lexicon::lemma(&self.token.text, Part::Predicate);
        is_inflected && (Class::Reading.has(&lemma()) || Class::Showing.has(&lemma()))
    }

    /// A colour that is not also a thing, as "orange" and "cream" are.
    fn is_plain_colour(&self) -> bool {
        let word = self.token.text.as_str();
        lexicon::kind(word) == Kind::Colour && Class::Unseen.has(word)
    }

    fn follows_object_pronoun(&self) -> bool {
        self.token.readings.form == Form::Base
            && self.state.has_verb
            && self.token.readings.verb < 5
    }

    /// "This shows a", "one holding a".
    fn follows_lone_determiner(&self) -> bool {
        let alone = self.before.last().is_some_and(|last| {
            matches!(
                last.text.as_str(),
                "this" | "one" | "each" | "some" | "another" | "both" | "all"
            )
        });
        let readings = self.token.readings;
        let inflected = readings.form != Form::Base && readings.verb > 0;
        alone && inflected && (self.object_follows() || (readings.verb >= 8 && !self.nominal_at(1)))
    }

    fn is_participle(&self) -> bool {
        matches!(self.token.readings.form, Form::Ing | Form::Ed) && self.token.readings.verb == 9
    }

    /// Either word of "snow covered" in "a snow covered hill", or of "dome shaped".
    fn is_half_of_adjective(&self) -> bool {
        let suffix_at = |distance: usize| {
            let word = self.word_ahead(distance);
            let is_verb_too = matches!(
                word,
                "covered" | "lined" | "filled" | "framed" | "looking" | "capped"
            );
            Class::Suffix.has(word)
                && if is_verb_too {
                    self.nominal_at(distance + 1)
                } else {
                    self.word_ahead(distance + 1) != "like"
                }
        };
        let after_adjective = self
            .before
            .last()
            .is_some_and(|last| last.tag == Tag::Adjective);
        (after_adjective && suffix_at(0))
            || (self.token.readings.form == Form::Base
                && !self.token.readings.plural
                && suffix_at(1))
    }

    /// Whether the word before and this one are a known name, such as "train tracks".
    fn ends_compound(&self) -> bool {
        self.before
            .last()
            .is_some_and(|last| is_compound(&last.text, &self.token.text))
    }

    fn starts_compound(&self) -> bool {
        is_compound(&self.token.text, self.word_ahead(1))
    }

    fn after_be(&self) -> Tag {
        let readings = self.token.readings;
        match readings.form {
            Form::Ing if readings.verb == 9 && Class::Opinion.has(&self.token.text) => {
                Tag::Adjective
            }
            Form::Ing if readings.verb == 9 || self.object_follows() => Tag::Verb,
            Form::Ed if readings.verb == 9 && !self.adjective_is_joined() => Tag::Verb,
            Form::Base if matches!(self.token.text.as_str(), "set" | "cut" | "spread" | "cast") => {
                Tag::Verb
            }
            _ if readings.adverb > readings.adjective + readings.noun => Tag::Adverb,
            _ if readings.adjective > 0 && !readings.plural && !self.starts_compound() => {
                Tag::Adjective
            }
            _ if lexicon::kind(&self.token.text) == Kind::Material => Tag::Adjective,
            _ => self.in_noun_phrase(),
        }
    }

    fn after_conjunction(&self) -> Tag {
        let readings = self.token.readings;
        if self.state.before_conjunction == Some(Tag::Adjective) {
            return match readings.form {
                Form::S if self.state.predicative && readings.verb > 0 && self.object_follows() => {
                    Tag::Verb
                }
                Form::S if self.state.predicative && readings.verb >= 4 => Tag::Verb,
                _ if self.state.predicative => self.after_be(),
                _ => self.in_noun_phrase(),
            };
        }
        let is_verb = match readings.form {
            _ if readings.verb == 0 => false,
            Form::Ing if Class::Attributive.has(&self.token.text) => !self.nominal_at(1),
            Form::Ing if readings.verb == 9 => !self.starts_compound(),
            Form::S | Form::Base => {
                readings.noun + readings.adjective == 0
                    || self.object_follows()
                    || (readings.verb >= 7 && self.word_ahead(1) != "of")
            }
            _ => return self.at_phrase_start(),
        };
        if is_verb {
            Tag::Verb
        } else {
            self.in_noun_phrase()
        }
    }

    /// After a verb, a preposition or nothing: a bare noun phrase, or a participle.
    fn at_phrase_start(&self) -> Tag {
        let readings = self.token.readings;
        let after_preposition = self.state.last == Some(Tag::Preposition);
        if self.is_participle() && !self.starts_compound() {
            let opens_clause = self.state.last == Some(Tag::Clause) && readings.form == Form::Ing;
            if opens_clause
                || self.object_follows()
                || !(self.nominal_at(1) || self.adjective_is_joined())
            {
                return Tag::Verb;
            }
        }
        if readings.adverb > readings.adjective + readings.noun
            && !after_preposition
            && !self.starts_compound()
        {
            return Tag::Adverb;
        }
        if readings.verb >= 5 && !after_preposition && self.object_follows() {
            return Tag::Verb;
        }
        self.in_noun_phrase()
    }

    fn in_noun_phrase(&self) -> Tag {
        let readings = self.token.readings;
        let text = &self.token.text;
        if readings.noun > 0 && self.ends_compound() {
            return Tag::Noun;
        }
        if self.is_participle() {
            let is_noun =
                readings.form == Form::Ing && !self.nominal_at(1) && !self.adjective_is_joined();
            return if is_noun { Tag::Noun } else { Tag::Adjective };
        }
        if readings.adjective == 0 || readings.plural {
            let joined_material =
                lexicon::kind(text) == Kind::Material && self.adjective_is_joined();
            return if joined_material {
                Tag::Adjective
            } else {
                Tag::Noun
            };
        }
        let acts = || {
            self.ahead(1)
                .is_some_and(|next| next.readings.form == Form::Ing && next.readings.verb == 9)
        };
        if matches!(text.as_str(), "adult" | "male" | "female" | "individual") && acts() {
            return Tag::Noun;
        }
        if readings.noun == 0 || self.nominal_at(1) || self.adjective_is_joined() {
            return Tag::Adjective;
        }
        let is_colour =
            lexicon::kind(text) == Kind::Colour && !matches!(text.as_str(), "light" | "cream");
        let is_fruit = self.state.singular && lexicon::is_visible(text);
        if self.state.predicative
            || (is_colour && !is_fruit)
            || (readings.adjective >= 8 && !is_fruit && !Class::Position.has(text))
        {
            Tag::Adjective
        } else {
            Tag::Noun
        }
    }
}

fn is_have(word: &str) -> bool {
    matches!(word, "has" | "have" | "had" | "having")
}

pub(super) fn is_compound(first: &str, second: &str) -> bool {
    !first.is_empty()
        && !second.is_empty()
        && lexicon::is_name(&lexicon::lemma(&format!("{first} {second}"), Part::Noun))
}
