//! A few steps of each recipe on the tiny model, and the commands that then take the adapter.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};
use tempfile::TempDir;
use trace::Fingerprint;
use trace::adapter::SHIPPED;
use trace::correction::Correction;

use crate::workshop::{DATA, ROOT, assert_refused, command, result, workshop};

/// Trains to the file `out`, and expects the loss to have fallen.
fn learn(folder: &TempDir, line: &str) -> Value {
    let trained = result(folder, &format!("train {line} --out out"));
    let losses = trained["losses"].as_array().unwrap();
    let [first, last] = [0, losses.len() - 1].map(|at| losses[at].as_f64().unwrap());
    assert!(last < 0.95 * first, "{line}: {losses:?}");
    trained
}

fn write(folder: &TempDir, name: &str, text: impl ToString) {
    fs::write(folder.path().join(name), text.to_string()).unwrap();
}

/// A pair for each of these pictures.
fn write_pairs(folder: &TempDir, pictures: &[&str]) {
    let record = |(index, name): (usize, &&str)| {
        let correction = Correction {
            question: "What is it?".into(),
            chosen: "It is a cat on a mat.".into(),
            rejected: "It is a dog on a mat.".into(),
        };
        let picture = fs::read(folder.path().join("images").join(name)).unwrap();
        correction.record(index, name, &picture) + "\n"
    };
    let records: String = pictures.iter().enumerate().map(record).collect();
    write(folder, "pairs", records);
}

#[test]
fn reverse_learns_a_conversation_and_then_doubts_by_its_own_tags() {
    let folder = workshop();
    let talk = |answer: &str| {
        let messages = [("human", "<image>\nWhat?"), ("gpt", answer)];
        let messages = messages.map(|(from, value)| json!({ "from": from, "value": value }));
        json!({ "image": "cat.jpg", "conversations": messages })
    };
    write(
        &folder,
        "talk.json",
        json!([talk("<SPAN>A cat</CN>."), talk("<SPAN>A dog</UN>")]),
    );
    let line = "reverse --images images --data talk.json --epochs 40 --rate 0.02 --tau 0.4";
    let trained = learn(&folder, line);

    let caption = result(
        &folder,
        "caption images/cat.jpg --adapter out --prompt What?",
    );
    assert_eq!(caption["text"], "A cat.");
    assert_eq!(caption["settings"]["values"]["tau"], 0.4);
    let adapter = json!({ "recipe": "reverse", "hash": trained["hash"], "writes_tags": true });
    assert_eq!(caption["source"]["adapter"], adapter);

    write(
        &folder,
        "texts.csv",
        "image,caption\ncat.jpg,A cat.\ncat.jpg,A dog.\n",
    );
    let checked = result(
        &folder,
        "check texts.csv --images images --adapter out --prompt What?",
    );
    let un = |item: usize| checked["items"][item]["phrases"][0]["un"].as_f64().unwrap();
    assert!(un(0) < 0.2 && un(1) > 0.8, "{checked}");

    let audit = result(&folder, &format!("audit {DATA} --adapter out"));
    assert!(audit["items"].to_string().contains("balanced tags"));
    assert_refused(
        &folder,
        &format!("train verifier {DATA} --adapter out"),
        "no verifier",
    );
}

#[test]
fn perturb_learns_from_passages_and_can_carry_its_own_head() {
    let folder = workshop();
    write(
        &folder,
        "own.csv",
        "image,passage,answer\ncat.jpg,A dog.,A cat.\ndogs.jpg,A cat.,\n",
    );
    learn(&folder, "perturb --images images --data own.csv --epochs 4");
    learn(&folder, &format!("perturb {DATA} --epochs 4"));
    let misled = result(
        &folder,
        &format!("mislead {DATA} --method greedy --adapter out"),
    );
    assert_eq!(misled["items"][0]["name"], "adopted: all false claims");

    assert_refused(&folder, "caption images/cat.jpg --adapter out", "verifier");
    result(
        &folder,
        &format!("train verifier {DATA} --adapter out --tau 0.2 --out both"),
    );
    let caption = |flags: &str| {
        result(
            &folder,
            &format!("caption images/cat.jpg --max-tokens 20 {flags}"),
        )
    };
    assert_eq!(caption("--adapter both")["settings"]["values"]["tau"], 0.2);
    let entropy = |flags: &str| caption(&format!("{flags} greedy"))["tokens"][0]["entropy"].clone();
    assert_eq!(
        entropy("--adapter both --method"),
        entropy("--adapter out --method")
    );
    assert_ne!(entropy("--adapter both --method"), entropy("--method"));
}

