//! Pictures, packing, tokens and the verifier's file. The engine's tests hold the models to their goldens.

mod pack;
mod picture;
mod verifier;
mod vocabulary;

/// A file of the repository.
fn read(path: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))).expect(path)
}
