//! The engine on the tiny random-weight model.

mod batching;
mod golden;
mod sharing;

use engine::{Checkpoint, Device, Engine, Features, Precision, Tile, go_on};
use models::Weights;
use pollster::block_on;

fn fixture(name: &str) -> Vec<u8> {
    let folder = concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/../../tests/fixtures/tiny-model"
    );
    std::fs::read(format!("{folder}/{name}")).expect(name)
}

/// The engine, and its features of the fixture's picture.
fn tiny(precision: Precision) -> (Engine, Features) {
    let checkpoint = Checkpoint {
        name: "tiny".into(),
        sha256: "0".repeat(64),
        config: fixture("config.json"),
        tokenizer: fixture("tokenizer.json"),
        weights: Weights::from_checkpoint(&fixture("model.safetensors"), precision).unwrap(),
    };
    let engine = Engine::new(checkpoint, &Device::flex()).unwrap();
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
