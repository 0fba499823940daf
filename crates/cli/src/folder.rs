//! Reads the files and picture folders that evaluation takes.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use score::images::is_picture;
use trace::score::File;

use crate::options::read;

pub fn file(path: &Path) -> Result<File> {
    Ok(File {
        name: path.display().to_string(),
        bytes: read(path)?,
    })
}

/// The names of a folder's pictures. They are sorted, so that every shard numbers them alike.
pub fn pictures(folder: &Path) -> Result<Vec<String>> {
    let entries =
        fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let mut names = Vec::new();
    for entry in entries {
        let name = entry?.file_name().to_string_lossy().into_owned();
        if is_picture(&name) && !name.starts_with('.') {
            names.push(name);
        }
    }
    ensure!(
        !names.is_empty(),
        "{} holds no pictures (folders inside it are not searched)",
        folder.display()
    );
    names.sort();
    Ok(names)
}
