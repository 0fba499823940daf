//! The measures of captions: HalFscore, CHAIR, length and cost.

use std::collections::{BTreeMap, BTreeSet};

use concepts::lexicon::is_visible;
use trace::score::{Counting, File, Inputs, Item, Measure, Note, Score};

use super::ratios::Ratios;
use super::{Entry, System};
use crate::chair::{Synonyms, Truth};
use crate::files::{self, Caption, Captions, Fault, FileError, References, note};
use crate::halfscore::{Encoder, Pair, Scorer};

/// Pairs whose new words are encoded together.
const BATCH: usize = 32;

/// What captions are measured against, each with the name of its file.
pub(crate) struct Labels<'a> {
    references: Option<(&'a str, References)>,
    truth: Option<(&'a str, Truth)>,
    synonyms: Synonyms,
}

impl<'a> Labels<'a> {
    pub(crate) fn read(inputs: &'a Inputs) -> Result<Self, FileError> {
        let synonyms = inputs
            .synonyms
            .as_ref()
            .map(Synonyms::parse)
            .transpose()?
            .unwrap_or_default();
        let mut labels = Self {
            references: None,
            truth: None,
            synonyms,
        };
        if let Some(file) = &inputs.references {
            labels.references = Some((&file.name, files::read_references(file)?));
        }
        if let Some(file) = &inputs.instances {
            let references = labels.references.as_ref().map(|(_, references)| references);
            let truth = Truth::new(files::read_instances(file)?, references, &labels.synonyms);
            labels.truth = Some((&file.name, truth));
        }
        Ok(labels)
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.references.is_none() && self.truth.is_none()
    }

    pub(crate) fn covers(&self, image: &str) -> bool {
        !self.reference(image).1.is_empty() || self.classes(image).is_some()
    }

    /// The references' name for the picture, and its texts.
    fn reference<'b>(&'b self, image: &'b str) -> (&'b str, &'b [String]) {
        let found = self
            .references
            .as_ref()
            .and_then(|(_, all)| all.entries().get(all.position(image)?));
        found.map_or((image, &[]), |(name, texts)| (name, texts))
    }

    fn classes(&self, image: &str) -> Option<&BTreeSet<String>> {
        self.truth.as_ref()?.1.classes(image)
    }

    pub(super) fn report(&self, notes: &mut Vec<Note>) {
        if let Some((file, truth)) = &self.truth {
            let what = "Classes that CHAIR leaves out because the synonym list lacks them";
            note(
                notes,
                file,
                what,
                truth.unknown_classes.iter().cloned().collect(),
            );
        }
    }

    /// Reads a system's captions, finds their labels, and takes every measure but HalFscore.
    pub(super) fn pair_with(
        &self,
        file: &File,
        missing_as_empty: bool,
        notes: &mut Vec<Note>,
    ) -> Result<System, FileError> {
        let Captions {
            mut captions,
            settings,
        } = files::read_captions(file)?;
        let images = |chosen: &dyn Fn(&Caption) -> bool| -> Vec<String> {
            captions
                .iter()
                .filter(|each| chosen(each))
                .map(|each| each.image.clone())
                .collect()
        };
        if !self.is_empty() && !captions.iter().any(|each| self.covers(&each.image)) {
            return Err(self.nothing_matches(&captions[0].image).in_file(&file.name));
        }
        let mut note = |what: &str, ids| note(notes, &file.name, what, ids);
        let mut counts = BTreeMap::<&str, usize>::new();
        for caption in &captions {
            *counts.entry(self.reference(&caption.image).0).or_default() += 1;
        }
        let repeated = counts
            .iter()
            .filter(|(_, count)| **count > 1)
            .map(|(name, _)| name.to_string());
        note(
            "Pictures with more than one caption, all of which count",
            repeated.collect(),
        );
        note(
            "Empty captions, which count",
            images(&|each| each.text.is_empty()),
        );
        if let Some((name, _)) = &self.truth {
            let what =
                format!("Captions left out of CHAIR because {name} does not list their picture");
            note(&what, images(&|each| self.classes(&each.image).is_none()));
        }
        if let Some((name, references)) = &self.references {
            let what =
                format!("Captions left out of HalFscore because {name} has no reference for them");
            note(
                &what,
                images(&|each| self.reference(&each.image).1.is_empty()),
            );
            let all = references.entries().iter().map(|(name, _)| name);
            let missing: Vec<String> = all
                .filter(|name| !counts.contains_key(name.as_str()))
                .cloned()
                .collect();
            let fate = if missing_as_empty {
                "scored as empty"
            } else {
                "not scored"
            };
            note(
                &format!("Pictures in {name} that have no caption, {fate}"),
                missing.clone(),
            );
            if missing_as_empty {
                captions.extend(missing.into_iter().map(|image| Caption {
                    image,
                    ..Caption::default()
                }));
            }
        }
        let entries = captions
            .into_iter()
            .map(|caption| self.entry(caption))
            .collect();
        Ok(System {
            file: file.name.clone(),
            settings,
            entries,
        })
    }

    fn nothing_matches(&self, image: &str) -> Fault {
        let labelled = match (&self.references, &self.truth) {
            (Some((file, all)), _) => format!("{file} has names such as {:?}", all.entries()[0].0),
            (None, truth) => format!(
                "{} does not list it",
                truth.as_ref().map_or("", |(file, _)| file)
            ),
        };
        Fault::whole(format!(
            "none of its pictures has labels: the first is {image:?}, and {labelled}"
        ))
    }

    fn entry(
        &self,
        Caption {
            image, text, cost, ..
        }: Caption,
    ) -> Entry {
        let mut ratios = Ratios::default();
        let words = text
            .split_whitespace()
            .filter(|word| word.contains(char::is_alphanumeric));
        ratios.add(Measure::Words, words.count() as f64, 1.0);
        if let Some((steps, kept)) = cost {
            ratios.add(Measure::StepsPerToken, steps as f64, kept as f64);
        }
        let mut false_mentions = Vec::new();
        if let Some(classes) = self.classes(&image) {
            let mentions = self.synonyms.mentions(&text);
            let absent = mentions
                .iter()
                .filter(|mention| !classes.contains(mention.class));
            false_mentions.extend(absent.map(|mention| mention.span.clone()));
            let named = classes
                .iter()
                .filter(|&class| mentions.iter().any(|mention| mention.class == class));
            ratios.add(Measure::ChairS, f64::from(!false_mentions.is_empty()), 1.0);
            ratios.add(
                Measure::ChairI,
                false_mentions.len() as f64,
                mentions.len() as f64,
            );
            ratios.add(
                Measure::Coverage,
                named.count() as f64,
                classes.len() as f64,
            );
        }
        let (picture, references) = self.reference(&image);
        let (picture, references) = (picture.to_owned(), references.to_vec());
        Entry {
            item: Item {
                image,
                text,
                references,
                false_mentions,
                ..Item::default()
            },
            picture,
            ratios,
        }
    }
}

