//! The baseline for resampling: write everything, then delete each sentence with a doubted
//! phrase. It uses the same verifier, but can only say less.

use std::ops::Range;

use trace::{
    Cut, CutReason, EndReason, Event, Outcome,
    method::{TAU, TEMPERATURE},
};

use crate::{DecodeError, Model, draft::Draft, sample::write_through};

pub async fn run<M: Model>(draft: &mut Draft<'_, M>) -> Result<EndReason, DecodeError> {
    let tau = draft.settings.get(&TAU) as f32;
    let temperature = draft.settings.get(&TEMPERATURE) as f32;
    let end = write_through(draft, temperature, |claim| claim.judge(tau)).await?;

    let is_doubted = |sentence: &Range<usize>| {
        let mut claims = draft.claims.iter();
        claims.any(|claim| {
            sentence.contains(&claim.positions.start) && claim.judge(tau) == Outcome::Doubted
        })
    };
    let mut sentences = draft.answer.sentences();
    sentences.retain(|sentence| sentence.start >= draft.given() && is_doubted(sentence));
    // Last first, so that no deletion moves the next.
    for positions in sentences.into_iter().rev() {
        let reason = CutReason::Doubted;
        draft.witness.see(Event::Cut(Cut { positions, reason }));
    }
    Ok(end)
}
