//! The engine, mostly on the tiny random-weight model.

mod batching;
mod fetch;
#[cfg(feature = "gpu")]
mod full_size;
mod golden;
#[cfg(feature = "gpu")]
mod gpu;
mod methods;
mod real;
mod sharing;

use std::path::Path;

use engine::{Checkpoint, Device, Engine, Features, Precision, Tile, go_on};
use models::Weights;
use pollster::block_on;

const TINY: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../tests/fixtures/tiny-model"
);

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(Path::new(TINY).join(name)).expect(name)
}

/// The model in a folder, on the CPU and without a verifier.
fn load(folder: &Path, precision: Precision) -> Engine {
    load_on(folder, precision, &Device::flex())
}

fn load_on(folder: &Path, precision: Precision, device: &Device) -> Engine {
    let file = |name| std::fs::read(folder.join(name)).expect(name);
    let checkpoint = Checkpoint {
        name: "tiny".into(),
        sha256: "0".repeat(64),
        config: file("config.json"),
        tokenizer: file("tokenizer.json"),
        weights: Weights::from_checkpoint(&file("model.safetensors"), precision).unwrap(),
    };
    Engine::new(checkpoint, None, device).unwrap()
}

/// The engine, and its features of the fixture's picture.
fn tiny(precision: Precision) -> (Engine, Features) {
    let engine = load(TINY.as_ref(), precision);
    let features =
        block_on(engine.encode(&Tile::decode(&fixture("picture.png")).unwrap(), go_on)).unwrap();
    (engine, features)
}

fn rows(length: usize, tokens: &[u32]) -> Vec<decode::Row> {
    let row = |(length, &token)| decode::Row {
        sequence: 0,
        length,
        input: decode::Input::Token(token),
    };
    (length..).zip(tokens).map(row).collect()
}