#[test]
fn the_labels_correct_what_a_model_invents() {
    let folder = workshop();
    // The tiny model babbles, so the captions that the recipes keep are replaced.
    result(&folder, &format!("train reverse {DATA}"));
    for entry in fs::read_dir(folder.path().join("cache/passages")).unwrap() {
        let path = entry.unwrap().path();
        let caption =
            json!({ "text": " It is sunny. A cat sits here. It is warm.", "is_finished": true });
        match fs::read(&path).unwrap().starts_with(b"{") {
            true => fs::write(path, caption.to_string()).unwrap(),
            false => fs::remove_file(path).unwrap(),
        }
    }
    // Only one of the three pictures has a cat.
    assert_eq!(
        learn(&folder, &format!("ddpo {DATA} --epochs 4 --rate 0.01"))["samples"],
        2
    );
    assert_eq!(
        learn(&folder, &format!("reverse {DATA} --epochs 4"))["samples"],
        3
    );
}

#[test]
fn a_killed_run_resumes_and_ends_with_the_same_adapter_on_any_threads() {
    let (killed, whole) = (workshop(), workshop());
    let line = "ddpo --data pairs --epochs 100";
    for folder in [&killed, &whole] {
        write_pairs(folder, &["cat.jpg", "dogs.jpg", "coffee.jpg"]);
    }
    let mut child = command(&killed, &format!("train {line} --threads 2"));
    let mut child = child.stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap().starts_with("Step 1 of 100: loss 0.693")));
    child.kill().unwrap();
    child.wait().unwrap();

    let (resumed, straight) = (
        learn(&killed, &format!("{line} --threads 3")),
        learn(&whole, &format!("{line} --threads 1")),
    );
    assert!(resumed["resumed_at"].as_u64() > Some(0) && straight["resumed_at"] == 0);
    assert_eq!(resumed["hash"], straight["hash"]);
    // Other settings are another run.
    assert_eq!(
        learn(&killed, &format!("{line} --gamma 1"))["resumed_at"],
        0
    );
}

#[cfg(feature = "gpu")]
#[test]
fn the_gpu_takes_the_same_steps() {
    let folder = workshop();
    write_pairs(&folder, &["cat.jpg"]);
    let [cpu, gpu] = ["cpu", "gpu"].map(|device| {
        let line = format!("ddpo --data pairs --epochs 3 --rate 0.005 --device {device}");
        learn(&folder, &line)["losses"][2].as_f64().unwrap()
    });
    assert!((cpu - gpu).abs() < 0.02, "{cpu} and {gpu}");
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let folder = workshop();
    write_pairs(&folder, &["cat.jpg"]);
    let large = fs::File::create(folder.path().join("large")).unwrap();
    large.set_len(300_000_000).unwrap();
    write(&folder, "own.csv", "image,passage\nbird.jpg,A dog.\n");
    write(
        &folder,
        "long.csv",
        format!("image,passage,answer\ncat.jpg,{},No.\n", "x y ".repeat(900)),
    );
    for (line, cause) in [
        (
            "caption images/cat.jpg --adapter dpo",
            "none of reverse, perturb, ddpo",
        ),
        (
            "caption images/cat.jpg --adapter ddpo",
            "trained for SmolVLM-256M-Instruct",
        ),
        (
            "caption images/cat.jpg --adapter pairs",
            "no whole safetensors file",
        ),
        (
            "caption images/cat.jpg --adapter tiny/model.safetensors",
            "holds no adapter",
        ),
        (
            "caption images/cat.jpg --adapter large",
            "limit for an adapter is 200 MB",
        ),
        ("train ddpo --data pairs --first-block 3", "no block 3"),
        (
            "train ddpo --data pairs --out missing/out",
            "cannot write missing/out",
        ),
        ("train ddpo --data own.csv", "chosen"),
        ("train perturb --data own.csv", "--images"),
        (
            "train perturb --data own.csv --images images",
            "no picture called bird.jpg",
        ),
        (
            "train perturb --data long.csv --images images",
            "limit of 1024 tokens",
        ),
    ] {
        assert_refused(&folder, line, cause);
    }
}

#[test]
fn the_shipped_adapters_are_small_and_are_the_ones_that_links_name() {
    for shipped in SHIPPED {
        let file = fs::read(format!("{ROOT}/www/{}", shipped.file())).unwrap();
        let found = (file.len() as u64, Fingerprint::of(&file).to_string());
        assert_eq!(found, (shipped.bytes, shipped.hash.to_owned()));
        assert!(shipped.bytes < 10_000_000);
        assert_eq!(
            models::Adapter::open(&file).unwrap().card.recipe,
            shipped.name
        );
    }
}
