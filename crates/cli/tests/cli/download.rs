//! Models from a mirror, the cache and packed folders.

use std::path::Path;
use std::process::Command;
use std::{fs, thread};

use crate::mirror::{Act, Mirror, TINY};

fn mirror() -> String {
    Mirror::start(&[]).address
}

/// Standard output on success, and standard error on failure.
fn run(arguments: &[&str], hub: &str, cache: &Path) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_doubletake"));
    let output = command
        .args(arguments)
        // Nothing may be needed from the checkout.
        .current_dir(std::env::temp_dir())
        .env("HF_ENDPOINT", hub)
        .env("DOUBLETAKE_CACHE", cache)
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    if output.status.success() {
        Ok(text(output.stdout))
    } else {
        Err(text(output.stderr))
    }
}

fn caption(model: &str, hub: &str, cache: &Path) -> Result<String, String> {
    run(
        &[
            "caption",
            &format!("{TINY}/picture.png"),
            "--method",
            "greedy",
            "--max-tokens",
            "8",
            "--model",
            model,
        ],
        hub,
        cache,
    )
}

#[test]
fn a_mirror_the_cache_and_a_packed_folder_give_the_original_folders_caption() {
    let (cache, hub) = (tempfile::tempdir().unwrap(), mirror());
    let (cache, empty_hub) = (cache.path(), format!("{hub}/empty"));
    let expected = Ok(caption(TINY, &empty_hub, cache).unwrap());
    assert_eq!(caption("test/tiny", &hub, cache), expected);
    assert_eq!(caption("test/tiny", &empty_hub, cache), expected);

    let out = cache.join("site");
    let packed = run(
        &[
            "pack",
            "--model",
            "test/tiny",
            "--out",
            out.to_str().unwrap(),
        ],
        &empty_hub,
        cache,
    )
    .unwrap();
    assert_eq!(caption(packed.trim(), &empty_hub, cache), expected);
}

#[test]
fn a_model_that_cannot_be_had_is_named_with_the_cause() {
    let (cache, hub) = (tempfile::tempdir().unwrap(), mirror());
    let error = |model| caption(model, &hub, cache.path()).unwrap_err();
    assert!(
        error("test/other")
            .contains("test/other/resolve/main/config.json: the server has no such file")
    );
    assert!(error("./nowhere").contains("there is no folder or model \"./nowhere\""));
    assert!(error(cache.path().to_str().unwrap()).contains("config.json"));
}

#[test]
fn a_cache_that_cannot_be_written_does_not_stop_a_caption() {
    let not_a_folder = tempfile::NamedTempFile::new().unwrap();
    assert!(
        !caption("test/tiny", &mirror(), not_a_folder.path())
            .unwrap()
            .trim()
            .is_empty()
    );
}

/// The first byte of each request for the weights, in a download that must give the right caption.
fn survives(script: &[Act]) -> Vec<usize> {
    let (cache, mirror) = (tempfile::tempdir().unwrap(), Mirror::start(script));
    let expected = caption(TINY, &mirror.address, cache.path()).unwrap();
    assert_eq!(
        caption("test/tiny", &mirror.address, cache.path()),
        Ok(expected)
    );
    mirror.starts.try_iter().collect()
}

#[test]
fn a_download_outlasts_cuts_errors_redirects_and_a_server_without_ranges() {
    use Act::*;
    let script = [
        CutAfter(5000),
        Status(500),
        Status(429),
        Redirect,
        CutAfter(70),
        IgnoreRange,
    ];
    assert_eq!(survives(&script)[..6], [0, 5000, 5000, 5000, 5000, 5070]);
}

#[test]
fn a_download_outlasts_silence_before_and_within_an_answer() {
    // Each takes a minute, so they wait together.
    let within = thread::spawn(|| survives(&[Act::SilentAfter(5000)]));
    assert_eq!(survives(&[Act::Silent])[..2], [0, 0]);
    assert_eq!(within.join().unwrap()[..2], [0, 5000]);
}

#[test]
fn an_error_page_is_refused_and_leaves_no_trace() {
    let (cache, hub) = (
        tempfile::tempdir().unwrap(),
        Mirror::start(&[Act::Html]).address,
    );
    let error = caption("test/tiny", &hub, cache.path()).unwrap_err();
    assert!(error.contains("no safetensors file"), "{error}");
    assert_eq!(caption("test/tiny", &hub, cache.path()).err(), None);
}

#[test]
fn other_weights_under_a_known_name_are_neither_run_nor_kept() {
    let cache = tempfile::tempdir().unwrap();
    let error = caption("SmolVLM-256M-Instruct", &mirror(), cache.path()).unwrap_err();
    assert!(
        error.contains("model.safetensors: its SHA-256 is"),
        "{error}"
    );
    let folder = cache.path().join("models/SmolVLM-256M-Instruct-int8");
    assert_eq!(fs::read_dir(folder).unwrap().count(), 0);
}

#[test]
fn two_commands_can_download_at_once_and_a_damaged_cache_mends_itself() {
    let (cache, hub) = (tempfile::tempdir().unwrap(), mirror());
    let run = || caption("test/tiny", &hub, cache.path()).unwrap();
    let [first, second] = thread::scope(|scope| {
        [scope.spawn(run), scope.spawn(run)].map(|each| each.join().unwrap())
    });
    assert_eq!(first, second);
    fs::write(
        cache
            .path()
            .join("models/test--tiny-int8/piece-00.safetensors"),
        "cut",
    )
    .unwrap();
    assert_eq!(run(), first);
}
