//! A row of a table or an object of a JSON file, and the names that its fields go by.

use serde_json::Value;

use super::Fault;

/// What a field holds, and the names that files give it, best first and as `plain` spells them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Field(pub &'static [&'static str]);

impl Field {
    pub const IMAGE: Self = Self(&[
        "image",
        "filename",
        "imageid",
        "imagename",
        "imagefile",
        "imagefilename",
        "imagepath",
        "file",
        "img",
        "imgid",
        "picture",
        "photo",
        "path",
        "id",
    ]);
    pub const CAPTION: Self = Self(&[
        "caption",
        "captions",
        "text",
        "prediction",
        "candidate",
        "hypothesis",
        "hyp",
        "output",
        "response",
        "description",
        "generatedcaption",
        "answer",
        "sentence",
    ]);
    pub const REFERENCE: Self = Self(&[
        "references",
        "reference",
        "refs",
        "ref",
        "referencecaption",
        "groundtruth",
        "caption",
        "captions",
        "text",
        "description",
        "sentence",
        "comment",
    ]);
    pub const QUESTION_ID: Self = Self(&["questionid", "qid", "id"]);
    pub const QUESTION: Self = Self(&["question", "text", "prompt", "query"]);
    pub const RIGHT_ANSWER: Self = Self(&["label", "answers", "answer", "groundtruth"]);
    /// In a file of answers, `text` is the answer.
    pub const ASKED: Self = Self(&["question", "prompt", "query"]);
    pub const ANSWER: Self = Self(&["text", "prediction", "output", "response", "answer"]);

    pub fn is_named(self, name: &str) -> bool {
        self.0.iter().any(|wanted| fits(name, wanted))
    }
}

/// A name without its case, spaces and punctuation: "Image ID" is "imageid".
pub(super) fn plain(name: &str) -> String {
    // Every row of a table gets a copy of its column's name.
    const LONGEST: usize = 100;
    name.chars()
        .take(LONGEST)
        .filter(|each| each.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// Numbered columns, such as "Reference 2", count as their plain name.
fn fits(name: &str, wanted: &str) -> bool {
    name.trim_end_matches(|each: char| each.is_ascii_digit()) == wanted
}

#[derive(Clone, Debug)]
pub(crate) enum Place {
    Line(usize),
    /// Part of a larger JSON value, which is often all on one line.
    Entry(String),
}

#[derive(Debug)]
pub(crate) struct Record {
    pub place: Place,
    /// By plain name.
    pub fields: Vec<(String, Value)>,
}

impl Record {
    pub fn from_object(place: Place, object: serde_json::Map<String, Value>) -> Self {
        let fields = object
            .into_iter()
            .map(|(name, value)| (plain(&name), value))
            .collect();
        Self { place, fields }
    }

    pub fn value(&self, name: &str) -> Option<&Value> {
        self.fields
            .iter()
            .find(|(each, _)| each == name)
            .map(|(_, value)| value)
    }

    /// The records inside one that wraps a whole file, as COCO's and our own exports do.
    pub fn take_list(&mut self) -> Option<Result<Vec<Self>, Fault>> {
        const LISTS: [&str; 7] = [
            "annotations",
            "items",
            "results",
            "predictions",
            "questions",
            "captions",
            "data",
        ];
        if self.id(Field::IMAGE).is_some() {
            return None;
        }
        let holds = |wanted| {
            self.fields
                .iter()
                .position(|(name, value)| name == wanted && value.is_array())
        };
        let index = LISTS.into_iter().find_map(holds)?;
        let (name, Value::Array(values)) = self.fields.swap_remove(index) else {
            return None;
        };
        let record = |(index, value)| {
            let entry = format!("entry {} of \"{name}\"", index + 1);
            match value {
                Value::Object(object) => Ok(Self::from_object(Place::Entry(entry), object)),
                _ => Err(Fault::whole(format!(
                    "{entry} is not an object with named fields"
                ))),
            }
        };
        Some(values.into_iter().enumerate().map(record).collect())
    }

    pub fn fault(&self, cause: impl Into<String>) -> Fault {
        match &self.place {
            Place::Line(line) => Fault::at(*line, cause),
            Place::Entry(entry) => Fault::whole(format!("in {entry}, {}", cause.into())),
        }
    }

    /// Every value under the best name that the record has for the field.
    fn values(&self, field: Field) -> Vec<&Value> {
        let under = |wanted: &&str| -> Vec<&Value> {
            let named = self.fields.iter().filter(|(name, _)| fits(name, wanted));
            named.map(|(_, value)| value).collect()
        };
        field
            .0
            .iter()
            .map(under)
            .find(|values| !values.is_empty())
            .unwrap_or_default()
    }

    /// A name or number, if the record has one.
    pub fn id(&self, field: Field) -> Option<String> {
        let id = match self.values(field).first()? {
            Value::String(id) => id.trim().to_owned(),
            Value::Number(id) => id.to_string(),
            _ => return None,
        };
        // Data frames write whole numbers as "42.0".
        let whole = id
            .strip_suffix(".0")
            .filter(|digits| digits.parse::<u64>().is_ok());
        (!id.is_empty()).then(|| whole.unwrap_or(&id).to_owned())
    }

    pub fn required_id(&self, field: Field) -> Result<String, Fault> {
        self.id(field).ok_or_else(|| self.lacks(field))
    }

    /// The field's texts, from a string, a list or numbered columns. A blank field gives one empty
    /// text.
    pub fn texts(&self, field: Field) -> Result<Vec<String>, Fault> {
        let values = self.values(field);
        if values.is_empty() {
            return Err(self.lacks(field));
        }
        let mut texts = Vec::new();
        for value in values {
            self.collect(value, field, &mut texts)?;
        }
        texts.retain(|text| !text.is_empty());
        if texts.is_empty() {
            texts.push(String::new());
        }
        Ok(texts)
    }

    fn collect(&self, value: &Value, field: Field, texts: &mut Vec<String>) -> Result<(), Fault> {
        match value {
            Value::Null => {}
            Value::String(text) => texts.push(text.trim().replace("\r\n", "\n")),
            Value::Number(number) => texts.push(number.to_string()),
            Value::Bool(yes) => texts.push(if *yes { "yes" } else { "no" }.to_owned()),
            Value::Array(values) => {
                for value in values {
                    self.collect(value, field, texts)?;
                }
            }
            // VQA lists its answers as objects.
            Value::Object(object) => {
                texts.extend(Self::from_object(self.place.clone(), object.clone()).texts(field)?);
            }
        }
        Ok(())
    }

    fn lacks(&self, field: Field) -> Fault {
        let wanted = field.0[0];
        if !self.values(field).is_empty() {
            return self.fault(format!("\"{wanted}\" is blank, or is not a name or number"));
        }
        let found: Vec<&str> = self
            .fields
            .iter()
            .take(8)
            .map(|(name, _)| name.as_str())
            .collect();
        let found = found.join(", ");
        self.fault(format!(
            "there is no \"{wanted}\" field (this record has: {found})"
        ))
    }
}
