//! Reads the units of one sentence from left to right, and adds what they state to the scene.
//!
//! A verb or a preposition opens a [`Link`], and the nouns after it complete that link.

mod nouns;
mod prepositions;
mod verbs;

use super::predicate::Predicate;
use super::scene::{Scene, Thing};
use super::unit::{Noun, Role, Unit};
use crate::lexicon::Kind;
use crate::syntax::Tag;
use crate::{Modifier, Span};

/// The most things that share one role, which bounds the relations that a list can make.
const LONGEST_LIST: usize = 8;

pub(super) fn read(units: &[Unit], scene: &mut Scene) {
    let mut reader = Reader {
        units,
        index: 0,
        scene,
        clause: Clause::default(),
    };
    while let Some(unit) = units.get(reader.index) {
        reader.read(unit);
        reader.index += 1;
    }
    reader.end_clause();
}

/// A relation that has its subjects, and takes each noun of the list that follows as an object.
#[derive(Clone)]
struct Link {
    subjects: Vec<Thing>,
    /// `None` after "is", which makes its object another name for the subject.
    predicate: Option<Predicate>,
    span: Span,
    /// How many nouns have followed, and whether the first had no determiner.
    objects: usize,
    first_is_bare: bool,
}

impl Link {
    fn new(subjects: Vec<Thing>, predicate: Option<Predicate>, span: Span) -> Self {
        Self {
            subjects,
            predicate,
            span,
            objects: 0,
            first_is_bare: false,
        }
    }

    fn text(&self) -> &str {
        self.predicate
            .as_ref()
            .map_or("", |predicate| &predicate.text)
    }

    fn complete(&self, objects: &[Thing], scene: &mut Scene) {
        if let Some(predicate) = &self.predicate {
            predicate.apply(&self.subjects, objects, &self.span, scene);
        }
    }
}

/// The verb that a following preposition may belong to.
struct Verb<'a> {
    subjects: Vec<Thing>,
    lemma: &'a str,
    passive: bool,
    span: Span,
}

#[derive(Default)]
struct Clause<'a> {
    subjects: Vec<Thing>,
    has_subject: bool,
    has_verb: bool,
    /// Whom the next verb is about, after "that" or "who".
    relative: Option<Vec<Thing>>,
    /// The latest noun, or list of nouns.
    latest: Vec<Thing>,
    link: Option<Link>,
    /// The link whose list was interrupted: "has a sofa [with cushions], a table and a lamp".
    outer: Option<Link>,
    verb: Option<Verb<'a>>,
    /// From "On the table, there is": a link that waits for its subject, with its objects.
    fronted: Option<(Link, Vec<Thing>)>,
    /// Whether that link has all its objects, as it has after "On the wall" in "On the wall above the bed".
    fronted_is_full: bool,
    /// From "On the left, there is".
    side: Option<Modifier>,
    /// Whether the clause describes the noun before it: "the plate [that the pizza is on]".
    is_about_topic: bool,
    /// Whether the text has turned from describing to guessing: "suggesting a rainy day".
    guessing: bool,
}

struct Reader<'a, 's> {
    units: &'a [Unit<'a>],
    index: usize,
    scene: &'s mut Scene,
    clause: Clause<'a>,
}

