//! Decoding methods over a small model trait.
//!
//! Each method is one file. `greedy`, `sample`, `reverse` and `posthoc` write into a draft, which
//! reports every step as a [`trace::Event`]. `lead`, `vcd`, `memvr`, `sid` and `dola` each change
//! how one token is chosen or fed, beneath the draft, so `reverse` can rewind over them.

mod answer;
mod base;
mod contrast;
mod dola;
mod draft;
mod forks;
mod greedy;
mod lead;
mod logits;
mod memvr;
mod model;
mod posthoc;
mod prediction;
mod reader;
mod reproduce;
mod reverse;
mod sample;
mod sampler;
mod sid;
mod suspects;
mod vcd;
mod weigh;
mod witness;

use trace::{End, EndReason, Event, MAX_TOKENS, Method, Outcome, Settings, SettingsError};

use crate::{draft::Draft, witness::Witness};
pub use model::{Anchor, Input, Model, ModelError, Output, Row, Sight};
pub use reproduce::reproduce;
pub use weigh::weigh;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum DecodeError {
    #[error(transparent)]
    Settings(#[from] SettingsError),
    #[error(transparent)]
    Model(#[from] ModelError),
    #[error("the model gave a value that is not a number")]
    NotANumber,
    #[error("token {0} is not in this model's vocabulary")]
    UnknownToken(u32),
    #[error("the text has {0} tokens, and at most {MAX_TOKENS} can be checked")]
    LongText(usize),
}

/// Writes an answer by the method that `settings` names. The last event is always an
/// [`Event::End`], also when the model is cancelled.
pub async fn run(
    model: &mut impl Model,
    settings: &Settings,
    mut on_event: impl FnMut(Event),
) -> Result<(), DecodeError> {
    witnessed(model, settings, &mut on_event).await
}

/// Has the verifier read a given answer to `question`, in batched passes. The events are those of
/// a run whose tokens are all forced.
pub async fn check(
    model: &mut impl Model,
    question: &str,
    tokens: &[u32],
    mut on_event: impl FnMut(Event),
) -> Result<(), DecodeError> {
    if tokens.len() > MAX_TOKENS {
        return Err(DecodeError::LongText(tokens.len()));
    }
    let settings = Settings {
        prompt: question.to_owned(),
        prefix: tokens.to_vec(),
        max_tokens: MAX_TOKENS,
        ..Settings::new(Method::Greedy)
    };
    settings.validate()?;
    let mut draft = Draft::new(model, &settings, &mut on_event);
    let result = async {
        draft.write_given().await?;
        while let Some(claim) = draft.next_claim(Some(EndReason::Finished)).await? {
            draft.record(&claim, Outcome::Noted);
        }
        Ok(EndReason::Finished)
    }
    .await;
    conclude(draft, result)
}

async fn witnessed(
    model: &mut impl Model,
    settings: &Settings,
    witness: &mut dyn Witness,
) -> Result<(), DecodeError> {
    settings.validate()?;
    let mut draft = Draft::new(model, settings, witness);
    let result = async {
        draft.write_given().await?;
        match settings.method {
            Method::Greedy => greedy::run(&mut draft).await,
            Method::Sample
            | Method::Lead
            | Method::Vcd
            | Method::Memvr
            | Method::Sid
            | Method::Dola => sample::run(&mut draft).await,
            Method::Reverse => reverse::run(&mut draft).await,
            Method::Posthoc => posthoc::run(&mut draft).await,
        }
    }
    .await;
    conclude(draft, result)
}

fn conclude<M>(draft: Draft<M>, result: Result<EndReason, DecodeError>) -> Result<(), DecodeError> {
    let reason = match result {
        Err(DecodeError::Model(ModelError::Cancelled)) => EndReason::Stopped,
        other => other?,
    };
    let decoder_steps = draft.reader.steps;
    draft.witness.see(Event::End(End {
        reason,
        decoder_steps,
    }));
    Ok(())
}

/// The entropy of a step's distribution, in nats.
pub fn entropy(output: &Output) -> Result<f32, DecodeError> {
    Ok(prediction::Prediction::new(output.clone())?.entropy)
}

/// How many decoder steps one token takes: two if the method has a second branch.
pub fn branches(settings: &Settings) -> usize {
    base::of(settings).sights().len()
}
