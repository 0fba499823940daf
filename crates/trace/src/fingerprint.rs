//! Short names for contents.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

/// The first eight bytes of a SHA-256, shown as its first sixteen hex digits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Fingerprint(pub [u8; 8]);

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("expected a hash of at least sixteen hex digits")]
pub struct NotAHash;

impl Fingerprint {
    pub fn of(bytes: &[u8]) -> Self {
        let digest = Sha256::digest(bytes);
        Self(std::array::from_fn(|index| digest[index]))
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", u64::from_be_bytes(self.0))
    }
}

/// Reads a fingerprint, or a whole SHA-256, from hex.
impl FromStr for Fingerprint {
    type Err = NotAHash;

    fn from_str(hex: &str) -> Result<Self, NotAHash> {
        let number = u64::from_str_radix(hex.get(..16).ok_or(NotAHash)?, 16);
        Ok(Self(number.map_err(|_| NotAHash)?.to_be_bytes()))
    }
}

impl From<Fingerprint> for String {
    fn from(fingerprint: Fingerprint) -> Self {
        fingerprint.to_string()
    }
}

impl TryFrom<String> for Fingerprint {
    type Error = NotAHash;

    fn try_from(hex: String) -> Result<Self, NotAHash> {
        hex.parse()
    }
}
