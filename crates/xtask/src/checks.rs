//! Linters, tests and the benchmark.

use std::{
    fs,
    path::{Path, PathBuf, absolute},
    process::Command,
};

use anyhow::{Result, ensure};

use crate::{
    shell::{
        Run,
        Search::{Installed, System},
        root, target_folder,
    },
    site::Part,
    tools,
};

const DENY: [&str; 4] = ["--all-targets", "--", "-D", "warnings"];

pub fn lint() -> Result<()> {
    tools::rust_linters()?;
    System.command("cargo fmt --all --check").run()?;

    tools::node_packages()?;
    System.command("npm run --silent lint").run()?;

    tools::python_linters()?;
    Installed.command("ruff check --no-cache").run()?;
    Installed.command("ruff format --check --no-cache").run()?;
    let mut mypy = Installed
        .command("mypy . --ignore-missing-imports --disallow-untyped-defs --exclude-gitignore");
    mypy.arg("--cache-dir")
        .arg(target_folder().join("mypy"))
        .run()?;

    // Each selection is one that the builds use too, so that macros are not compiled again.
    System.command("cargo clippy -p xtask").args(DENY).run()?;
    System.command("cargo clippy --release").args(DENY).run()?;
    tools::wasm_rust()?;
    Part::Page.cargo("clippy").args(DENY).run()?;
    Part::Gpu.cargo("clippy").args(DENY).run()
}

pub fn native_tests() -> Result<()> {
    tools::vulkan_driver()?;
    let mut test = System.command("cargo test --release");
    test.env("DOUBLETAKE_TEST_MODELS", tools::test_models()?)
        .run()
}

pub fn browser_tests(filter: &[String]) -> Result<()> {
    tools::vulkan_driver()?;
    let mut tests = playwright("behaviours")?;
    tests.envs(tools::firefox()?.map(|path| ("FIREFOX", path)));
    tests.envs(tools::webkit()?.map(|path| ("WEBKIT", path)));
    tests.args(filter).run()
}

pub fn prepared_peer(folder: &Path) -> Result<PathBuf> {
    let folder = absolute(folder)?;
    for file in ["bench.mjs", "node_modules", "www/decoder_int8.onnx"] {
        let path = folder.join(file);
        ensure!(
            path.exists(),
            "{} is missing: prepare the peer as its README says",
            path.display()
        );
    }
    Ok(folder)
}

pub fn bench(peer: Option<&Path>, extremes: bool) -> Result<()> {
    let figures = root().join("target/bench.json");
    let mut bench = playwright("bench")?;
    bench.envs(peer.map(|peer| ("DOUBLETAKE_PEER", peer)));
    if extremes {
        tools::test_model("HuggingFaceTB/SmolVLM-500M-Instruct")?;
        bench.env("DOUBLETAKE_EXTREMES", "1");
    }
    bench.env("DOUBLETAKE_FIGURES", &figures).run()?;
    println!("{}", fs::read_to_string(figures)?);
    Ok(())
}

fn playwright(project: &str) -> Result<Command> {
    tools::node_packages()?;
    let mut command = System.command(&format!(
        "npx playwright test -c tests/browser --project={project}"
    ));
    command.envs(tools::chromium()?.map(|path| ("CHROME", path)));
    command.env("DOUBLETAKE_TEST_MODELS", tools::test_models()?);
    command.env("DOUBLETAKE_CLI", target_folder().join("release/doubletake"));
    Ok(command)
}
