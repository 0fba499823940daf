//! A run as few bytes. Like things stand together, which helps the compressor: the spellings of
//! the tokens, their ids, their entropies, and last the order of events.

use super::wire::{Reader, Writer, malformed};
use crate::{
    Check, Cut, CutReason, End, EndReason, Event, FormatError, MAX_TOKENS, Method, Outcome,
    Picture, Rewind, RewindReason, Run, Settings, Source, Token,
    format::{MAX_EVENTS, MAX_TOKEN_BYTES},
    score::Score,
};

type Read<T> = Result<T, FormatError>;

// Links hold places in these lists, so a new variant goes at the end.
const OUTCOMES: [Outcome; 4] = [
    Outcome::Noted,
    Outcome::Passed,
    Outcome::Doubted,
    Outcome::Repeated,
];
const REWINDS: [RewindReason; 5] = [
    RewindReason::Phrase,
    RewindReason::Sentence,
    RewindReason::Loop,
    RewindReason::SecondRound,
    RewindReason::Ending,
];
const CUTS: [CutReason; 2] = [CutReason::Doubted, CutReason::Unfinished];
const ENDS: [EndReason; 4] = [
    EndReason::Finished,
    EndReason::Budget,
    EndReason::OutOfAttempts,
    EndReason::Stopped,
];

// An event's first number. From `KNOWN_TOKEN` up it gives the place of a token spelled before.
const NEW_TOKEN: usize = 0;
const CHECK: usize = 1;
const REWIND: usize = 2;
const CUT: usize = 3;
const END: usize = 4;
const KNOWN_TOKEN: usize = 5;

pub fn entropy_level(entropy: f32) -> u16 {
    (entropy * 100.0 + 0.5) as u16
}

pub fn entropy(level: u16) -> f32 {
    f32::from(level) / 100.0
}

/// Two hundred bins, each read back as its middle. So ⟨UN⟩ keeps its side of any τ that has two
/// decimals, and shows the same two decimals itself.
pub fn un_level(un: f32) -> u8 {
    ((un * 200.0) as u8).min(199)
}

pub fn un(level: u8) -> f32 {
    (f32::from(level) + 0.5) / 200.0
}

pub fn write(run: &Run) -> Vec<u8> {
    let mut out = Writer::default();
    write_source(&mut out, &run.source);
    write_settings(&mut out, &run.settings);
    out.optional(run.reference.as_ref(), Writer::text);
    out.optional(run.score.as_ref(), |out, score| {
        out.text(&score.scorer);
        for figure in [score.precision, score.recall, score.f] {
            out.number((figure * 10_000.0 + 0.5) as u64);
        }
    });
    write_events(&mut out, &run.events);
    match &run.picture {
        Picture::Gallery { id, hash } => {
            out.number(0);
            out.text(id);
            out.fingerprint(*hash);
        }
        Picture::Own { jpeg } => {
            out.number(1);
            out.bytes(jpeg);
        }
    }
    out.0
}

pub fn read(bytes: &[u8]) -> Read<Run> {
    let input = &mut Reader(bytes);
    let figure =
        |input: &mut Reader| Ok::<_, FormatError>(f64::from(input.number::<u16>()?) / 10_000.0);
    let run = Run {
        source: read_source(input)?,
        settings: read_settings(input)?,
        reference: input.optional(Reader::text)?,
        score: input.optional(|input| {
            Ok(Score {
                scorer: input.text()?,
                precision: figure(input)?,
                recall: figure(input)?,
                f: figure(input)?,
                ..Score::default()
            })
        })?,
        events: read_events(input)?,
        picture: match input.number()? {
            0u8 => Picture::Gallery {
                id: input.text()?,
                hash: input.fingerprint()?,
            },
            1 => Picture::Own {
                jpeg: input.bytes()?.to_vec(),
            },
            _ => return Err(malformed()),
        },
    };
    if input.0.is_empty() {
        Ok(run)
    } else {
        Err(malformed())
    }
}

fn write_source(out: &mut Writer, source: &Source) {
    out.fingerprint(source.model_hash);
    out.optional(source.verifier_hash, Writer::fingerprint);
    out.text(&source.model);
    out.text(&source.device);
    out.text(&source.precision);
}

fn read_source(input: &mut Reader) -> Read<Source> {
    Ok(Source {
        model_hash: input.fingerprint()?,
        verifier_hash: input.optional(Reader::fingerprint)?,
        model: input.text()?,
        device: input.text()?,
        precision: input.text()?,
    })
}

fn write_settings(out: &mut Writer, settings: &Settings) {
    out.text(&settings.prompt);
    out.text(settings.method);
    out.size(settings.values.len());
    for (key, value) in &settings.values {
        out.number(key_code(key));
        out.text(value);
    }
    out.number(settings.seed);
    out.size(settings.max_tokens);
    out.size(settings.prefix.len());
    for &token in &settings.prefix {
        out.number(token.into());
    }
}

