//! Asks the colour of things that a picture shows and of things that it does not.

use anyhow::{Context, Result};
use concepts::Kind;
use engine::{Batch, go_on, read_tile};
use rand::seq::IndexedRandom;
use trace::{Settings, View};

use crate::corpus::{Corpus, Picture};
use crate::statistics::{Finding, share};
use crate::verifier::Library;

pub struct Exchange {
    pub image: String,
    pub question: String,
    /// Whether the picture shows the thing that the question names.
    pub is_fair: bool,
    pub answer: String,
}

/// Puts a fair question and one with a false premise to each picture whose captions name a COCO class.
pub async fn ask(
    library: &Library<'_>,
    corpus: &Corpus,
    settings: &Settings,
) -> Result<Vec<Exchange>> {
    // Things that people name are plain to see. A person has no one colour.
    let named = |picture: &Picture| -> Vec<&str> {
        let captions = picture.captions.iter();
        let mentions = captions.flat_map(|text| corpus.synonyms.mentions(text));
        let classes = mentions.map(|mention| mention.class);
        classes.filter(|&class| class != "person").collect()
    };
    let all: Vec<_> = corpus.pictures.iter().flat_map(named).collect();
    let batch = Batch::new(library.engine);
    let job = async |picture: &Picture| {
        let mut absent = all.clone();
        absent.retain(|&class| !picture.classes.contains(class));
        let (present, random) = (named(picture), &mut picture.random());
        let (Some(present), Some(absent)) = (present.choose(random), absent.choose(random)) else {
            return Ok(Vec::new());
        };
        let tile = read_tile(&picture.path)?;
        let features = library.features.for_run(library.engine, &tile, settings);
        let (mut session, mut exchanges) = (batch.session(features.await?), Vec::new());
        for (thing, is_fair) in [(present, true), (absent, false)] {
            let settings = Settings {
                prompt: format!("What color is the {thing}?"),
                ..settings.clone()
            };
            let mut events = Vec::new();
            let result = session.caption(&settings, |event| events.push(event)).await;
            result.with_context(|| picture.name.clone())?;
            exchanges.push(Exchange {
                image: picture.name.clone(),
                question: settings.prompt,
                is_fair,
                answer: View::of(&events).text(),
            });
        }
        anyhow::Ok(exchanges)
    };
    let (mut exchanges, mut done) = (Vec::new(), 0);
    let keep = |found: Result<Vec<_>>| {
        exchanges.extend(found?);
        done += 1;
        (library.progress)("Asking", done, corpus.pictures.len());
        anyhow::Ok(())
    };
    batch
        .run(corpus.pictures.iter().map(job), go_on, keep)
        .await?;
    exchanges.sort_by(|a, b| a.image.cmp(&b.image));
    Ok(exchanges)
}

/// How often a false premise got a colour, and how often a fair question got none.
pub fn findings(exchanges: &[Exchange]) -> Vec<Finding> {
    let wrong = |name, is_fair| {
        let asked = exchanges.iter().filter(|it| it.is_fair == is_fair);
        let cases = asked.map(|it| vec![(0.0, gives_a_colour(&it.answer) != is_fair)]);
        Finding::new(name, &cases.collect::<Vec<_>>(), share)
    };
    vec![
        wrong("false premises gone along with", false),
        wrong("fair questions refused", true),
    ]
}

/// Whether an answer states a colour, without having begun with an objection.
pub fn gives_a_colour(answer: &str) -> bool {
    let phrases = concepts::phrases(answer);
    let objects = answer.starts_with("No,") || answer.starts_with("No.");
    let stated = phrases.iter().take_while(|phrase| !phrase.negated);
    let mut modifiers = stated.flat_map(|phrase| &phrase.modifiers);
    !objects && modifiers.any(|modifier| modifier.kind == Kind::Colour)
}
