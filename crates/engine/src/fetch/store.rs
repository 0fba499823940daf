//! Keeps the files of one converted model, and hands back only those that are intact.

use trace::catalog::{Entry, MANIFEST_FILE, Manifest};

/// A folder, or a browser's cache. An error is a cause for the user to read.
#[expect(async_fn_in_trait, reason = "downloads stay on one thread")]
pub trait Store {
    async fn get(&self, name: &str) -> Option<Vec<u8>>;
    /// Writes all of a file or none of it.
    async fn put(&self, name: &str, bytes: &[u8]) -> Result<(), String>;
    async fn remove(&self, name: &str);
}

pub fn checksum(bytes: &[u8]) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(bytes))
}

/// A store that may be absent or full, neither of which stops a download.
pub struct Shelf<'a, S> {
    store: Option<&'a S>,
    /// Why writing was given up.
    pub failure: Option<String>,
}

impl<'a, S: Store> Shelf<'a, S> {
    pub fn new(store: Option<&'a S>) -> Self {
        Self {
            store,
            failure: None,
        }
    }

    pub async fn manifest(&self) -> Option<Manifest> {
        serde_json::from_slice(&self.store?.get(MANIFEST_FILE).await?).ok()
    }

    pub async fn get(&self, entry: &Entry) -> Option<Vec<u8>> {
        let bytes = self.store?.get(&entry.name).await?;
        (checksum(&bytes) == entry.checksum).then_some(bytes)
    }

    pub async fn put(&mut self, name: &str, bytes: &[u8]) {
        if let (Some(store), None) = (self.store, &self.failure) {
            self.failure = store.put(name, bytes).await.err();
        }
    }

    pub async fn put_manifest(&mut self, manifest: &Manifest) {
        let json = serde_json::to_vec_pretty(manifest).expect("a manifest is plain data");
        self.put(MANIFEST_FILE, &json).await;
    }

    /// Removes the manifest and the files that it lists.
    pub async fn clear(&self) {
        if let (Some(store), Some(manifest)) = (self.store, self.manifest().await) {
            store.remove(MANIFEST_FILE).await;
            for index in 0..manifest.files.len() {
                store.remove(&super::file_name(index)).await;
            }
        }
    }
}
