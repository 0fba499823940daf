//! Files of captions: a system's output, or the references that it is scored against.

use std::collections::HashMap;

use serde_json::Value;
use trace::score::File;

use super::record::Place;
use super::{Fault, Field, FileError, Record, read, records};
use crate::images::ByImage;
use crate::run;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Caption {
    pub image: String,
    /// The picture's second name, in COCO's annotation files.
    pub id: Option<String>,
    pub text: String,
    /// Decoder steps and kept tokens, which our own runs record.
    pub cost: Option<(u64, u64)>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Captions {
    /// In the file's order. A picture may repeat.
    pub captions: Vec<Caption>,
    /// The settings of one of our own runs. Otherwise null.
    pub settings: Value,
}

/// Each picture's reference captions.
pub type References = ByImage<Vec<String>>;

pub fn read_captions(file: &File) -> Result<Captions, FileError> {
    read(file, |text| captions(text, Field::CAPTION))
}

/// A picture whose references are all blank has an empty list.
pub fn read_references(file: &File) -> Result<References, FileError> {
    let mut references = References::default();
    for caption in read(file, |text| captions(text, Field::REFERENCE))?.captions {
        let texts = references.entry(&caption.image, caption.id.as_deref());
        if !caption.text.is_empty() {
            texts.push(caption.text);
        }
    }
    Ok(references)
}

fn captions(text: &str, field: Field) -> Result<Captions, Fault> {
    let mut records = records(text, &[Field::IMAGE, field])?;
    let settings = run::take_settings(&mut records);
    let mut names = HashMap::new();
    if let [whole] = records.as_mut_slice() {
        names = file_names(whole);
        if let Some(inner) = whole.take_list() {
            records = inner?;
        } else if whole.id(Field::IMAGE).is_none() && whole.texts(field).is_err() {
            records = by_key(text, field).unwrap_or(records);
        }
    }
    let mut captions = Vec::new();
    for record in &records {
        let (image, id) = match names.get_key_value(&record.required_id(Field::IMAGE)?) {
            Some((id, name)) => (name.clone(), Some(id.clone())),
            None => (record.required_id(Field::IMAGE)?, None),
        };
        let count = |name| record.value(name).and_then(Value::as_u64);
        let cost = count("decodersteps").zip(count("kepttokens"));
        for text in record.texts(field)? {
            let text = without_prompt(&text).to_owned();
            captions.push(Caption {
                image: image.clone(),
                id: id.clone(),
                text,
                cost,
            });
        }
    }
    if captions.is_empty() {
        return Err(Fault::whole("the file holds no captions"));
    }
    Ok(Captions { captions, settings })
}

/// The file name of each image id, if this is one of COCO's annotation files.
fn file_names(whole: &Record) -> HashMap<String, String> {
    let images = whole
        .value("images")
        .and_then(Value::as_array)
        .into_iter()
        .flatten();
    let name = |image: &Value| {
        Some((
            super::coco::id_text(image.get("id")?),
            image.get("file_name")?.as_str()?.to_owned(),
        ))
    };
    images.filter_map(name).collect()
}

/// Reads `{"a.jpg": "A dog.", "b.jpg": ["A cat.", "A kitten."]}`. It parses again, because records
/// do not keep the spelling of their keys.
fn by_key(text: &str, field: Field) -> Option<Vec<Record>> {
    let object: serde_json::Map<String, Value> = serde_json::from_str(text).ok()?;
    let record = |(image, texts): (String, Value)| {
        let place = Place::Entry(format!("{image:?}"));
        let fields = vec![
            ("image".to_owned(), image.into()),
            (field.0[0].to_owned(), texts),
        ];
        Record { place, fields }
    };
    Some(object.into_iter().map(record).collect())
}

/// Some models' outputs repeat the chat template, up to "Assistant:".
fn without_prompt(text: &str) -> &str {
    match text.split_once("Assistant:") {
        Some((prompt, answer)) if prompt.starts_with("User:") => answer.trim_start(),
        _ => text,
    }
}