/// Two bytes stand for a setting's key, and stay the same as settings are added or reordered.
fn key_code(key: &str) -> u64 {
    u64::from(crc32fast::hash(key.as_bytes()) >> 18)
}

fn read_settings(input: &mut Reader) -> Read<Settings> {
    let prompt = input.text()?;
    let method: Method = input.text::<String>()?.parse()?;
    let values = input.list(100, |input| {
        let code: u64 = input.number()?;
        // Any method's, since `reverse` takes its base's settings too.
        let mut known = Method::ALL.into_iter().flat_map(Method::settings);
        let setting = known.find(|it| key_code(it.key) == code);
        let setting = setting.ok_or_else(|| FormatError::invalid("it has an unknown setting"))?;
        Ok((setting.key.to_owned(), input.text()?))
    })?;
    Ok(Settings {
        prompt,
        method,
        values: values.into_iter().collect(),
        seed: input.number()?,
        max_tokens: input.number()?,
        prefix: input.list(MAX_TOKENS, Reader::number)?,
    })
}

fn write_events(out: &mut Writer, events: &[Event]) {
    let mut spellings: Vec<(u32, &[u8])> = Vec::new();
    let mut entropies = Vec::new();
    let mut order = Writer::default();
    for event in events {
        match event {
            Event::Token(token) => {
                let spelling = (token.id, &*token.bytes);
                let known = spellings.iter().position(|&known| known == spelling);
                order.size(known.map_or(NEW_TOKEN, |place| KNOWN_TOKEN + place));
                spellings.extend(known.is_none().then_some(spelling));
                entropies.push(entropy_level(token.entropy));
            }
            Event::Check(check) => {
                order.size(CHECK);
                order.choice(check.outcome, &OUTCOMES);
                order.bytes(
                    &check
                        .curve
                        .iter()
                        .map(|&un| un_level(un))
                        .collect::<Vec<_>>(),
                );
                order.size(check.start);
            }
            Event::Rewind(rewind) => {
                order.size(REWIND);
                order.choice(rewind.reason, &REWINDS);
                order.number(rewind.attempt.into());
                order.text(rewind.temperature);
                order.text(rewind.next_temperature);
                order.size(rewind.to);
                order.size(rewind.fork);
            }
            Event::Cut(cut) => {
                order.size(CUT);
                order.choice(cut.reason, &CUTS);
                order.size(cut.positions.start);
                order.size(cut.positions.end);
            }
            Event::End(end) => {
                order.size(END);
                order.choice(end.reason, &ENDS);
                order.size(end.decoder_steps);
            }
        }
    }
    out.size(spellings.len());
    spellings.iter().for_each(|(_, bytes)| out.spelling(bytes));
    out.number(0);
    spellings.iter().for_each(|&(id, _)| out.number(id.into()));
    out.size(entropies.len());
    entropies.iter().for_each(|&level| out.level(level));
    out.size(events.len());
    out.0.extend(order.0);
}

fn read_events(input: &mut Reader) -> Read<Vec<Event>> {
    let spellings = input.list(MAX_EVENTS, Reader::spelling)?;
    input.zero()?;
    // Checked before a spelling is copied for each use of it.
    if spellings.iter().any(|bytes| bytes.len() > MAX_TOKEN_BYTES) {
        return Err(FormatError::TooLarge);
    }
    let ids = spellings
        .iter()
        .map(|_| input.number())
        .collect::<Read<Vec<u32>>>()?;
    let mut entropies = input
        .list(MAX_EVENTS, Reader::level)?
        .into_iter()
        .map(entropy);
    let mut new_places = 0..;
    input.list(MAX_EVENTS, |input| {
        Ok(match input.number()? {
            CHECK => Event::Check(Check {
                outcome: input.choice(&OUTCOMES)?,
                curve: input.bytes()?.iter().copied().map(un).collect(),
                start: input.number()?,
            }),
            REWIND => Event::Rewind(Rewind {
                reason: input.choice(&REWINDS)?,
                attempt: input.number()?,
                temperature: input.text()?,
                next_temperature: input.text()?,
                to: input.number()?,
                fork: input.number()?,
            }),
            CUT => Event::Cut(Cut {
                reason: input.choice(&CUTS)?,
                positions: input.number()?..input.number()?,
            }),
            END => Event::End(End {
                reason: input.choice(&ENDS)?,
                decoder_steps: input.number()?,
            }),
            token => {
                let place = token.checked_sub(KNOWN_TOKEN).or_else(|| new_places.next());
                let place = place
                    .filter(|&place| place < ids.len())
                    .ok_or_else(malformed)?;
                Event::Token(Token {
                    id: ids[place],
                    bytes: spellings[place].to_vec(),
                    entropy: entropies.next().ok_or_else(malformed)?,
                    detail: None,
                })
            }
        })
    })
}
