//! The versioned JSON in which a verifier's or an adapter's file describes itself.

use std::collections::HashMap;

use safetensors::SafeTensors;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Error;

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    card: T,
}

/// A kind of file.
pub(crate) struct Format {
    /// The key of the card in the file's metadata.
    pub key: &'static str,
    pub version: u32,
    pub error: fn(String) -> Error,
}

impl Format {
    pub fn unusable(&self, cause: impl ToString) -> Error {
        (self.error)(cause.to_string())
    }

    pub fn read<T: DeserializeOwned>(&self, file: &[u8]) -> Result<T, Error> {
        let not_whole =
            |error| self.unusable(format!("this is no whole safetensors file ({error})"));
        let (_, header) = SafeTensors::read_metadata(file).map_err(not_whole)?;
        let json = header.metadata().as_ref().and_then(|all| all.get(self.key));
        let absent = || self.unusable(format!("this safetensors file holds no {}", self.key));
        let json = json.ok_or_else(absent)?;
        let malformed = |error| self.unusable(error);
        // The version first, since a newer card may have other fields.
        let Versioned { format, card: () } = serde_json::from_str(json).map_err(malformed)?;
        if format != self.version {
            return Err(self.unusable("it was written by a newer Doubletake"));
        }
        serde_json::from_str(json).map_err(malformed)
    }

    /// The metadata of a file with this card.
    pub fn write(&self, card: &impl Serialize) -> HashMap<String, String> {
        let format = self.version;
        let json = serde_json::to_string(&Versioned { format, card });
        [(self.key.to_owned(), json.expect("a card is plain data"))].into()
    }
}
