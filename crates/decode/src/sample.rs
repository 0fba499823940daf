//! Sampling: draw each token in proportion to its probability, sharpened by a temperature.

use trace::{EndReason, Outcome, method::TEMPERATURE};

use crate::{
    DecodeError, Model,
    draft::{Claim, Draft},
};

pub async fn run<M: Model>(draft: &mut Draft<'_, M>) -> Result<EndReason, DecodeError> {
    let temperature = draft.settings.get(&TEMPERATURE) as f32;
    write_through(draft, temperature, |_| Outcome::Noted).await
}

/// Writes to the end and never looks back. Phrases are judged for the record only.
pub async fn write_through<M: Model>(
    draft: &mut Draft<'_, M>,
    temperature: f32,
    judge: impl Fn(&Claim) -> Outcome,
) -> Result<EndReason, DecodeError> {
    loop {
        let end = draft.write(temperature, &[]).await?;
        while let Some(claim) = draft.next_claim(end).await? {
            draft.record(&claim, judge(&claim));
        }
        if let Some(end) = end {
            return Ok(draft.finish(end));
        }
    }
}
