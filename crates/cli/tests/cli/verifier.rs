//! `train verifier`, then `caption`, `check`, `audit`, `premises` and `baseline` with the head, on the tiny model.

use std::fs;

use serde_json::{Value, json};

use crate::workshop::{DATA, assert_refused, result, workshop};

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

    // Each question needs the noised picture too.
    let contrasted = result(&folder, &format!("premises {DATA} --method vcd"));
    assert_eq!(contrasted["answers"].as_array().unwrap().len(), 6);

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
