//! The word classes of `data/classes.txt`.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Class {
    Picture,
    Position,
    Collective,
    Unseen,
    Vague,
    Seen,
    Plural,
    Opinion,
    Empty,
    Showing,
    Reading,
    Linking,
    Placing,
    Suffix,
    Worn,
    Nominal,
    Ambient,
    Trait,
    Attributive,
    Venue,
    Remark,
}

/// The name of each class in the file, in the order of [`Class`].
const NAMES: [&str; 21] = [
    "picture",
    "position",
    "collective",
    "unseen",
    "vague",
    "seen",
    "plural",
    "opinion",
    "empty",
    "showing",
    "reading",
    "linking",
    "placing",
    "suffix",
    "worn",
    "nominal",
    "ambient",
    "trait",
    "attributive",
    "venue",
    "remark",
];

static MEMBERS: LazyLock<[HashSet<String>; NAMES.len()]> = LazyLock::new(|| {
    let lists: HashMap<_, _> = records(include_str!("../../data/classes.txt")).collect();
    NAMES.map(|name| {
        lists[name]
            .split_whitespace()
            .map(|word| word.replace('_', " "))
            .collect()
    })
});

impl Class {
    pub fn has(self, word: &str) -> bool {
        MEMBERS[self as usize].contains(word)
    }
}

/// The `name: body` records of a data file, with indented lines joined to the line above.
pub(super) fn records(file: &'static str) -> impl Iterator<Item = (&'static str, String)> {
    let mut records: Vec<(&str, String)> = Vec::new();
    for line in file.lines().filter(|line| !line.starts_with('#')) {
        match (line.split_once(':'), records.last_mut()) {
            (Some((name, body)), _) => records.push((name, body.to_owned())),
            (None, Some((_, body))) => body.push_str(line),
            (None, None) => {}
        }
    }
    records.into_iter()
}
