//! Inputs beyond a limit are refused with their cause, under a cap on memory and processor time.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::mirror::TINY;

/// Runs `doubletake` in `folder`, and expects an ordinary failure that says `cause`.
#[track_caller]
fn assert_refused(folder: &Path, megabytes: u64, arguments: &[&str], cause: &str) {
    let caps = format!("ulimit -d {} && ulimit -t 10", megabytes * 1000);
    let output = Command::new("sh")
        .args(["-c", &format!(r#"{caps} && exec "$0" "$@""#)])
        .arg(env!("CARGO_BIN_EXE_doubletake"))
        .args(arguments)
        .current_dir(folder)
        .env("DOUBLETAKE_CACHE", folder)
        .output()
        .unwrap();
    let error = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{error}");
    assert!(error.contains(cause), "{error}");
}

fn caption<'a>(picture: &'a str, prompt: &'a str) -> [&'a str; 10] {
    [
        "caption",
        picture,
        "--prompt",
        prompt,
        "--model",
        TINY,
        "--method",
        "greedy",
        "--threads",
        "1",
    ]
}

#[test]
fn too_many_pixels_and_too_large_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    let mut jpeg = fs::read(format!("{TINY}/../pictures/colour.baseline.jpg")).unwrap();
    // The frame's header holds its marker, length and precision, then the height and the width.
    let frame = jpeg
        .windows(2)
        .position(|pair| pair == [0xff, 0xc0])
        .unwrap();
    jpeg[frame + 5..frame + 9].copy_from_slice(&[11_400u16.to_be_bytes(); 2].concat());
    fs::write(folder.join("huge.jpg"), jpeg).unwrap();
    assert_refused(folder, 100, &caption("huge.jpg", "Hi."), "128 megapixels");

    let film = fs::File::create(folder.join("film.jpg")).unwrap();
    film.set_len(4_000_000_000).unwrap();
    assert_refused(folder, 100, &caption("film.jpg", "Hi."), "512 MB");
}

#[test]
fn a_prompt_of_too_many_characters_or_tokens() {
    let (folder, picture) = (tempfile::tempdir().unwrap(), format!("{TINY}/picture.png"));
    for (prompt, cause) in [
        ("a".repeat(4001), "at most 4000"),
        ("🐕".repeat(3000), "8192 tokens"),
    ] {
        assert_refused(folder.path(), 100, &caption(&picture, &prompt), cause);
    }
}

#[test]
fn a_run_that_inflates_past_the_limit() {
    let folder = tempfile::tempdir().unwrap();
    let run = format!(
        r#"{{"format":"doubletake-run"{}}}"#,
        " ".repeat(trace::MAX_INFLATED)
    );
    fs::write(folder.path().join("run.json"), run).unwrap();
    assert_refused(folder.path(), 100, &["link", "run.json"], "more than 8 MB");
}

#[test]
fn a_table_of_too_many_rows_or_bytes() {
    let folder = tempfile::tempdir().unwrap();
    for (row, count, cause) in [
        (
            "a.jpg,A dog\n".to_owned(),
            3_000_000,
            "limit of 1000000 rows",
        ),
        (
            format!("a.jpg,{}\n", "dog ".repeat(250)),
            128_000,
            "limit of 128 MB",
        ),
    ] {
        fs::write(
            folder.path().join("big.csv"),
            format!("image,caption\n{}", row.repeat(count)),
        )
        .unwrap();
        assert_refused(
            folder.path(),
            700,
            &["score", "big.csv", "--refs", "big.csv"],
            cause,
        );
    }
}