impl<'a> Reader<'a, '_> {
    fn read(&mut self, unit: &'a Unit<'a>) {
        match &unit.role {
            Role::Word(Tag::Clause, "that" | "whether" | "if" | "where" | "when")
                if self.clause.guessing => {}
            Role::Word(Tag::Stop | Tag::Clause, _) => self.end_clause(),
            _ if self.clause.guessing => {}
            Role::Noun(_) | Role::Word(Tag::Pronoun, _) => self.thing(unit),
            // "Typical of a hotel" is a remark.
            Role::Adjectives([only])
                if only.kind == Kind::Other
                    && matches!(self.role(1), Some(Role::Preposition(word)) if matches!(word.as_str(), "of" | "for" | "to")) =>
                {}
            Role::Adjectives(modifiers) if !unit.negated => self.adjectives(modifiers),
            Role::Verb { word, lemma, form } => self.verb(word, lemma, *form, unit),
            Role::Preposition(word) => self.preposition(word, &unit.span),
            Role::Place(name) => self.place(name, &unit.span),
            // A label is over: "Statue: A bronze horse stands here."
            Role::Word(Tag::Colon, _) if self.tag(1) != Some(Tag::Adjective) => self.end_clause(),
            Role::Word(Tag::Be | Tag::Colon, _) => self.copula(&unit.span),
            Role::Word(Tag::Relative, _) => self.clause.relative = Some(self.modified()),
            Role::Word(Tag::There, _) if self.clause.has_subject && self.is_tensed(1) => {
                self.end_clause()
            }
            Role::Word(Tag::Quote, words) if !unit.negated && !words.is_empty() => {
                let text = format!("\"{words}\"");
                self.adjectives(&[Modifier {
                    text,
                    kind: Kind::Other,
                    span: unit.span.clone(),
                }]);
            }
            Role::Adjectives(_) | Role::Word(..) => {}
        }
    }

    fn end_clause(&mut self) {
        let clause = std::mem::take(&mut self.clause);
        if !clause.subjects.is_empty() {
            self.scene.topic = clause.subjects;
        }
    }

    fn adjectives(&mut self, modifiers: &[Modifier]) {
        let mut described = if self.tag(-1) == Some(Tag::Noun) {
            self.last()
        } else {
            self.doers()
        };
        if let (Some(link), [colour, ..]) = (&self.clause.link, modifiers)
            && matches!(link.text(), "wear" | "in")
            && link.objects == 0
            && colour.kind == Kind::Colour
            && described.iter().any(|thing| thing.person)
        {
            // "A woman in red" is not red.
            let clothes = vec![self.scene.implied("clothes", &colour.span)];
            self.scene.relate(&described, "wear", &clothes, &link.span);
            described = clothes;
        }
        for modifier in modifiers {
            self.scene.describe(&described, modifier);
        }
    }

    /// The subjects of the latest link, or else of the clause.
    fn doers(&self) -> Vec<Thing> {
        self.clause
            .link
            .as_ref()
            .map_or(&self.clause.subjects, |link| &link.subjects)
            .clone()
    }

    /// The noun just read. In a list of subjects, all of them: "a cat and a dog on a bed".
    fn last(&self) -> Vec<Thing> {
        let latest = &self.clause.latest;
        let is_pair = self
            .clause
            .link
            .as_ref()
            .is_none_or(|link| link.subjects.is_empty())
            && latest.len() == 2
            && self.tag(-2) == Some(Tag::And);
        if is_pair {
            latest.clone()
        } else {
            latest.last().copied().into_iter().collect()
        }
    }

    fn role(&self, offset: isize) -> Option<&'a Role<'a>> {
        Some(&self.units.get(self.index.checked_add_signed(offset)?)?.role)
    }

    fn noun_at(&self, offset: isize) -> Option<&'a Noun<'a>> {
        match self.role(offset)? {
            Role::Noun(noun) => Some(noun),
            _ => None,
        }
    }

    fn tag(&self, offset: isize) -> Option<Tag> {
        Some(match self.role(offset)? {
            Role::Word(tag, _) => *tag,
            Role::Noun(_) => Tag::Noun,
            Role::Adjectives(_) => Tag::Adjective,
            Role::Verb { .. } => Tag::Verb,
            Role::Preposition(_) => Tag::Preposition,
            Role::Place(_) => Tag::Adverb,
        })
    }

    fn is_thing(&self, offset: isize) -> bool {
        matches!(self.tag(offset), Some(Tag::Noun | Tag::Pronoun))
    }

    fn is_tensed(&self, offset: isize) -> bool {
        match self.role(offset) {
            Some(Role::Verb { form, .. }) => form.is_tensed(),
            Some(Role::Word(Tag::Be, word)) => *word != "being",
            _ => self.tag(offset) == Some(Tag::Modal),
        }
    }

    /// Whether this verb or preposition ends a clause whose object came first, and is now the topic.
    fn is_stranded(&self) -> bool {
        self.clause.is_about_topic && self.tag(1).is_none_or(|tag| tag == Tag::Stop)
    }

    fn follows_conjunction(&self) -> bool {
        matches!(self.tag(-1), Some(Tag::And | Tag::Or | Tag::Comma))
    }
}

fn extend(list: &mut Vec<Thing>, things: &[Thing]) {
    list.extend(things.iter().take(LONGEST_LIST.saturating_sub(list.len())));
}

fn any_animate(things: &[Thing]) -> bool {
    things.iter().any(|thing| thing.animate)
}