/// Adds the measures that need a caption's graph.
pub(super) async fn add_halfscore<E: Encoder>(
    system: &mut System,
    counting: Counting,
    scorer: &mut Scorer,
    encoder: &mut E,
    notes: &mut Vec<Note>,
    mut advance: impl FnMut(usize),
) -> Result<(), E::Error> {
    let mut unread = Vec::new();
    for entries in system.entries.chunks_mut(BATCH) {
        let pairs: Vec<Pair> = entries
            .iter()
            .map(|entry| Pair::new(&entry.item.text, &entry.item.references))
            .collect();
        scorer.prepare(&pairs, encoder).await?;
        for (Entry { item, ratios, .. }, pair) in entries.iter_mut().zip(&pairs) {
            let objects = &pair.caption.graph.objects;
            let concrete = objects.iter().filter(|object| is_visible(&object.lemma));
            ratios.add(Measure::Objects, concrete.count() as f64, 1.0);
            if objects.is_empty() && !item.text.is_empty() {
                unread.push(item.image.clone());
            }
            if !item.references.is_empty() {
                add_score(ratios, &scorer.judge(pair, counting));
            }
        }
        advance(entries.len());
    }
    note(
        notes,
        &system.file,
        "Captions in which no object was found; only English is read",
        unread,
    );
    Ok(())
}

fn add_score(ratios: &mut Ratios, score: &Score) {
    let (caption, reference) = (score.caption.tally, score.reference.tally);
    ratios.add(
        Measure::Precision,
        caption.entries - caption.errors(),
        caption.entries,
    );
    ratios.add(
        Measure::Recall,
        reference.entries - reference.errors(),
        reference.entries,
    );
    ratios.add(Measure::ObjectErrors, caption.objects, caption.entries);
    ratios.add(
        Measure::AttributeErrors,
        caption.attributes,
        caption.entries,
    );
    ratios.add(Measure::RelationErrors, caption.relations, caption.entries);
}
