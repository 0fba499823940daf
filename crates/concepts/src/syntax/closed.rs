//! Tags, and the function words, which have one tag each.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tag {
    /// A noun, verb, adjective or adverb, before tagging.
    Open,
    Noun,
    Verb,
    Adjective,
    Adverb,
    Number,
    Determiner,
    /// "His", "its", "their".
    Owner,
    /// The "'s" of "the dog's".
    Genitive,
    Pronoun,
    Preposition,
    /// The "to" of an infinitive.
    To,
    Be,
    Modal,
    Not,
    There,
    And,
    Or,
    Comma,
    /// "That", "which", "who".
    Relative,
    /// A word that starts a clause: "while", "because", "but".
    Clause,
    Colon,
    /// Other punctuation that ends a clause.
    Stop,
    /// A whole quotation.
    Quote,
}

pub(super) fn function_word(word: &str) -> Option<Tag> {
    Some(match word {
        "a" | "an" | "the" | "this" | "these" | "those" | "some" | "any" | "each" | "every"
        | "another" | "both" | "all" | "no" | "either" | "neither" | "several" | "many" | "few"
        | "multiple" | "numerous" => Tag::Determiner,
        "his" | "her" | "its" | "their" | "my" | "your" | "our" | "whose" => Tag::Owner,
        "he" | "she" | "it" | "they" | "him" | "them" | "i" | "you" | "we" | "me" | "us"
        | "himself" | "herself" | "themselves" | "others" | "ones" | "what" | "none" => {
            Tag::Pronoun
        }
        "is" | "are" | "was" | "were" | "be" | "been" | "being" | "am" => Tag::Be,
        "could" | "may" | "might" | "will" | "would" | "should" | "must" | "does" | "do"
        | "did" => Tag::Modal,
        "not" | "never" | "cannot" => Tag::Not,
        "there" | "here" => Tag::There,
        "and" | "&" | "plus" => Tag::And,
        "or" | "nor" | "/" => Tag::Or,
        "that" | "which" | "who" | "whom" => Tag::Relative,
        "while" | "whilst" | "because" | "but" | "although" | "though" | "where" | "when"
        | "if" | "whereas" | "since" | "so" | "however" | "whether" | "how" | "why" | "yet"
        | "until" => Tag::Clause,
        "also" | "very" | "quite" | "just" | "too" | "perhaps" | "maybe" | "likely" | "even"
        | "almost" | "then" | "rather" | "somewhat" | "more" | "most" | "only" | "together"
        | "etc" | "well" | "away" | "further" | "itself" => Tag::Adverb,
        _ if is_preposition(word) => Tag::Preposition,
        _ => return None,
    })
}

fn is_preposition(word: &str) -> bool {
    matches!(
        word,
        "aboard"
            | "about"
            | "above"
            | "across"
            | "after"
            | "against"
            | "along"
            | "alongside"
            | "amid"
            | "amidst"
            | "among"
            | "amongst"
            | "around"
            | "as"
            | "at"
            | "atop"
            | "before"
            | "behind"
            | "below"
            | "beneath"
            | "beside"
            | "besides"
            | "between"
            | "beyond"
            | "by"
            | "despite"
            | "down"
            | "during"
            | "except"
            | "for"
            | "from"
            | "in"
            | "including"
            | "inside"
            | "into"
            | "like"
            | "near"
            | "of"
            | "off"
            | "on"
            | "onto"
            | "out"
            | "outside"
            | "over"
            | "past"
            | "than"
            | "through"
            | "throughout"
            | "to"
            | "toward"
            | "towards"
            | "under"
            | "underneath"
            | "up"
            | "upon"
            | "via"
            | "with"
            | "within"
            | "without"
            | "thru"
    )
}

/// Runs of words that act as one, with the word that they stand for.
pub(super) const SET_PHRASES: &[(&[&str], &str, Tag)] = &[
    (&["next", "to"], "next to", Tag::Preposition),
    (&["close", "to"], "close to", Tag::Preposition),
    (&["closer", "to"], "close to", Tag::Preposition),
    (&["closest", "to"], "close to", Tag::Preposition),
    (&["near", "to"], "near", Tag::Preposition),
    (&["adjacent", "to"], "adjacent to", Tag::Preposition),
    (&["parallel", "to"], "parallel to", Tag::Preposition),
    (&["due", "to"], "due to", Tag::Preposition),
    (&["out", "of"], "out of", Tag::Preposition),
    (&["off", "of"], "off", Tag::Preposition),
    (&["inside", "of"], "inside", Tag::Preposition),
    (&["outside", "of"], "outside", Tag::Preposition),
    (&["ahead", "of"], "in front of", Tag::Preposition),
    (&["infront", "of"], "in front of", Tag::Preposition),
    (&["full", "of"], "fill with", Tag::Preposition),
    (&["devoid", "of"], "without", Tag::Preposition),
    (&["free", "of"], "without", Tag::Preposition),
    (&["instead", "of"], "without", Tag::Preposition),
    (&["across", "from"], "across from", Tag::Preposition),
    (&["away", "from"], "away from", Tag::Preposition),
    (&["along", "with"], "and", Tag::And),
    (&["what", "appears", "to", "be"], "also", Tag::Adverb),
    (&["what", "seems", "to", "be"], "also", Tag::Adverb),
    (&["what", "looks", "like"], "also", Tag::Adverb),
    (&["some", "of", "which"], "which", Tag::Relative),
    (&["some", "of", "whom"], "who", Tag::Relative),
    (&["no", "parking"], "no parking", Tag::Adjective),
    (&["depth", "of", "field"], "depth", Tag::Noun),
    (&["eachother"], "each other", Tag::Pronoun),
    (&["such", "as"], "including", Tag::Preposition),
    (&["as", "well", "as"], "and", Tag::And),
    (&["as", "well"], "also", Tag::Adverb),
    (&["not", "only"], "also", Tag::Adverb),
    (&["each", "other"], "each other", Tag::Pronoun),
    (&["one", "another"], "each other", Tag::Pronoun),
    (&["side", "by", "side"], "together", Tag::Adverb),
];

pub(crate) fn starts_preposition(word: &str) -> bool {
    is_preposition(word)
        || matches!(
            word,
            "next" | "close" | "adjacent" | "parallel" | "away" | "far"
        )
}
