//! Greedy decoding: always the likeliest token, which is sampling at temperature 0.

use trace::{EndReason, Outcome};

use crate::{DecodeError, Model, draft::Draft, sample::write_through};

pub async fn run<M: Model>(draft: &mut Draft<'_, M>) -> Result<EndReason, DecodeError> {
    write_through(draft, 0.0, |_| Outcome::Noted).await
}
