//! True captions with minimally false ones, as SugarCrepe gives them.

use trace::score::File;

use super::questions::unwrap;
use super::{Field, FileError, read, records};
use crate::images::ByImage;

const KIND: Field = Field(&["kind"]);
const NEGATIVE: Field = Field(&["negativecaption"]);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pair {
    /// What was changed, such as "replace_obj". It is "pairs" if the file does not say.
    pub kind: String,
    pub filename: String,
    pub caption: String,
    pub negative_caption: String,
}

pub fn read_pairs(file: &File) -> Result<ByImage<Vec<Pair>>, FileError> {
    read(file, |text| {
        let mut pairs = ByImage::<Vec<Pair>>::default();
        let records = records(text, &[Field::IMAGE, Field::CAPTION, NEGATIVE])?;
        for record in unwrap(records, "pairs")? {
            let pair = Pair {
                kind: record.id(KIND).unwrap_or_else(|| "pairs".into()),
                filename: record.required_id(Field::IMAGE)?,
                caption: record.required_id(Field::CAPTION)?,
                negative_caption: record.required_id(NEGATIVE)?,
            };
            pairs.entry(&pair.filename, None).push(pair);
        }
        Ok(pairs)
    })
}
