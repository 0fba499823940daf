//! Makes a retry differ from what it replaces.
//!
//! At a low temperature a model writes the same words again. So each rewind bars one token, at a
//! *fork*: a place where the model had a likely other way to go on. Barring a token where it had
//! none would force a broken sentence.

use std::{collections::BTreeMap, ops::RangeInclusive};

use crate::{DecodeError, Model, answer::Answer, draft::Draft, suspects::Suspects};

/// Swapping one of these for another changes nothing that a phrase claims.
const DETERMINERS: [&str; 12] = [
    "a", "an", "the", "his", "her", "its", "their", "some", "this", "that", "one", "another",
];

/// Which forks to favour.
#[derive(Clone, Copy)]
pub enum Lean {
    /// Near the fault, which keeps the most text.
    Late,
    /// Near the start, which changes the subject.
    Early,
}

impl Lean {
    /// What each step forward adds to a fork's score, in nats.
    fn slope(self) -> f32 {
        match self {
            Self::Late => 0.3,
            Self::Early => -0.3,
        }
    }
}

#[derive(Default)]
pub struct Forks {
    /// The tokens that may not follow each beginning of an answer.
    dead_ends: BTreeMap<Vec<u32>, Vec<u32>>,
    /// Barred everywhere: the words that led into the phrases for which a sentence was given up.
    lead_ins: Vec<u32>,
}

impl Forks {
    /// Bars the token at `position` from following the tokens before it.
    pub fn bar(&mut self, answer: &Answer, position: usize) {
        let before = answer.tokens[..position].to_vec();
        self.dead_ends
            .entry(before)
            .or_default()
            .push(answer.tokens[position]);
    }

    /// Drops the subject that led to the phrase at `start`. Without this, "The man is wearing…"
    /// comes back as "The individual is wearing…".
    pub fn bar_lead_in<M: Model>(&mut self, draft: &Draft<'_, M>, start: usize) {
        let is_participle = |token: &&u32| {
            let word = draft.reader.model.bytes(**token);
            word.starts_with(b" ")
                && word.len() > 5
                && (word.ends_with(b"ing") || word.ends_with(b"ed"))
        };
        let before = &draft.answer.tokens[start.saturating_sub(2)..start];
        self.lead_ins.extend(before.iter().rfind(is_participle));
    }

    /// The tokens that may not come next.
    pub async fn barred<M: Model>(
        &self,
        draft: &mut Draft<'_, M>,
        suspects: &Suspects,
    ) -> Result<Vec<u32>, DecodeError> {
        let Some(tried) = self.dead_ends.get(&draft.answer.tokens) else {
            return Ok(self.lead_ins.clone());
        };
        draft.predict().await?;
        Ok(with_lookalikes(
            draft,
            suspects,
            draft.answer.len(),
            [&tried[..], &self.lead_ins].concat(),
        ))
    }

    /// The position in `range` with the likeliest other way on.
    pub fn choose<M: Model>(
        &self,
        draft: &mut Draft<'_, M>,
        suspects: &Suspects,
        range: RangeInclusive<usize>,
        lean: Lean,
    ) -> usize {
        let score = |position: usize| {
            let tokens = &draft.answer.tokens;
            let mut tried = self
                .dead_ends
                .get(&tokens[..position])
                .cloned()
                .unwrap_or_default();
            tried.extend(self.lead_ins.iter().chain([&tokens[position]]));
            let barred = with_lookalikes(draft, suspects, position, tried);
            let prediction = draft.reader.prediction(position);
            let open = prediction
                .likeliest
                .iter()
                .find(|(id, _)| !barred.contains(id));
            let likelihood = open.map_or(f32::MIN, |&(_, logit)| prediction.log_probability(logit));
            (position, likelihood + lean.slope() * position as f32)
        };
        let scores: Vec<_> = range.map(score).collect();
        let best = scores.iter().max_by(|a, b| a.1.total_cmp(&b.1));
        let &(chosen, best) = best.expect("a fault lies at or after the start of its sentence");
        let miss = |other| {
            let found = scores.iter().find(|(position, _)| *position == other);
            found.map_or(f32::INFINITY, |(_, score)| best - score)
        };
        draft.witness.fork(chosen, &miss)
    }
}

/// Adds to `tried` the likely tokens at `position` that would say the same in another spelling.
fn with_lookalikes<M: Model>(
    draft: &Draft<'_, M>,
    suspects: &Suspects,
    position: usize,
    mut tried: Vec<u32>,
) -> Vec<u32> {
    let model = &draft.reader.model;
    let word = |token: u32| {
        String::from_utf8_lossy(model.bytes(token))
            .trim()
            .to_lowercase()
    };
    let tried_words: Vec<String> = tried.iter().map(|&token| word(token)).collect();
    for &(token, _) in &draft.reader.prediction(position).likeliest {
        let candidate = word(token);
        let is_lookalike = tried_words.iter().any(|other| alike(&candidate, other));
        let is_stray_space = model.bytes(token) == b" ";
        if is_lookalike || is_stray_space || suspects.is_rejected_noun(&candidate) {
            tried.push(token);
        }
    }
    tried
}

/// "dog" and "dogs", "smart" and "smartphone", "a" and "the".
fn alike(a: &str, b: &str) -> bool {
    let extends = |long: &str, short: &str| short.len() >= 3 && long.starts_with(short);
    let both_determiners = DETERMINERS.contains(&a) && DETERMINERS.contains(&b);
    (a == b && !a.is_empty()) || extends(a, b) || extends(b, a) || both_determiners
}
