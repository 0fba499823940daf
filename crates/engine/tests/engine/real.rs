//! The real models, which `cargo xtask test` downloads.

use std::path::{Path, PathBuf};

use decode::Model;
use engine::{Engine, Precision, Tile, go_on};
use models::{TextEncoder, Weights};
use pollster::block_on;
use serde::Deserialize;
use trace::{DEFAULT_PROMPT, Method, Settings, View};

use crate::{load, rows};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures");

fn model_folder(name: &str) -> PathBuf {
    let models = std::env::var_os("DOUBLETAKE_TEST_MODELS");
    PathBuf::from(models.expect("run this through `cargo xtask test`, which fetches the models"))
        .join(name)
}

/// The files of a folder that have this extension, sorted.
fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths
        .filter(|path| path.extension().is_some_and(|its| its == extension))
        .collect();
    paths.sort();
    paths
}

fn tile(path: &Path) -> Tile {
    Tile::decode(&std::fs::read(path).unwrap()).unwrap()
}

fn greedy(
    engine: &Engine,
    features: &engine::Features,
    max_tokens: usize,
) -> Vec<trace::ShownToken> {
    let (settings, mut events) = (
        Settings {
            max_tokens,
            ..Settings::new(Method::Greedy)
        },
        Vec::new(),
    );
    block_on(engine.caption(features, &settings, |event| events.push(event), go_on)).unwrap();
    View::of(&events).kept.tokens
}

/// `DOUBLETAKE_GOLDENS` names another folder of them, for either model.
#[test]
fn f32_gives_the_tokens_and_entropies_of_transformers() {
    #[derive(Deserialize)]
    struct Golden {
        model: PathBuf,
        greedy_ids: Vec<u32>,
        entropies: Vec<f32>,
    }
    let folder = std::env::var("DOUBLETAKE_GOLDENS").unwrap_or(format!("{FIXTURES}/goldens"));
    let mut engine = None;
    for path in files(folder.as_ref(), "png") {
        let golden: Golden =
            serde_json::from_slice(&std::fs::read(path.with_extension("json")).unwrap()).unwrap();
        let name = golden.model.file_name().unwrap().to_str().unwrap();
        let engine = engine.get_or_insert_with(|| load(&model_folder(name), Precision::F32));
        let features = block_on(engine.encode(&tile(&path), go_on)).unwrap();
        let tokens = greedy(engine, &features, golden.greedy_ids.len());

        assert_eq!(
            tokens.iter().map(|token| token.id).collect::<Vec<_>>(),
            golden.greedy_ids,
            "{path:?}"
        );
        let gaps = tokens
            .iter()
            .zip(golden.entropies)
            .map(|(token, entropy)| (token.entropy - entropy).abs());
        let gap = gaps.fold(0.0, f32::max);
        println!(
            "{}: {} tokens alike, entropies within {gap:.5}",
            path.display(),
            tokens.len()
        );
        assert!(gap < 0.01);
    }
    assert!(engine.is_some(), "{folder} holds no goldens");
}

#[test]
fn the_text_encoder_gives_the_vectors_of_transformers() {
    #[derive(Deserialize)]
    struct Golden {
        text: String,
        vector: Vec<f32>,
    }
    let goldens: Vec<Golden> = serde_json::from_slice(
        &std::fs::read(format!("{FIXTURES}/goldens/embeddings.json")).unwrap(),
    )
    .unwrap();
    let file = |name| std::fs::read(model_folder("all-MiniLM-L6-v2").join(name)).unwrap();
    let weights = Weights::from_checkpoint(&file("model.safetensors"), Precision::Int8).unwrap();
    let encoder = TextEncoder::new(&file("config.json"), &file("tokenizer.json"), weights).unwrap();

    let vectors = encoder
        .embed(
            &goldens
                .iter()
                .map(|golden| &golden.text)
                .collect::<Vec<_>>(),
        )
        .unwrap();
    for (golden, vector) in goldens.iter().zip(&vectors) {
        let cosine: f32 = golden.vector.iter().zip(vector).map(|(a, b)| a * b).sum();
        assert!(cosine > 0.999, "{}: {cosine}", golden.text);
    }
    assert_eq!(encoder.embed(&[&goldens[1].text]).unwrap()[0], vectors[1]);
}

#[test]
#[ignore = "takes minutes, and needs DOUBLETAKE_PICTURES, a folder of at least 16 JPEG files"]
fn int8_stays_close_to_f32() {
    let [exact, quick] = [Precision::F32, Precision::Int8]
        .map(|precision| load(&model_folder("SmolVLM-256M-Instruct"), precision));
    let (mut alike, mut divergence, mut count) = (0.0, 0.0, 0.0);
    for path in &files(
        std::env::var("DOUBLETAKE_PICTURES").unwrap().as_ref(),
        "jpg",
    )[..16]
    {
        let [exact, quick] = [&exact, &quick]
            .map(|engine| (engine, block_on(engine.encode(&tile(path), go_on)).unwrap()));
        let forced: Vec<u32> = greedy(quick.0, &quick.1, 128)
            .iter()
            .map(|token| token.id)
            .collect();
        let [exact, quick] = [exact, quick].map(|(engine, features)| {
            let outputs = engine.with_session(&features, go_on, async |session| {
                session.start(0, DEFAULT_PROMPT).await?;
                Ok(session.step(rows(0, &forced)).await?)
            });
            block_on(outputs).unwrap()
        });
        for (exact, quick) in exact.iter().zip(&quick) {
            let ((top, p), (quick_top, q)) =
                (log_softmax(&exact.logits), log_softmax(&quick.logits));
            alike += f64::from(top == quick_top);
            divergence += p.iter().zip(q).map(|(p, q)| p.exp() * (p - q)).sum::<f64>();
            count += 1.0;
        }
    }
    println!(
        "{count} tokens: same top token {:.4}, mean KL {:.5}",
        alike / count,
        divergence / count
    );
    assert!(alike / count >= 0.95 && divergence / count <= 0.01);
}

/// The top token, and the log-probabilities.
fn log_softmax(logits: &[f32]) -> (usize, Vec<f64>) {
    let top = (0..logits.len())
        .max_by(|&a, &b| logits[a].total_cmp(&logits[b]))
        .unwrap();
    let log_total = logits
        .iter()
        .map(|&logit| f64::from(logit).exp())
        .sum::<f64>()
        .ln();
    (
        top,
        logits
            .iter()
            .map(|&logit| f64::from(logit) - log_total)
            .collect(),
    )
}
