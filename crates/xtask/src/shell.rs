//! Finds and runs programs.

use std::{
    env,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};

pub fn root() -> PathBuf {
    // Read at run time: a shared target folder may hold a binary built in another checkout.
    let xtask = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").expect("run as `cargo xtask`"));
    xtask
        .ancestors()
        .nth(2)
        .expect("xtask is two folders deep")
        .to_owned()
}

pub fn target_folder() -> PathBuf {
    root().join(env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// Holds the tools and test weights that xtask installs.
pub fn cache() -> PathBuf {
    dirs::cache_dir()
        .unwrap_or_else(target_folder)
        .join("doubletake")
}

/// An order in which to look for programs.
#[derive(Clone, Copy)]
pub enum Search {
    /// The user's programs first. Native code is built with the user's Rust.
    System,
    /// The installed ones first, which may include a Rust that has the wasm target.
    Installed,
}

impl Search {
    fn folders(self) -> Vec<PathBuf> {
        let installed = ["bin", "conda/bin", "python/bin"].map(|folder| cache().join(folder));
        let system: Vec<_> = env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
        match self {
            Self::System => [&system[..], &installed].concat(),
            Self::Installed => [&installed[..], &system].concat(),
        }
    }

    pub fn find(self, program: &str) -> Option<PathBuf> {
        let endings: &[&str] = if cfg!(windows) {
            &[".exe", ".cmd"]
        } else {
            &[""]
        };
        let within = |folder: PathBuf| {
            endings
                .iter()
                .map(move |end| folder.join(format!("{program}{end}")))
        };
        self.folders()
            .into_iter()
            .flat_map(within)
            .find(|path| path.is_file())
    }

    /// `line` is a program and arguments without spaces in them. It runs in the repository's root.
    pub fn command(self, line: &str) -> Command {
        let mut words = line.split_whitespace();
        let program = words.next().expect("a command has a program");
        let mut command = Command::new(self.find(program).unwrap_or(program.into()));
        command.args(words).current_dir(root());
        command.env(
            "PATH",
            env::join_paths(self.folders()).expect("PATH was split this way"),
        );
        // `cargo run` sets these, and build scripts that watch them would run again.
        let is_xtasks =
            |name: &str| name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_");
        for (name, _) in env::vars_os().filter(|(name, _)| name.to_str().is_some_and(is_xtasks)) {
            command.env_remove(name);
        }
        command.env_remove("CARGO");
        command
    }
}

pub trait Run {
    /// Runs to success, with all output on standard error.
    fn run(&mut self) -> Result<()>;
    /// The standard output of a command that succeeds.
    fn read(&mut self) -> Option<String>;
}

impl Run for Command {
    fn run(&mut self) -> Result<()> {
        let program = Path::new(self.get_program())
            .file_name()
            .unwrap_or_default();
        let words = std::iter::once(program).chain(self.get_args());
        let line = words
            .map(|word| word.to_string_lossy())
            .collect::<Vec<_>>()
            .join(" ");
        eprintln!("$ {line}");
        let status = self.stdout(std::io::stderr()).status();
        let status = status.with_context(|| format!("could not start `{line}`"))?;
        ensure!(status.success(), "`{line}` failed");
        Ok(())
    }

    fn read(&mut self) -> Option<String> {
        let output = self.stderr(Stdio::null()).output().ok()?;
        let text = String::from_utf8_lossy(&output.stdout).trim().to_owned();
        output.status.success().then_some(text)
    }
}
