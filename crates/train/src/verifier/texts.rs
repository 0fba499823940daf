//! Chooses the true and false texts that the model reads for training.

use anyhow::Result;
use concepts::Span;
use rand::SeedableRng;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use super::evidence::Evidence;
use super::passage::{Origin, Passage};
use super::reading::{Library, Script, spaced};
use super::swaps::Swaps;
use crate::corpus::{Corpus, Pair, Picture};

/// Longer than the default budget, since inventions come late.
const OWN_TOKENS: usize = 160;
/// Of another picture's caption only this much is read: its first mentions.
const BORROWED_BYTES: usize = 360;
const NEIGHBOURS: usize = 3;

/// For each picture, all its passages.
pub async fn gather(library: &Library<'_>, corpus: &Corpus) -> Result<Vec<Vec<Passage>>> {
    let swaps = Swaps::new(corpus);
    let evidence = |index: usize| Evidence {
        picture: &corpus.pictures[index],
        synonyms: &corpus.synonyms,
    };
    let random = |index: usize| ChaCha8Rng::seed_from_u64(corpus.pictures[index].seed());

    let write = async |index, reader: &mut super::reading::Reader| {
        let text = reader.write(OWN_TOKENS).await?;
        reader
            .read(swaps.falsify(&text, &evidence(index), 6, &mut random(index)))
            .await
    };
    let mut own = library
        .collect("Captioning", corpus, |_| String::new(), write)
        .await?;

    let neighbours = corpus.neighbours(NEIGHBOURS);
    let key = |index: usize| {
        let (picture, names) = (
            &corpus.pictures[index],
            neighbours[index]
                .iter()
                .map(|&other| &corpus.pictures[other].name),
        );
        format!(
            "{:?} {:?} {:?}",
            picture.captions,
            picture.pairs,
            names.collect::<Vec<_>>()
        )
    };
    let read = async |index: usize, reader: &mut super::reading::Reader| {
        let (picture, random) = (&corpus.pictures[index], &mut random(index));
        // Each picture's first two captions are read as true of it, and as doubtful of its
        // neighbours. The words are the same, so only the picture can tell which.
        for caption in picture.captions.iter().take(2) {
            reader
                .read([Script::caption(Origin::Human, caption)])
                .await?;
            reader
                .read(swaps.falsify(&spaced(caption), &evidence(index), 2, random))
                .await?;
        }
        for (rank, &other) in neighbours[index].iter().enumerate() {
            let origin = Origin::Borrowed(corpus.pictures[other].name.clone());
            let human = corpus.pictures[other]
                .captions
                .get(rank % 2)
                .map(String::as_str);
            let text = &own[other][0].text;
            let model = (rank == 0).then(|| &text[..text.floor_char_boundary(BORROWED_BYTES)]);
            reader
                .read(
                    human
                        .into_iter()
                        .chain(model)
                        .map(|text| Script::caption(origin.clone(), text)),
                )
                .await?;
        }
        // The head judges phrases, so a pair that differs in a relation teaches it nothing.
        for pair in picture
            .pairs
            .iter()
            .filter(|pair| pair.kind != "replace_rel")
        {
            reader.read(pair_scripts(pair)).await?;
        }
        let others = neighbours[index]
            .iter()
            .map(|&other| &corpus.pictures[other]);
        reader.read(answers(picture, others, random)).await
    };
    let forced = library
        .collect("Reading true and false texts", corpus, key, read)
        .await?;

    own.iter_mut()
        .zip(forced)
        .for_each(|(own, forced)| own.extend(forced));
    Ok(own)
}

fn pair_scripts(pair: &Pair) -> [Script; 2] {
    let (right, wrong) = (spaced(&pair.caption), spaced(&pair.negative_caption));
    [
        Script::caption(Origin::Human, &right),
        Script::caption(Origin::Falsified(difference(&right, &wrong)), &wrong),
    ]
}

/// The bytes of `changed` from the first word that differs to the last, whatever the case.
fn difference(original: &str, changed: &str) -> Span {
    fn words(text: &str) -> Vec<&str> {
        text.split_inclusive(' ').collect()
    }
    let same = |(a, b): &(&&str, &&str)| {
        a.trim_end_matches([' ', '.'])
            .eq_ignore_ascii_case(b.trim_end_matches([' ', '.']))
    };
    let (original, words) = (words(original), words(changed));
    let before = original.iter().zip(&words).take_while(same).count();
    let after = original[before..]
        .iter()
        .rev()
        .zip(words[before..].iter().rev())
        .take_while(same)
        .count();
    words[..before].concat().len()..words[..words.len() - after].concat().trim_end().len()
}

/// The start of an answer about one thing that is there, and about one that similar pictures have.
fn answers<'a>(
    picture: &Picture,
    similar: impl Iterator<Item = &'a Picture>,
    random: &mut ChaCha8Rng,
) -> Vec<Script> {
    let present: Vec<_> = picture.classes.iter().collect();
    let absent: Vec<_> = similar
        .flat_map(|other| other.classes.difference(&picture.classes).cloned())
        .collect();
    let things = present
        .choose(random)
        .copied()
        .into_iter()
        .chain(absent.choose(random));
    let script = |thing| {
        let question = ["What color is the", "Where is the", "Describe the"]
            .choose(random)
            .expect("there are three");
        let mark = if question.starts_with('W') { '?' } else { '.' };
        Script {
            origin: Origin::Answer,
            question: format!("{question} {thing}{mark}"),
            text: format!(" The {thing}"),
        }
    };
    things.map(script).collect()
}
