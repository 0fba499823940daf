//! Finds a picture's data by any of the ways in which files name it.

use std::collections::HashMap;

const EXTENSIONS: [&str; 10] = [
    "avif", "bmp", "gif", "heic", "jpeg", "jpg", "png", "tif", "tiff", "webp",
];

/// A value for each picture, in the order of first appearance.
///
/// An exact name wins. Failing that, `dev/COCO_val2014_000000000042.JPG`, `000000000042.jpg` and
/// `42` are the same picture, as long as only one entry could be meant.
#[derive(Clone, Debug)]
pub struct ByImage<T> {
    entries: Vec<(String, T)>,
    exact: HashMap<String, usize>,
    /// `None` where several entries share the loose name.
    loose: HashMap<String, Option<usize>>,
}

impl<T> Default for ByImage<T> {
    fn default() -> Self {
        Self {
            entries: Vec::new(),
            exact: HashMap::new(),
            loose: HashMap::new(),
        }
    }
}

impl<T> ByImage<T> {
    /// The value under exactly this name, which is added if it is new. `id` is a second name, as
    /// COCO's pictures have.
    pub fn entry(&mut self, name: &str, id: Option<&str>) -> &mut T
    where
        T: Default,
    {
        let next = self.entries.len();
        let index = *self.exact.entry(name.to_owned()).or_insert(next);
        if index == next {
            self.entries.push((name.to_owned(), T::default()));
            let loose = self.loose.entry(loose_name(name));
            loose
                .and_modify(|taken| *taken = None)
                .or_insert(Some(index));
            if let Some(id) = id {
                self.exact.entry(id.to_owned()).or_insert(index);
            }
        }
        &mut self.entries[index].1
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.exact
            .get(name)
            .copied()
            .or_else(|| *self.loose.get(&loose_name(name))?)
    }

    pub fn get(&self, name: &str) -> Option<&T> {
        self.position(name).map(|index| &self.entries[index].1)
    }

    pub fn entries(&self) -> &[(String, T)] {
        &self.entries
    }

    pub(crate) fn entries_mut(&mut self) -> impl Iterator<Item = (&str, &mut T)> {
        self.entries
            .iter_mut()
            .map(|(name, value)| (name.as_str(), value))
    }
}

/// Whether the name ends as a picture's does.
pub fn is_picture(name: &str) -> bool {
    let extension = name
        .rsplit_once('.')
        .map(|(_, extension)| extension.to_lowercase());
    extension.is_some_and(|extension| EXTENSIONS.contains(&extension.as_str()))
}

/// The name without folder, extension, letter case, COCO's prefix or leading zeros.
pub(crate) fn loose_name(name: &str) -> String {
    let name = name
        .rsplit(['/', '\\'])
        .next()
        .unwrap_or(name)
        .trim()
        .to_lowercase();
    let stem = match name.rsplit_once('.') {
        Some((stem, _)) if is_picture(&name) => stem,
        _ => &name,
    };
    let number = match stem.rsplit_once('_') {
        Some((prefix, number)) if prefix.starts_with("coco_") => number,
        _ => stem,
    };
    number
        .parse::<u64>()
        .map_or_else(|_| stem.to_owned(), |number| number.to_string())
}
