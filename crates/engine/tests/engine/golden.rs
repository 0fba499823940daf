//! Against Python transformers in f32.

use decode::Model;
use engine::{Precision, go_on};
use pollster::block_on;
use serde::Deserialize;
use trace::{Method, Settings, View};

use crate::{fixture, rows, tiny};

#[derive(Deserialize)]
struct Golden {
    prompt: String,
    image_features: Vec<Vec<f32>>,
    forced_ids: Vec<u32>,
    logits: Vec<Vec<f32>>,
    greedy_ids: Vec<u32>,
}

fn golden() -> Golden {
    serde_json::from_slice(&fixture("golden.json")).unwrap()
}

/// The length of the difference, over the length of what is expected.
pub fn relative_error(actual: &[f32], expected: &[f32]) -> f32 {
    assert_eq!(actual.len(), expected.len());
    let gap: f32 = actual
        .iter()
        .zip(expected)
        .map(|(a, b)| (a - b).powi(2))
        .sum();
    (gap / expected.iter().map(|x| x * x).sum::<f32>()).sqrt()
}

#[test]
fn features_and_logits_match() {
    let golden = golden();
    for (precision, tolerance) in [(Precision::F32, 1e-4), (Precision::Int8, 0.06)] {
        let (engine, features) = tiny(precision);
        let values: Vec<f32> = bytemuck::pod_collect_to_vec(features.as_bytes());
        let error = relative_error(&values, &golden.image_features.concat());
        assert!(error < tolerance, "features at {precision:?}: {error}");

        let logits = block_on(engine.with_session(&features, go_on, async |session| {
            let mut outputs = vec![session.start(0, &golden.prompt).await?];
            outputs.extend(session.step(rows(0, &golden.forced_ids)).await?);
            Ok(outputs
                .into_iter()
                .flat_map(|output| output.logits)
                .collect::<Vec<_>>())
        }));
        let error = relative_error(&logits.unwrap(), &golden.logits.concat());
        assert!(error < tolerance, "logits at {precision:?}: {error}");
    }
}

#[test]
fn greedy_tokens_match() {
    let (golden, (engine, features)) = (golden(), tiny(Precision::F32));
    let settings = Settings {
        max_tokens: golden.greedy_ids.len(),
        ..Settings::new(Method::Greedy)
    };
    let mut events = Vec::new();
    block_on(engine.caption(&features, &settings, |event| events.push(event), go_on)).unwrap();
    let ids: Vec<u32> = View::of(&events)
        .kept
        .tokens
        .iter()
        .map(|token| token.id)
        .collect();
    assert_eq!(ids, golden.greedy_ids);
}
