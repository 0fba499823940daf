//! `score`, `explain`, `eval`, `merge` and `pope`.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};
use tempfile::TempDir;

pub const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures");
const EVAL: &str = "eval --images pictures --method greedy --max-tokens 6 --json";

/// A folder with three pictures and their annotations, in which commands run.
pub struct Project(TempDir);

impl Project {
    pub fn new() -> Self {
        let project = Self(tempfile::tempdir().unwrap());
        let folder = project.0.path().join("pictures");
        fs::create_dir(&folder).unwrap();
        let names = ["coffee.png", "rocket.png", "room.png"];
        for name in names {
            fs::copy(format!("{FIXTURES}/goldens/{name}"), folder.join(name)).unwrap();
        }
        let classes = ["cup", "spoon", "dining table", "dog", "cat", "bus"];
        let images: Value = (0..3)
            .map(|id| json!({"id": id, "file_name": names[id]}))
            .collect();
        let categories: Value = (0..6)
            .map(|id| json!({"id": id, "name": classes[id]}))
            .collect();
        let annotations: Value = (0..6)
            .map(|id| json!({"image_id": id / 3, "category_id": id}))
            .collect();
        let coco = json!({"images": images, "categories": categories, "annotations": annotations});
        project.write("instances.json", &coco.to_string());
        project
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    /// With the tiny model, and with no text encoder to be had.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_doubletake"));
        command.current_dir(&self.0).args(line.split(' '));
        command
            .env("DOUBLETAKE_CACHE", "cache")
            .env("DOUBLETAKE_THREADS", "1");
        command.env("DOUBLETAKE_TEXT_ENCODER", "pictures");
        if line.starts_with("eval") {
            command.arg("--model").arg(format!("{FIXTURES}/tiny-model"));
        }
        command
    }

    pub fn with_encoder(&self, line: &str) -> Command {
        let models = std::env::var_os("DOUBLETAKE_TEST_MODELS");
        let models = models.expect("run this through `cargo xtask test`, which fetches the models");
        let mut command = self.command(line);
        command.env(
            "DOUBLETAKE_TEXT_ENCODER",
            Path::new(&models).join("all-MiniLM-L6-v2"),
        );
        command
    }

    fn run(&self, line: &str) -> String {
        succeed(&mut self.command(line))
    }

    fn json(&self, line: &str) -> Value {
        self.run(line).parse().unwrap()
    }

    /// Standard output and standard error.
    fn fail(&self, line: &str) -> (String, String) {
        let Output {
            status,
            stdout,
            stderr,
        } = self.command(line).output().unwrap();
        assert!(!status.success());
        (
            String::from_utf8(stdout).unwrap(),
            String::from_utf8(stderr).unwrap(),
        )
    }
}

pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn score_ranks_a_paraphrase_above_a_wrong_caption_in_input_order() {
    let project = Project::new();
    let captions = [
        "A sofa by the seashore.",
        "A couch on a beach.",
        "A truck in a tunnel.",
    ];
    let lines = captions.map(|caption| json!({"image": "a.jpg", "caption": caption}).to_string());
    project.write("captions.jsonl", &lines.join("\n"));
    project.write("refs.csv", "Image;Caption\r\na.jpg;A couch on a beach.\r\n");
    let line = "score captions.jsonl --refs refs.csv --json --items-csv items.csv";
    let result: Value = succeed(&mut project.with_encoder(line)).parse().unwrap();
    let f = [0, 1, 2].map(|item| result["items"][item]["f"].as_f64().unwrap());
    assert!(f[0] > 0.6 && f[1] == 1.0 && f[2] < 0.4, "{f:?}");
    assert_eq!(project.read("items.csv").lines().count(), 4);
}

#[test]
fn explain_names_what_was_invented() {
    let project = Project::new();
    let text = succeed(
        project
            .with_encoder("explain")
            .args(["A red bus and a piano.", "A blue bus."]),
    );
    for line in [
        "matched   0.00  bus",
        "invented  1.00  piano",
        "invented  1.00  red bus",
    ] {
        assert!(text.contains(line), "{text}");
    }
}

#[test]
fn chair_needs_no_model() {
    let project = Project::new();
    project.write(
        "captions.csv",
        "image,caption\ncoffee.png,A mug and a fork.",
    );
    let result = project.json("score captions.csv --instances instances.json --json");
    assert_eq!(
        (&result["chair_s"], &result["chair_i"]),
        (&json!(1.0), &json!(0.5))
    );
    assert_eq!(result["items"][0]["false_mentions"], json!(["fork"]));
}

#[test]
fn shards_and_a_resumed_run_equal_the_whole_run() {
    let project = Project::new();
    let eval = |flags: &str| project.json(&format!("{EVAL} --instances instances.json {flags}"));
    let whole = eval("--out whole.jsonl");
    assert_eq!(whole["items"][2]["image"], "room.png");
    assert!(whole["steps_per_token"].is_number() && whole["coverage"].is_number());

    let saved = project.read("whole.jsonl");
    project.write("cut.jsonl", &saved[..saved.len() - 9]);
    assert_eq!(eval("--out cut.jsonl"), whole);
    assert_eq!(project.read("cut.jsonl"), saved);

    eval("--shard 1/2 --out 1.jsonl");
    eval("--shard 2/2 --out 2.jsonl");
    assert!(
        project
            .fail("merge 1.jsonl")
            .1
            .contains("2 of the run's 3 jobs")
    );
    project.write("greedy.jsonl", &project.run("merge 2.jsonl 1.jsonl"));
    assert_eq!(
        project.json("score greedy.jsonl --instances instances.json --json"),
        whole
    );
}

#[test]
fn another_runs_file_is_left_as_it_is() {
    let project = Project::new();
    project.run(&format!("{EVAL} --limit 1 --out run.jsonl"));
    project.write("notes.txt", "Not a run");
    for (name, cause) in [
        ("run.jsonl", "\"seed\" is 0, not 5"),
        ("notes.txt", "not part of a run"),
    ] {
        let before = project.read(name);
        let (_, error) = project.fail(&format!("{EVAL} --limit 1 --seed 5 --out {name}"));
        assert!(error.contains(cause), "{error}");
        assert_eq!(project.read(name), before);
    }
}

#[test]
fn a_broken_picture_is_named_and_the_others_are_measured() {
    let project = Project::new();
    project.write("pictures/rocket.png", "<html>");
    let (output, error) = project.fail(EVAL);
    assert!(error.contains("rocket.png"), "{error}");
    assert_eq!(
        output.parse::<Value>().unwrap()["items"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
}

#[test]
fn generated_pope_questions_are_asked_and_scored() {
    let project = Project::new();
    project.write(
        "pope.jsonl",
        &project.run("pope --instances instances.json --kind popular"),
    );
    let result = project.json(&format!(
        "{EVAL} --questions pope.jsonl --limit 2 --samples 2"
    ));
    let items = result["items"].as_array().unwrap();
    assert_eq!(
        items
            .iter()
            .map(|item| &item["answers"][0])
            .collect::<Vec<_>>(),
        ["yes", "yes", "no", "no"]
    );
    assert!(result["yes_ratio"].is_number() && result["pass_at_2"].is_number());
}
