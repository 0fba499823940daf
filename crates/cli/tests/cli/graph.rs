use std::process::{Command, Output};

use serde_json::{Value, json};

fn graph_of(content: &[u8], flags: &[&str]) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_doubletake"));
    command.arg("graph").arg(file.path()).args(flags);
    command.output().unwrap()
}

#[test]
fn each_line_gets_a_graph() {
    let output = graph_of(
        "\u{feff}A red bus on a road\r\n\r\ntwo cats".as_bytes(),
        &["--json"],
    );
    assert!(output.status.success());
    let text = String::from_utf8(output.stdout).unwrap();
    let graphs: Vec<Value> = text
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    assert_eq!(
        graphs,
        [
            json!({"objects": ["bus", "road"], "attributes": [["bus", "red"]], "relations": [["bus", "on", "road"]]}),
            json!({"objects": [], "attributes": [], "relations": []}),
            json!({"objects": ["cats"], "attributes": [["cats", "2"]], "relations": []}),
        ]
    );
}

#[test]
fn without_json_the_tuples_are_in_brackets() {
    assert_eq!(graph_of(b"A red bus", &[]).stdout, b"(bus) (bus, red)\n");
}

#[test]
fn a_line_that_is_not_text_is_named() {
    let output = graph_of(b"A dog\n\xff\xd8\n", &[]);
    assert!(!output.status.success());
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(
        message.contains("line 2") && message.contains("UTF-8"),
        "{message}"
    );
}
