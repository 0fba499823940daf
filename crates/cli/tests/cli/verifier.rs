//! `train verifier`, then `caption`, `check`, `audit`, `premises` and `baseline` with the head, on the tiny model.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

const ROOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");
const DATA: &str = "--images images --instances instances.json --captions captions.json";

/// Three labelled pictures, and a copy of the tiny model.
fn workshop() -> TempDir {
    let folder = TempDir::new().unwrap();
    let copy = |from: String, to: &str| {
        let (from, to) = (Path::new(ROOT).join(from), folder.path().join(to));
        fs::create_dir_all(&to).unwrap();
        fs::copy(&from, to.join(from.file_name().unwrap())).unwrap();
    };
    for name in ["config.json", "tokenizer.json", "model.safetensors"] {
        copy(format!("tests/fixtures/tiny-model/{name}"), "tiny");
    }
    let (mut images, mut instances, mut captions, mut categories) =
        (vec![], vec![], vec![], vec![]);
    let pictures = [
        ("dogs", "dog", "A brown dog."),
        ("cat", "cat", "A black cat."),
        ("coffee", "cup", "A white cup on a table."),
    ];
    for (id, (name, class, caption)) in pictures.into_iter().enumerate() {
        copy(format!("www/gallery/{name}.jpg"), "images");
        images.push(json!({ "id": id, "file_name": format!("{name}.jpg") }));
        categories.push(json!({ "id": id, "name": class }));
        instances.push(json!({ "image_id": id, "category_id": id }));
        captions.push(json!({ "image_id": id, "caption": caption }));
    }
    let write =
        |name, value: Value| fs::write(folder.path().join(name), value.to_string()).unwrap();
    write(
        "instances.json",
        json!({ "images": images, "annotations": instances, "categories": categories }),
    );
    write(
        "captions.json",
        json!({ "images": images, "annotations": captions }),
    );
    let pair = "filename,caption,negative_caption\ncat.jpg,A black cat.,A white cat.\n";
    fs::write(folder.path().join("pairs.csv"), pair).unwrap();
    folder
}

fn run(folder: &TempDir, line: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_doubletake"));
    command
        .args(line.split(' '))
        .args(["--json", "--model", "tiny"]);
    command
        .current_dir(folder)
        .env("DOUBLETAKE_CACHE", folder.path().join("cache"))
        .output()
        .unwrap()
}

fn result(folder: &TempDir, line: &str) -> Value {
    let output = run(folder, line);
    assert!(
        output.status.success(),
        "{line}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter()
        .next()
        .unwrap()
        .unwrap()
}

#[track_caller]
fn assert_refused(folder: &TempDir, line: &str, cause: &str) {
    let output = run(folder, line);
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        !output.status.success() && message.contains(cause),
        "{line}: {message}"
    );
}

#[test]
fn a_trained_head_drives_rewinding_and_checks_other_captions() {
    let folder = workshop();
    assert_refused(&folder, "caption images/cat.jpg", "verifier");
    assert_eq!(
        result(
            &folder,
            &format!("train verifier {DATA} --tau 0.4 --out head")
        )["pictures"],
        3
    );

    let caption = |flags: &str| {
        result(
            &folder,
            &format!("caption images/cat.jpg --verifier head --max-tokens 40 {flags}"),
        )
    };
    assert_eq!(caption("--seed 1")["settings"]["values"]["tau"], 0.4);
    assert_eq!(
        caption("--set tau=1")["tokens"],
        caption("--method greedy")["tokens"]
    );
    assert!(caption("--set tau=0")["rewinds"].as_u64() > Some(0));

    let lines = [
        ("dogs.jpg", "The image shows a brown dog and no people."),
        ("cat.jpg", "A cat. A cup."),
        ("dogs.jpg", ""),
    ];
    let lines =
        lines.map(|(image, caption)| json!({ "image": image, "caption": caption }).to_string());
    fs::write(folder.path().join("others.jsonl"), lines.join("\n")).unwrap();
    let checked = result(
        &folder,
        "check others.jsonl --images images --verifier head",
    );
    let phrases = |item: &Value| {
        let phrases = item["phrases"].as_array().unwrap();
        assert!(
            phrases
                .iter()
                .all(|phrase| (0.0..=1.0).contains(&phrase["un"].as_f64().unwrap()))
        );
        phrases
            .iter()
            .map(|phrase| phrase["text"].clone())
            .collect::<Value>()
    };
    let found: Value = checked["items"]
        .as_array()
        .unwrap()
        .iter()
        .map(phrases)
        .collect();
    assert_eq!(found, json!([["a brown dog"], ["A cat", "A cup"], []]));

    let audit = result(
        &folder,
        &format!("audit {DATA} --pairs pairs.csv --verifier head"),
    );
    let findings = audit["items"].as_array().unwrap();
    assert!(findings[0]["cases"].as_u64() > Some(0));
    assert_eq!(findings.last().unwrap()["cases"], 1);

    let premises = result(&folder, &format!("premises {DATA} --verifier head"));
    let asked = premises["answers"].as_array().unwrap();
    assert_eq!(asked.len(), 6);
    for answer in asked.iter().filter(|answer| answer["image"] == "cat.jpg") {
        assert_eq!(
            answer["fair"],
            answer["question"] == "What color is the cat?"
        );
    }

    // With no threshold to pass, the signal cannot matter.
    let baseline = result(
        &folder,
        "baseline entropy --images images --set tau=1 --max-tokens 40",
    );
    let image = baseline["image"].as_str().unwrap();
    assert_eq!(
        baseline["text"],
        result(
            &folder,
            &format!("caption images/{image} --method greedy --max-tokens 40")
        )["text"]
    );
}

#[test]
fn pictures_that_are_not_captioned_count_only_if_they_have_pairs() {
    let folder = workshop();
    let pictures = |flags: &str| {
        let line = format!("train verifier {DATA} --captioned 1 {flags}");
        result(&folder, line.trim())["pictures"].clone()
    };
    assert_eq!(pictures(""), 1);
    let pairs = ["cat", "dogs", "coffee"].map(|name| {
        json!({ "filename": name, "caption": "A bus.", "negative_caption": "A car." }).to_string()
    });
    fs::write(folder.path().join("all.jsonl"), pairs.join("\n")).unwrap();
    assert_eq!(pictures("--pairs all.jsonl"), 3);

    fs::write(
        folder.path().join("none.jsonl"),
        pairs[0].replace("cat", "bus"),
    )
    .unwrap();
    assert_refused(
        &folder,
        &format!("audit {DATA} --pairs none.jsonl"),
        "has no pair",
    );
}

#[test]
fn training_resumes_to_the_same_head_which_refuses_other_weights() {
    let folder = workshop();
    let head = || {
        result(&folder, &format!("train verifier {DATA} --out head"));
        fs::read(folder.path().join("head")).unwrap()
    };
    let whole = head();
    // As a kill leaves them: one file cut short, and one not begun.
    let mut kept = folder
        .path()
        .join("cache/passages")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path());
    fs::File::options()
        .write(true)
        .open(kept.next().unwrap())
        .unwrap()
        .set_len(9000)
        .unwrap();
    fs::remove_file(kept.next().unwrap()).unwrap();
    assert!(head() == whole);

    let weights = folder.path().join("tiny/model.safetensors");
    let mut bytes = fs::read(&weights).unwrap();
    let last_low_byte = bytes.len() - 2;
    bytes[last_low_byte] ^= 1;
    fs::write(weights, bytes).unwrap();
    assert_refused(
        &folder,
        "caption images/cat.jpg --verifier head",
        "trained for",
    );
}
