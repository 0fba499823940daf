//! The files of a drop, with those inside dropped folders.

use gloo_file::File;
use js_sys::{Array, Function, Promise};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::DragEvent;

use crate::browser;

// Only the few members in use of the File and Directory Entries API.
#[wasm_bindgen]
extern "C" {
    type Transfer;
    #[wasm_bindgen(method, getter)]
    fn items(this: &Transfer) -> JsValue;

    type Item;
    #[wasm_bindgen(method, js_name = webkitGetAsEntry)]
    fn entry(this: &Item) -> Option<Entry>;

    type Entry;
    #[wasm_bindgen(method, getter, js_name = isDirectory)]
    fn is_folder(this: &Entry) -> bool;
    #[wasm_bindgen(method, getter, js_name = fullPath)]
    fn path(this: &Entry) -> String;
    #[wasm_bindgen(method)]
    fn file(this: &Entry, done: &Function, failed: &Function);
    #[wasm_bindgen(method, js_name = createReader)]
    fn reader(this: &Entry) -> Reader;

    type Reader;
    #[wasm_bindgen(method, js_name = readEntries)]
    fn next_entries(this: &Reader, done: &Function, failed: &Function);

    type Picked;
    #[wasm_bindgen(method, getter, js_name = webkitRelativePath)]
    fn relative_path(this: &Picked) -> String;
}

/// A file, and its path from the folder that was given, that folder's name included.
pub type Found = (String, File);

/// A file from a picker.
pub fn picked(file: File) -> Found {
    let raw: &web_sys::File = file.as_ref();
    let path = raw.unchecked_ref::<Picked>().relative_path();
    (if path.is_empty() { file.name() } else { path }, file)
}

/// Call it during the event: afterwards the browser empties the drop.
pub fn dropped(event: &DragEvent) -> impl Future<Output = Result<Vec<Found>, String>> + use<> {
    let (mut folders, mut found) = (Vec::new(), Vec::new());
    if let Some(transfer) = event.data_transfer() {
        let items = Array::from(&transfer.unchecked_ref::<Transfer>().items());
        let entries = items
            .iter()
            .filter_map(|item| item.unchecked_into::<Item>().entry());
        folders.extend(entries.filter(Entry::is_folder));
        // The list of files has an unreadable one for each folder.
        let is_folder = |name: &str| folders.iter().any(|each| each.path() == format!("/{name}"));
        let files = browser::files(transfer.files()).into_iter().map(picked);
        found.extend(files.filter(|(name, _)| !is_folder(name)));
    }
    async move {
        while let Some(folder) = folders.pop() {
            let read = read_folder(&folder, &mut folders, &mut found).await;
            read.map_err(|error| {
                format!(
                    "Could not read {}: {}",
                    folder.path(),
                    browser::cause(error)
                )
            })?;
        }
        Ok(found)
    }
}

async fn read_folder(
    folder: &Entry,
    folders: &mut Vec<Entry>,
    found: &mut Vec<Found>,
) -> Result<(), JsValue> {
    let reader = folder.reader();
    loop {
        // Entries come a hundred or so at a time.
        let next = Promise::new(&mut |done, failed| reader.next_entries(&done, &failed));
        let entries: Array = JsFuture::from(next).await?.unchecked_into();
        if entries.length() == 0 {
            return Ok(());
        }
        for entry in entries.iter().map(JsCast::unchecked_into::<Entry>) {
            if entry.is_folder() {
                folders.push(entry);
                continue;
            }
            let file = Promise::new(&mut |done, failed| entry.file(&done, &failed));
            let file: web_sys::File = JsFuture::from(file).await?.unchecked_into();
            found.push((entry.path().trim_start_matches('/').to_owned(), file.into()));
        }
    }
}
