//! `caption --save`, `link` and `link --check`, on the tiny model.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;
use trace::{Event, Picture, correction::Correction, link};

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

fn doubletake(folder: &Path, arguments: &[&str]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_doubletake"));
    command
        .current_dir(folder)
        .env("DOUBLETAKE_CACHE", folder)
        .args(arguments);
    command.args([
        "--json",
        "--model",
        &format!("{ROOT}/tests/fixtures/tiny-model"),
    ]);
    command.output().unwrap()
}

fn json(folder: &Path, arguments: &[&str]) -> Value {
    let output = doubletake(folder, arguments);
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

fn link_to(folder: &Path, picture: &str) -> String {
    let picture = format!("{ROOT}/{picture}");
    let caption = json(
        folder,
        &[
            "caption",
            &picture,
            "--method",
            "greedy",
            "--max-tokens",
            "12",
            "--save",
            "run.json",
        ],
    );
    let url = json(folder, &["link", "run.json"])["url"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_eq!(link::from_url(&url).unwrap().view().text(), caption["text"]);
    url
}

#[test]
fn a_class_of_links_gets_a_verdict_each() {
    let folder = tempfile::tempdir().unwrap();
    let gallery = link_to(folder.path(), "www/gallery/cat.jpg");
    let own = link_to(folder.path(), "tests/fixtures/tiny-model/picture.png");
    assert!(matches!(
        link::from_url(&own).unwrap().picture,
        Picture::Own { .. }
    ));
    assert!(gallery.len() < link::CHAT_LIMIT);

    let mut edited = link::from_url(&gallery).unwrap();
    let Event::Token(token) = &mut edited.events[0] else {
        panic!("{edited:?}")
    };
    token.bytes = b" unicorn".to_vec();
    let (edited, cut) = (link::url("", &edited), &gallery[..gallery.len() - 20]);
    let mut too_long = link::from_url(&gallery).unwrap();
    too_long.settings.prompt = "🐕".repeat(3000);
    let too_long = link::url("", &too_long);
    let class =
        format!("Group 1, {gallery}\r\n\n{own}\n{edited}\n{cut}\nnot a link\n{too_long}\n{own}");
    std::fs::write(folder.path().join("class.txt"), class).unwrap();

    let report = json(folder.path(), &["link", "--check", "class.txt"]);
    let items = report["items"].as_array().unwrap();
    let verdicts: Vec<_> = items
        .iter()
        .map(|item| item["verdict"].as_str().unwrap())
        .collect();
    assert_eq!(
        verdicts,
        [
            "identical",
            "identical",
            "differs",
            "invalid",
            "invalid",
            "invalid",
            "identical"
        ]
    );
    assert_eq!(
        (&items[0]["name"], &items[1]["line"]),
        (&"Group 1".into(), &3.into())
    );
    assert!(items[3]["detail"].as_str().unwrap().contains("cut short"));
    assert!(items[5]["detail"].as_str().unwrap().contains("8192 tokens"));
}

#[test]
fn a_spreadsheet_of_links_reads_as_the_plain_list() {
    let folder = tempfile::tempdir().unwrap();
    let url = link_to(folder.path(), "www/gallery/cat.jpg");
    let report = |file: &[u8]| {
        std::fs::write(folder.path().join("class"), file).unwrap();
        json(folder.path(), &["link", "--check", "class"])
    };
    let expected = report(format!("Group é {url}").as_bytes());
    assert_eq!(expected["items"][0]["verdict"], "identical");
    let quoted = format!("\u{feff}\"Group é\",\"{url}\",\"late\"\r\n");
    let utf16: Vec<u8> = quoted.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [
        quoted.as_bytes(),
        &utf16,
        format!("Group é;{url};late").as_bytes(),
        format!("{url}\tGroup é").as_bytes(),
    ] {
        assert_eq!(report(file), expected);
    }

    let three = report(format!("A,{url},{url}\rB,{url}\r").as_bytes());
    let items = three["items"].as_array().unwrap().iter();
    let found = items.map(|it| format!("{} {} {}", it["line"], it["name"], it["verdict"]));
    let expected = [(1, "A"), (1, "A"), (2, "B")]
        .map(|(line, name)| format!(r#"{line} "{name}" "identical""#));
    assert_eq!(found.collect::<Vec<_>>(), expected);

    std::fs::write(folder.path().join("class"), "\n").unwrap();
    let empty = doubletake(folder.path(), &["link", "--check", "class"]);
    assert!(String::from_utf8_lossy(&empty.stderr).contains("class holds no links"));
}

#[test]
fn a_link_with_an_adapter_asks_for_that_file() {
    let folder = tempfile::tempdir().unwrap();
    let (folder, picture) = (folder.path(), format!("{ROOT}/www/gallery/cat.jpg"));
    let correction = Correction {
        question: "What is it?".into(),
        chosen: "A cat.".into(),
        rejected: "A dog.".into(),
    };
    let pair = correction.record(0, "cat.jpg", &std::fs::read(&picture).unwrap());
    std::fs::write(folder.join("pairs.jsonl"), pair).unwrap();
    for (out, seed) in [("mine", "0"), ("another", "1")] {
        json(
            folder,
            &[
                "train",
                "ddpo",
                "--data",
                "pairs.jsonl",
                "--out",
                out,
                "--seed",
                seed,
            ],
        );
    }
    let plain = link_to(folder, "www/gallery/cat.jpg");
    json(
        folder,
        &[
            "caption",
            &picture,
            "--method",
            "greedy",
            "--adapter",
            "mine",
            "--save",
            "run.json",
        ],
    );
    let adapted = &json(folder, &["link", "run.json"])["url"];
    let class = format!("{}\n{plain}", adapted.as_str().unwrap());
    std::fs::write(folder.join("class.txt"), class).unwrap();

    for (flags, verdict, words) in [
        (&[][..], "differs", "Give its file with --adapter"),
        (
            &["--adapter", "another"],
            "differs",
            "--adapter is another one",
        ),
        (&["--adapter", "mine"], "identical", "the same"),
    ] {
        let items = &json(folder, &[&["link", "--check", "class.txt"], flags].concat())["items"];
        assert_eq!(
            [&items[0]["verdict"], &items[1]["verdict"]],
            [verdict, "identical"]
        );
        assert!(
            items[0]["detail"].as_str().unwrap().contains(words),
            "{items}"
        );
    }
}

#[test]
fn a_file_that_is_no_run_is_named() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("notes.txt"), "hello").unwrap();
    let output = doubletake(folder.path(), &["link", "notes.txt"]);
    assert!(!output.status.success());
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        message.contains("cannot open notes.txt: it holds no Doubletake run"),
        "{message}"
    );
}
