//! Makes POPE questions (Li et al. 2023) from instance annotations.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use trace::batch::{Pope, line};
use trace::score::File;

use crate::files::{self, Fault, FileError, Question};

const PICTURES: usize = 500;
/// Present objects asked about in each picture, and as many absent ones.
const OBJECTS: usize = 3;

/// A question file about at most 500 pictures, drawn from those that show three classes or more.
/// Unless `pictures` is empty, only those are asked about.
pub fn questions(
    instances: &File,
    pictures: &[String],
    kind: Pope,
    seed: u64,
) -> Result<File, FileError> {
    let annotated = files::read_instances(instances)?;
    let scenes: Vec<&BTreeSet<String>> = annotated
        .entries()
        .iter()
        .map(|(_, classes)| classes)
        .collect();
    let frequency = count(scenes.iter().copied());
    let with = |class| {
        count(
            scenes
                .iter()
                .copied()
                .filter(|classes| classes.contains(class)),
        )
    };
    let together: BTreeMap<&str, _> = frequency
        .keys()
        .map(|&class| (class, with(class)))
        .collect();

    let at_hand: BTreeSet<usize> = pictures
        .iter()
        .filter_map(|name| annotated.position(name))
        .collect();
    let fits = |index: &usize| {
        (OBJECTS..=frequency.len().saturating_sub(OBJECTS)).contains(&scenes[*index].len())
    };
    let mut chosen: Vec<usize> = (0..scenes.len())
        .filter(|index| pictures.is_empty() || at_hand.contains(index))
        .filter(fits)
        .collect();
    if chosen.is_empty() {
        let cause = "POPE needs a picture with three annotated classes present and three absent";
        return Err(Fault::whole(cause).in_file(&instances.name));
    }
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    chosen.shuffle(&mut random);
    chosen.truncate(PICTURES);
    chosen.sort_unstable();

    let mut asked = Vec::new();
    for (image, classes) in chosen.into_iter().map(|index| &annotated.entries()[index]) {
        let mut present: Vec<&str> = classes.iter().map(String::as_str).collect();
        present.shuffle(&mut random);
        // Shuffled for every kind, so that one seed asks about the same present objects in all three.
        let mut absent: Vec<&str> = frequency
            .keys()
            .copied()
            .filter(|&class| !classes.contains(class))
            .collect();
        absent.shuffle(&mut random);
        for &class in &present[..OBJECTS] {
            match kind {
                Pope::Random => {}
                Pope::Popular => absent.sort_by_key(|other| Reverse(frequency[other])),
                Pope::Adversarial => {
                    absent.sort_by_key(|other| Reverse(together[class].get(other)))
                }
            }
            for (object, answer) in [(class, "yes"), (absent.remove(0), "no")] {
                let thing = concepts::lexicon::with_article(object);
                asked.push(Question {
                    question_id: (asked.len() + 1).to_string(),
                    image: image.clone(),
                    question: format!("Is there {thing} in the image?"),
                    answers: vec![answer.to_owned()],
                });
            }
        }
    }
    let text: String = asked.iter().map(line).collect();
    Ok(File {
        name: format!("pope-{kind:?}.jsonl").to_lowercase(),
        bytes: text.into_bytes(),
    })
}

/// In how many of the pictures each class appears.
fn count<'a>(scenes: impl Iterator<Item = &'a BTreeSet<String>>) -> BTreeMap<&'a str, usize> {
    let mut counts = BTreeMap::new();
    for class in scenes.flatten() {
        *counts.entry(class.as_str()).or_default() += 1;
    }
    counts
}
