//! A converted model on disk.

use std::fs;
use std::path::PathBuf;

use engine::fetch::Store;

pub struct Folder {
    path: PathBuf,
    /// False if what it holds already may be out of date.
    is_read: bool,
}

impl Folder {
    pub fn new(path: PathBuf) -> Self {
        Self {
            path,
            is_read: true,
        }
    }

    pub fn rewritten(path: PathBuf) -> Self {
        Self {
            path,
            is_read: false,
        }
    }
}

impl Store for Folder {
    async fn get(&self, name: &str) -> Option<Vec<u8>> {
        self.is_read.then(|| fs::read(self.path.join(name)).ok())?
    }

    async fn put(&self, name: &str, bytes: &[u8]) -> Result<(), String> {
        // Another process may be reading or writing the same file.
        let (path, partial) = (
            self.path.join(name),
            self.path.join(format!("{}.partial", std::process::id())),
        );
        fs::create_dir_all(&self.path)
            .and_then(|()| fs::write(&partial, bytes))
            .and_then(|()| fs::rename(&partial, &path))
            .inspect_err(|_| _ = fs::remove_file(&partial))
            .map_err(|error| format!("cannot write {}: {error}", path.display()))
    }

    async fn remove(&self, name: &str) {
        _ = fs::remove_file(self.path.join(name));
    }
}
