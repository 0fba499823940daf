//! Measures a verifier on labelled pictures that it was not trained on.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use concepts::Phrase;
use half::slice::HalfFloatSliceExt;
use models::Verifier;
use trace::{DEFAULT_MAX_TOKENS, DEFAULT_PROMPT};

use super::passage::{Origin, Passage};
use super::reading::{Library, Reader, Script};
use crate::corpus::{Corpus, Picture, checkable};
use crate::statistics::{Finding, auroc, calibration_error, share};

/// For each picture, scores with their outcomes.
type Cases = Vec<Vec<(f32, bool)>>;

/// With `classes`, only mentions of those count.
pub async fn audit(
    library: &Library<'_>,
    corpus: &Corpus,
    classes: &[String],
) -> Result<Vec<Finding>> {
    let verifier = library
        .engine
        .verifier()
        .context("there is no verifier for this model")?;
    let pairs = |picture: &Picture| -> Vec<Script> {
        let texts = picture
            .pairs
            .iter()
            .flat_map(|pair| [&pair.caption, &pair.negative_caption]);
        texts
            .map(|text| Script::caption(Origin::Human, text))
            .collect()
    };
    let key = |index: usize| {
        format!(
            "{} {:?}",
            corpus.pictures[index].name, corpus.pictures[index].pairs
        )
    };
    let write = async |index: usize, reader: &mut Reader| {
        reader
            .write(Origin::Own, DEFAULT_PROMPT, DEFAULT_MAX_TOKENS)
            .await?;
        reader.read(pairs(&corpus.pictures[index])).await
    };
    let right = library
        .collect("Captioning the pictures", &corpus.pictures, key, write)
        .await?;

    // The control: each picture is shown with the next one's texts, which keep their labels. What
    // the head still gets right, it gets from the words alone.
    let next = |index: usize| (index + 1) % corpus.pictures.len();
    let read = async |index: usize, reader: &mut Reader| {
        reader
            .read([Script::caption(Origin::Own, &right[next(index)][0].text)])
            .await?;
        reader.read(pairs(&corpus.pictures[next(index)])).await
    };
    let mut wrong = library
        .collect(
            "Showing wrong pictures",
            &corpus.pictures,
            |index| key(next(index)),
            read,
        )
        .await?;
    wrong.rotate_right(1);

    let mentions = |passages: &[Vec<Passage>],
                    score: &dyn Fn(&Passage, &Mention) -> Result<f32>|
     -> Result<Cases> {
        let cases = |(picture, passages): (&Picture, &Vec<Passage>)| {
            let mentions = first_mentions(corpus, picture, &passages[0], classes);
            mentions
                .iter()
                .map(|mention| Ok((score(&passages[0], mention)?, mention.is_false)))
                .collect()
        };
        corpus.pictures.iter().zip(passages).map(cases).collect()
    };
    // A mention outside every checked phrase is never doubted, and counts so.
    let doubt = |passage: &Passage, mention: &Mention| {
        mention
            .phrase
            .as_ref()
            .map_or(Ok(0.0), |phrase| un(verifier, passage, phrase))
    };
    let doubts = mentions(&right, &doubt)?;
    let checked: Cases = doubts
        .iter()
        .map(|cases| cases.iter().copied().filter(|case| case.0 > 0.0).collect())
        .collect();
    let entropies = mentions(&right, &|passage, mention| {
        Ok(passage.entropies[mention.token])
    })?;
    let mut findings = vec![
        Finding::new("first mentions: share that is false", &doubts, share),
        Finding::new("first mentions: AUROC", &doubts, auroc),
        Finding::new(
            "first mentions: AUROC, of those in a checked phrase",
            &checked,
            auroc,
        ),
        Finding::new(
            "first mentions: AUROC, wrong picture",
            &mentions(&wrong, &doubt)?,
            auroc,
        ),
        Finding::new("first mentions: AUROC of entropy", &entropies, auroc),
        Finding::new(
            "first mentions: calibration error",
            &doubts,
            calibration_error,
        ),
    ];
    for (passages, note) in [(&right, ""), (&wrong, ", wrong picture")] {
        for (kind, cases) in pair_cases(verifier, corpus, passages)? {
            findings.push(Finding::new(
                &format!("{kind}: false caption doubted more{note}"),
                &cases,
                share,
            ));
        }
    }
    Ok(findings)
}

struct Mention {
    /// The first token of the word.
    token: usize,
    phrase: Option<Phrase>,
    is_false: bool,
}

fn first_mentions(
    corpus: &Corpus,
    picture: &Picture,
    passage: &Passage,
    classes: &[String],
) -> Vec<Mention> {
    let phrases: Vec<_> = checkable(&passage.text).collect();
    let mut mentions = corpus.synonyms.first_mentions(&passage.text);
    mentions
        .retain(|mention| classes.is_empty() || classes.iter().any(|class| class == mention.class));
    let mention = |mention: score::chair::Mention| Mention {
        token: passage.tokens(&mention.span).start,
        phrase: phrases
            .iter()
            .find(|phrase| phrase.span.contains(&(mention.span.end - 1)))
            .cloned(),
        is_false: !picture.classes.contains(mention.class),
    };
    mentions.into_iter().map(mention).collect()
}

/// For each kind of pair, whether the false caption's most doubted phrase beats the true one's. A tie fails.
fn pair_cases<'a>(
    verifier: &Verifier,
    corpus: &'a Corpus,
    passages: &[Vec<Passage>],
) -> Result<BTreeMap<&'a str, Cases>> {
    let most = |passage: &Passage| {
        checkable(&passage.text).try_fold(0.0, |most: f32, phrase| {
            anyhow::Ok(most.max(un(verifier, passage, &phrase)?))
        })
    };
    let mut kinds = BTreeMap::new();
    for (index, picture) in corpus.pictures.iter().enumerate() {
        for (pair, [right, wrong]) in picture.pairs.iter().zip(passages[index][1..].as_chunks().0) {
            let cases = kinds
                .entry(&*pair.kind)
                .or_insert_with(|| vec![Vec::new(); passages.len()]);
            cases[index].push((0.0, most(wrong)? > most(right)?));
        }
    }
    Ok(kinds)
}

fn un(verifier: &Verifier, passage: &Passage, phrase: &Phrase) -> Result<f32> {
    Ok(verifier.un(&passage.last_features(phrase).to_f32_vec())?)
}
