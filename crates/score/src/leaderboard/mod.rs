//! From files of captions or answers to a leaderboard.

mod captions;
mod questions;
mod ratios;

pub(crate) use captions::Labels;
use trace::score::{Inputs, Item, Leaderboard, Row};

use self::ratios::Ratios;
use crate::files::{self, FileError};
use crate::halfscore::{Encoder, Scorer, version};
use crate::images::ByImage;

/// Measures every system by all that the inputs allow. Every file is read before the first score,
/// and the encoder is called only if there are references. `progress` is told the captions done
/// and their total.
pub async fn evaluate<E: Encoder<Error: From<FileError>>>(
    inputs: &Inputs,
    scorer: &mut Scorer,
    encoder: &mut E,
    mut progress: impl FnMut(usize, usize),
) -> Result<Leaderboard, E::Error> {
    let mut notes = Vec::new();
    let mut systems = Vec::new();
    if let Some(file) = &inputs.questions {
        let asked = files::read_questions(file)?;
        for answers in &inputs.systems {
            systems.push(questions::measure(answers, &asked, &mut notes)?);
        }
    } else {
        let labels = Labels::read(inputs)?;
        labels.report(&mut notes);
        for file in &inputs.systems {
            systems.push(labels.pair_with(file, inputs.missing_as_empty, &mut notes)?);
        }
        let total = systems.iter().map(|system| system.entries.len()).sum();
        let mut done = 0;
        for system in &mut systems {
            let advance = |captions| {
                done += captions;
                progress(done, total);
            };
            captions::add_halfscore(
                system,
                inputs.counting,
                scorer,
                encoder,
                &mut notes,
                advance,
            )
            .await?;
        }
    }
    Ok(Leaderboard {
        scorer: version(inputs.counting),
        rows: rows(systems),
        notes,
    })
}

/// One file's items, each with the counts that it adds to the measures.
struct System {
    file: String,
    settings: serde_json::Value,
    entries: Vec<Entry>,
}

struct Entry {
    item: Item,
    /// The labels' name for the picture. Intervals resample whole pictures.
    picture: String,
    ratios: Ratios,
}

fn rows(systems: Vec<System>) -> Vec<Row> {
    let by_picture = |system: &System| {
        let mut pictures = ByImage::<Ratios>::default();
        for entry in &system.entries {
            pictures.entry(&entry.picture, None).merge(&entry.ratios);
        }
        pictures
    };
    let pictures: Vec<_> = systems.iter().map(by_picture).collect();
    let names = names(&systems);
    let row = |(index, (system, name)): (usize, (System, String))| Row {
        name,
        settings: system.settings,
        figures: ratios::figures(&pictures[index], (index > 0).then(|| &pictures[0])),
        items: system
            .entries
            .into_iter()
            .map(|entry| Item {
                values: entry.ratios.values(),
                ..entry.item
            })
            .collect(),
    };
    systems
        .into_iter()
        .zip(names)
        .enumerate()
        .map(row)
        .collect()
}

/// File names without folder or extension, or in full where that would make two alike.
fn names(systems: &[System]) -> Vec<String> {
    let short = |system: &System| {
        let stem = std::path::Path::new(&system.file)
            .file_stem()
            .unwrap_or_default();
        stem.to_string_lossy().into_owned()
    };
    let name = |(index, system): (usize, &System)| {
        let alike = systems
            .iter()
            .filter(|other| short(other) == short(system))
            .count();
        match systems[..index]
            .iter()
            .filter(|other| other.file == system.file)
            .count()
        {
            _ if alike == 1 => short(system),
            0 => system.file.clone(),
            earlier => format!("{} ({})", system.file, earlier + 1),
        }
    };
    systems.iter().enumerate().map(name).collect()
}
