use std::process::Command;

const TINY: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../tests/fixtures/tiny-model"
);

fn bench(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_doubletake"));
    command.args(["bench", "--json"]).args(arguments);
    command
}

#[test]
fn the_cpu_is_timed_and_dispatches_nothing() {
    let cache = tempfile::tempdir().unwrap();
    let mut command = bench(&["--model", TINY]);
    let output = command
        .env("DOUBLETAKE_CACHE", cache.path())
        .output()
        .unwrap();
    let figures: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert!(figures["first_token_s"].as_f64().unwrap() > 0.0);
    assert!(figures["tokens_per_s"].as_f64().unwrap() > 0.0);
    assert_eq!(figures["dispatches_per_token"], 0.0);
    assert_eq!(figures["readbacks_per_token"], 0.0);
}

#[test]
#[cfg(target_os = "linux")]
fn a_machine_without_a_gpu_is_told_so() {
    let mut command = bench(&["--device", "gpu", "--random-weights"]);
    let output = command
        .env("VK_DRIVER_FILES", "no-driver.json")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("there is no GPU to use"));
}
