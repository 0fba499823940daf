//! A run's events as few bytes. Like things stand together, which helps the compressor: the
//! distinct tokens, their entropies, the order of events, and what the other events hold.
//! Positions count back from the end of the kept text, so that they repeat.

use super::wire::{Read, Reader, Writer, malformed};
use crate::{
    Check, Cut, CutReason, End, EndReason, Event, FormatError, Outcome, Rewind, RewindReason,
    Token,
    format::{MAX_EVENTS, MAX_TOKEN_BYTES},
};

/// The commonest tokens in SmolVLM's captions of the gallery, as `id|spelling`. The first 127 take
/// one byte. Links hold places in this list, so it must not change.
const COMMON_TOKENS: &str = include_str!("common-tokens.txt");

/// A token's id and bytes.
type Spelling<'a> = (u32, &'a [u8]);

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

fn common_tokens() -> Vec<Spelling<'static>> {
    let parse = |line: &'static str| {
        let (id, spelling) = line.split_once('|')?;
        Some((id.parse().ok()?, spelling.as_bytes()))
    };
    COMMON_TOKENS.lines().filter_map(parse).collect()
}

/// It saturates, because events are validated only once they are all read.
fn kept_after(kept: usize, event: &Event) -> usize {
    match event {
        Event::Token(_) => kept.saturating_add(1),
        Event::Rewind(rewind) => rewind.to,
        Event::Cut(cut) => kept.saturating_sub(cut.positions.len()),
        Event::Check(_) | Event::End(_) => kept,
    }
}

pub fn write(out: &mut Writer, events: &[Event]) {
    let mut spellings: Vec<Spelling> = Vec::new();
    let (mut entropies, mut order, mut rest) = (Vec::new(), Vec::new(), Writer::default());
    let mut kept: usize = 0;
    for event in events {
        let back = |position| kept.wrapping_sub(position);
        order.push(match event {
            Event::Token(token) => {
                let spelling = (token.id, &*token.bytes);
                let known = spellings.iter().position(|&known| known == spelling);
                spellings.extend(known.is_none().then_some(spelling));
                entropies.push(entropy_level(token.entropy));
                known.map_or(NEW_TOKEN, |place| KNOWN_TOKEN + place)
            }
            Event::Check(check) => {
                let curve: Vec<u8> = check.curve.iter().copied().map(un_level).collect();
                rest.choice(check.outcome, &OUTCOMES);
                rest.size(back(check.start));
                rest.bytes(&curve);
                CHECK
            }
            Event::Rewind(rewind) => {
                rest.choice(rewind.reason, &REWINDS);
                rest.number(rewind.attempt.into());
                rest.text(rewind.temperature);
                rest.text(rewind.next_temperature);
                rest.size(back(rewind.to));
                rest.size(back(rewind.fork));
                REWIND
            }
            Event::Cut(cut) => {
                rest.choice(cut.reason, &CUTS);
                rest.size(back(cut.positions.start));
                rest.size(back(cut.positions.end));
                CUT
            }
            Event::End(end) => {
                rest.choice(end.reason, &ENDS);
                rest.size(end.decoder_steps);
                END
            }
        });
        kept = kept_after(kept, event);
    }
    write_spellings(out, &spellings);
    out.size(entropies.len());
    entropies.iter().for_each(|&level| out.level(level));
    out.size(order.len());
    order.iter().for_each(|&kind| out.size(kind));
    out.0.extend(rest.0);
}

pub fn read(input: &mut Reader) -> Read<Vec<Event>> {
    let spellings = read_spellings(input)?;
    let mut entropies = input.list(MAX_EVENTS, Reader::level)?.into_iter();
    let order: Vec<usize> = input.list(MAX_EVENTS, Reader::number)?;
    let (mut new_places, mut kept) = (0.., 0usize);
    let event = |kind| {
        let position = |input: &mut Reader| input.number().map(|back| kept.wrapping_sub(back));
        let event = match kind {
            CHECK => Event::Check(Check {
                outcome: input.choice(&OUTCOMES)?,
                start: position(input)?,
                curve: input.bytes()?.iter().copied().map(un).collect(),
            }),
            REWIND => Event::Rewind(Rewind {
                reason: input.choice(&REWINDS)?,
                attempt: input.number()?,
                temperature: input.text()?,
                next_temperature: input.text()?,
                to: position(input)?,
                fork: position(input)?,
            }),
            CUT => Event::Cut(Cut {
                reason: input.choice(&CUTS)?,
                positions: position(input)?..position(input)?,
            }),
            END => Event::End(End {
                reason: input.choice(&ENDS)?,
                decoder_steps: input.number()?,
            }),
            token => {
                let place = token.checked_sub(KNOWN_TOKEN).or_else(|| new_places.next());
                let spelling = place.and_then(|place| spellings.get(place));
                let &(id, bytes) = spelling.ok_or_else(malformed)?;
                Event::Token(Token {
                    id,
                    bytes: bytes.to_vec(),
                    entropy: entropy(entropies.next().ok_or_else(malformed)?),
                    detail: None,
                })
            }
        };
        kept = kept_after(kept, &event);
        Ok(event)
    };
    order.into_iter().map(event).collect()
}

/// Each is a place among the common tokens counted from 1, or 0. The others follow in full.
fn write_spellings(out: &mut Writer, spellings: &[Spelling]) {
    let (common, mut rare) = (common_tokens(), Vec::new());
    out.size(spellings.len());
    for spelling in spellings {
        let place = common.iter().position(|known| known == spelling);
        out.size(place.map_or(0, |place| place + 1));
        rare.extend(place.is_none().then_some(spelling));
    }
    rare.iter().for_each(|(_, bytes)| out.bytes(bytes));
    rare.iter().for_each(|(id, _)| out.number((*id).into()));
}

fn read_spellings<'a>(input: &mut Reader<'a>) -> Read<Vec<Spelling<'a>>> {
    let common = common_tokens();
    let places: Vec<usize> = input.list(MAX_EVENTS, Reader::number)?;
    let rare = places.iter().filter(|&&place| place == 0);
    let rare = rare.map(|_| input.bytes()).collect::<Read<Vec<_>>>()?;
    // Checked before a spelling is copied for each use of it.
    if rare.iter().any(|bytes| bytes.len() > MAX_TOKEN_BYTES) {
        return Err(FormatError::TooLarge);
    }
    let mut rare = rare.into_iter();
    let spelling = |place: usize| match place.checked_sub(1) {
        Some(place) => common.get(place).copied().ok_or_else(malformed),
        None => Ok((input.number()?, rare.next().ok_or_else(malformed)?)),
    };
    places.into_iter().map(spelling).collect()
}
