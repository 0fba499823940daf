//! The probe that reads one answer twice, with the picture and without.

use trace::{MAX_TOKENS, probe::Weight};

use crate::reader::{PASS, rows};
use crate::{DecodeError, Input, Model, Output, Sight, prediction::Prediction};

/// Each token's log-probability after `question`, under the model's picture and under its second one.
pub async fn weigh(
    model: &mut impl Model,
    question: &str,
    tokens: &[u32],
) -> Result<Vec<Weight>, DecodeError> {
    if tokens.len() > MAX_TOKENS {
        return Err(DecodeError::LongText(tokens.len()));
    }
    let inputs: Vec<Input> = tokens.iter().copied().map(Input::Token).collect();
    let mut logs = [Vec::new(), Vec::new()];
    for (sequence, sight) in [Sight::Plain, Sight::SecondPicture].into_iter().enumerate() {
        model.look(sequence, sight)?;
        let first = model.start(sequence, question).await?;
        logs[sequence].extend(
            tokens
                .first()
                .map(|&token| log_probability(first, token))
                .transpose()?,
        );
        for from in (0..tokens.len().saturating_sub(1)).step_by(PASS) {
            let fed = &inputs[..(from + PASS).min(tokens.len() - 1)];
            let outputs = model.step(rows(sequence, fed, from).collect()).await?;
            for (output, &next) in outputs.into_iter().zip(&tokens[from + 1..]) {
                logs[sequence].push(log_probability(output, next)?);
            }
        }
    }
    let [seen, blank] = logs;
    Ok(seen
        .into_iter()
        .zip(blank)
        .map(|(seen, blank)| Weight { seen, blank })
        .collect())
}

fn log_probability(output: Output, token: u32) -> Result<f32, DecodeError> {
    if token as usize >= output.logits.len() {
        return Err(DecodeError::UnknownToken(token));
    }
    Ok(Prediction::new(output)?.log_probability_of(token))
}
