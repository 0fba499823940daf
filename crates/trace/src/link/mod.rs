//! A run as text for a URL's fragment: `VERSION.BODY.CHECKSUM`. `docs/formats.md` has the layout.

mod body;
mod events;
mod wire;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};

use crate::{
    Check, Event, FormatError, Run, Token,
    format::{crc32, deflate, inflate},
};

/// Chat programs may cut a URL longer than this.
pub const CHAT_LIMIT: usize = 2000;
/// The fragment's parameter that holds a run.
pub const PARAMETER: &str = "run";

const VERSION: u64 = 1;
const CHECKSUM_DIGITS: usize = 8;

/// Leaves out each token's detail and the score's concepts, and rounds as [`as_linked`] does.
pub fn encode(run: &Run) -> String {
    seal(&body::write(run))
}

pub fn decode(text: &str) -> Result<Run, FormatError> {
    let run = body::read(&unseal(text)?)?;
    run.validate()?;
    Ok(run)
}

/// The address at which the page at `site` shows `run`.
pub fn url(site: &str, run: &Run) -> String {
    format!("{site}#/explore?{PARAMETER}={}", encode(run))
}

/// Opens the run in an address that the page or [`url`] made.
pub fn from_url(url: &str) -> Result<Run, FormatError> {
    let (_, fragment) = url.split_once('#').ok_or(FormatError::Foreign)?;
    let mut parameters = fragment
        .split(['?', '&'])
        .filter_map(|pair| pair.split_once('='));
    let found = parameters.find(|(key, _)| *key == PARAMETER);
    decode(found.ok_or(FormatError::Foreign)?.1)
}

/// Any text, compressed and sealed like a run.
pub fn pack_text(text: &str) -> String {
    seal(text.as_bytes())
}

pub fn unpack_text(packed: &str) -> Result<String, FormatError> {
    String::from_utf8(unseal(packed)?).map_err(FormatError::invalid)
}

/// An event as it comes out of a link.
pub fn as_linked(event: &Event) -> Event {
    match event {
        Event::Token(token) => Event::Token(Token {
            id: token.id,
            bytes: token.bytes.clone(),
            entropy: events::entropy(events::entropy_level(token.entropy)),
            detail: None,
        }),
        Event::Check(check) => Event::Check(Check {
            curve: check.curve.iter().copied().map(un_as_linked).collect(),
            ..*check
        }),
        other => other.clone(),
    }
}

pub fn un_as_linked(un: f32) -> f32 {
    events::un(events::un_level(un))
}

fn seal(bytes: &[u8]) -> String {
    let text = format!(
        "{VERSION}.{}",
        BASE64_URL_SAFE_NO_PAD.encode(deflate(bytes))
    );
    format!("{text}.{}", checksum(&text))
}

fn unseal(text: &str) -> Result<Vec<u8>, FormatError> {
    let (version, rest) = text.split_once('.').ok_or(FormatError::Cut)?;
    match version.parse() {
        Ok(VERSION) => {}
        Ok(newer) if newer > VERSION => return Err(FormatError::Newer(newer)),
        _ => return Err(FormatError::Altered),
    }
    let (body, tail) = rest.split_once('.').ok_or(FormatError::Cut)?;
    if tail.len() < CHECKSUM_DIGITS {
        return Err(FormatError::Cut);
    }
    // A link in a sentence often takes the full stop or bracket along.
    let sum = tail.trim_end_matches(|last: char| !last.is_alphanumeric());
    if sum != checksum(&format!("{version}.{body}")) {
        return Err(FormatError::Altered);
    }
    inflate(
        &BASE64_URL_SAFE_NO_PAD
            .decode(body)
            .map_err(FormatError::invalid)?,
    )
}

fn checksum(text: &str) -> String {
    format!("{:0CHECKSUM_DIGITS$x}", crc32(text.as_bytes()))
}
