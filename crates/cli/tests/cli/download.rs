//! Models from a mirror, the cache and packed folders.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use std::{fs, thread};

const TINY: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../tests/fixtures/tiny-model"
);

/// The address of a mirror that has the tiny model as `test/tiny`, and ignores ranges.
fn mirror() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> = BufReader::new(&stream)
                .lines()
                .map_while(Result::ok)
                .take_while(|line| !line.is_empty())
                .collect();
            let name = head[0]
                .split(' ')
                .nth(1)
                .and_then(|path| path.strip_prefix("/test/tiny/resolve/main/"));
            let (status, body) = name.map_or((404, Vec::new()), |name| {
                (200, fs::read(Path::new(TINY).join(name)).unwrap())
            });
            let head = format!(
                "HTTP/1.1 {status} X\r\nContent-Length: {}\r\nConnection: close\r\n\r\n",
                body.len()
            );
            // The client hangs up once it has read enough.
            _ = stream.write_all(&[head.as_bytes(), &body].concat());
        }
    });
    address
}

/// Standard output on success, and standard error on failure.
fn run(arguments: &[&str], hub: &str, cache: &Path) -> Result<String, String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_doubletake"));
    let output = command
        .args(arguments)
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
