//! CHAIR (Rohrbach et al. 2018): how often captions name COCO objects that are not in the picture.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use concepts::lexicon::{Part, lemma};
use trace::score::File;

use crate::files::{self, Fault, FileError, Instances, References};

/// Pairs that the published measure reads as one word whatever the list. The last two name no class.
const PAIRS: [&str; 25] = [
    "motor bike",
    "motor cycle",
    "air plane",
    "traffic light",
    "street light",
    "traffic signal",
    "stop light",
    "fire hydrant",
    "stop sign",
    "parking meter",
    "suit case",
    "sports ball",
    "baseball bat",
    "baseball glove",
    "tennis racket",
    "wine glass",
    "hot dog",
    "cell phone",
    "mobile phone",
    "teddy bear",
    "hair drier",
    "potted plant",
    "laptop computer",
    "home plate",
    "train track",
];
/// Pairs that count as one of their words.
const REDUCED: [(&str, &str); 4] = [
    ("passenger jet", "jet"),
    ("passenger train", "train"),
    ("bow tie", "tie"),
    ("toilet seat", "toilet"),
];
/// "Baby" or "adult" before one of these is no person.
const ANIMALS: [&str; 12] = [
    "bird", "cat", "dog", "horse", "sheep", "cow", "elephant", "bear", "zebra", "giraffe",
    "animal", "cub",
];

/// A word, or pair of words, that names a class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention<'a> {
    pub class: &'a str,
    /// Bytes of the text.
    pub span: Range<usize>,
}

/// The words that name each class. The default is our own list for COCO's 80 classes.
#[derive(Clone, Debug)]
pub struct Synonyms {
    /// By singular word or pair.
    classes: HashMap<String, String>,
    /// The word that each pair is read as.
    pairs: HashMap<String, String>,
}

impl Default for Synonyms {
    fn default() -> Self {
        Self::from_lines(include_str!("synonyms.txt"))
    }
}

impl Synonyms {
    /// Reads a list in the published form: a class a line, then its synonyms, between commas.
    pub fn parse(file: &File) -> Result<Self, FileError> {
        files::read(file, |text| {
            let stray = |line: &str| line.contains(['{', '"', ';', '\t']);
            match text.lines().position(|line| stray(line.trim())) {
                Some(index) => Err(Fault::at(
                    index + 1,
                    "expected words between commas, as in \"couch, sofa\"",
                )),
                None => Ok(Self::from_lines(text)),
            }
        })
    }

    fn from_lines(text: &str) -> Self {
        let mut classes = HashMap::new();
        for line in text.split(['\n', '\r']) {
            let class = line.split(',').next().unwrap_or(line).trim().to_lowercase();
            for entry in line.trim().split(',') {
                let entry = entry.strip_prefix(' ').unwrap_or(entry);
                // A stray space or capital disables an entry in the published code. Mending those
                // would change the scores that its list is used to reproduce.
                if !entry.is_empty() && entry == entry.trim().to_lowercase() {
                    classes.insert(singular(entry), class.clone());
                }
            }
            if !class.is_empty() {
                classes.insert(singular(&class), class);
            }
        }
        let listed = classes.keys().filter(|entry| entry.contains(' ')).cloned();
        let whole = listed
            .chain(PAIRS.map(singular))
            .map(|pair| (pair.clone(), pair));
        let reduced = REDUCED.map(|(pair, word)| (pair.to_owned(), word.to_owned()));
        let mut pairs: HashMap<_, _> = whole.chain(reduced).collect();
        for animal in ANIMALS {
            pairs.extend(
                ["baby", "adult"].map(|age| (format!("{age} {animal}"), animal.to_owned())),
            );
        }
        Self { classes, pairs }
    }

    /// Every mention in order, repeats and negated ones included.
    pub fn mentions(&self, text: &str) -> Vec<Mention<'_>> {
        let mut tokens = tokens(text).into_iter().peekable();
        let mut terms = Vec::new();
        while let Some((word, span)) = tokens.next() {
            let merged = tokens.peek().and_then(|(next, next_span)| {
                Some((
                    self.pairs.get(&format!("{word} {next}"))?.clone(),
                    span.start..next_span.end,
                ))
            });
            if merged.is_some() {
                tokens.next();
            }
            terms.push(merged.unwrap_or((word, span)));
        }
        if terms.iter().any(|(term, _)| term == "toilet") {
            terms.retain(|(term, _)| term != "seat");
        }
        let mention = |(term, span)| {
            Some(Mention {
                class: self.classes.get(&term)?,
                span,
            })
        };
        terms.into_iter().filter_map(mention).collect()
    }

    /// The first mention of each class, in order.
    pub fn first_mentions(&self, text: &str) -> Vec<Mention<'_>> {
        let (mut mentions, mut seen) = (self.mentions(text), BTreeSet::new());
        mentions.retain(|mention| seen.insert(mention.class));
        mentions
    }

    /// The class that an annotation's name stands for, if the list knows it.
    pub fn class(&self, name: &str) -> Option<&str> {
        self.classes.get(&singular(name)).map(String::as_str)
    }
}

fn singular(words: &str) -> String {
    let singular = |word| match word {
        // Alone it is its own lemma, but here it matters only after "wine".
        "glasses" => "glass".to_owned(),
        _ => lemma(word, Part::Noun),
    };
    words.split(' ').map(singular).collect::<Vec<_>>().join(" ")
}

/// Singular lower-case words, and punctuation, which keeps a pair's words apart. As in the
/// published tokeniser, "dog's" holds "dog" and "dog-shaped" does not.
fn tokens(text: &str) -> Vec<(String, Range<usize>)> {
    let in_word = |each: char| each.is_alphanumeric() || each == '-';
    let mut tokens = Vec::new();
    let mut start = 0;
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let length = match first.is_alphanumeric() {
            true => rest.find(|each| !in_word(each)).unwrap_or(rest.len()),
            false => first.len_utf8(),
        };
        if !first.is_whitespace() {
            tokens.push((
                singular(&rest[..length].to_lowercase()),
                start..start + length,
            ));
        }
        start += length;
    }
    tokens
}

/// The classes that are truly in each picture: the annotated ones, and those that its reference
/// captions name.
#[derive(Clone, Debug)]
pub struct Truth {
    classes: Instances,
    /// Annotated classes that the synonym list lacks. They are left out, as no caption could name them.
    pub unknown_classes: BTreeSet<String>,
}

impl Truth {
    pub fn read(
        instances: &File,
        captions: Option<&File>,
        synonyms: &Synonyms,
    ) -> Result<Self, FileError> {
        let references = captions.map(files::read_references).transpose()?;
        Ok(Self::new(
            files::read_instances(instances)?,
            references.as_ref(),
            synonyms,
        ))
    }

    pub fn new(
        mut instances: Instances,
        references: Option<&References>,
        synonyms: &Synonyms,
    ) -> Self {
        let mut unknown_classes = BTreeSet::new();
        for (image, classes) in instances.entries_mut() {
            for name in std::mem::take(classes) {
                match synonyms.class(&name) {
                    Some(class) => classes.insert(class.to_owned()),
                    None => unknown_classes.insert(name),
                };
            }
            for text in references
                .and_then(|all| all.get(image))
                .into_iter()
                .flatten()
            {
                classes.extend(
                    synonyms
                        .mentions(text)
                        .iter()
                        .map(|each| each.class.to_owned()),
                );
            }
        }
        Self {
            classes: instances,
            unknown_classes,
        }
    }

    /// `None` if the annotations do not list the picture.
    pub fn classes(&self, image: &str) -> Option<&BTreeSet<String>> {
        self.classes.get(image)
    }
}
