//! COCO's instance annotations. Only classes are kept, so the 160 MB files need little memory.

use std::collections::{BTreeSet, HashMap};

use serde::Deserialize;
use serde_json::Value;
use trace::score::File;

use super::{Fault, FileError, json, read};
use crate::images::ByImage;

/// The names of the classes annotated in each picture. A picture may have none.
pub type Instances = ByImage<BTreeSet<String>>;

#[derive(Deserialize)]
struct Coco {
    images: Vec<Image>,
    annotations: Vec<Annotation>,
    categories: Vec<Category>,
}

#[derive(Deserialize)]
struct Image {
    id: Value,
    file_name: Option<String>,
}

#[derive(Deserialize)]
struct Annotation {
    image_id: Value,
    category_id: Value,
}

#[derive(Deserialize)]
struct Category {
    id: Value,
    name: String,
}

pub fn read_instances(file: &File) -> Result<Instances, FileError> {
    read_classes(file)
}

/// The class of each annotated object in each picture.
pub fn read_objects(file: &File) -> Result<ByImage<Vec<String>>, FileError> {
    read_classes(file)
}

fn read_classes<C: Default + Extend<String>>(file: &File) -> Result<ByImage<C>, FileError> {
    read(file, |text| {
        let coco: Coco = serde_json::from_str(text).map_err(|error| {
            let mut fault = json::fault(&error, 1);
            fault.cause += " (expected a COCO instances file: images, annotations and categories)";
            fault
        })?;
        instances(&coco)
    })
}

fn instances<C: Default + Extend<String>>(coco: &Coco) -> Result<ByImage<C>, Fault> {
    let classes: HashMap<String, &str> = coco
        .categories
        .iter()
        .map(|each| (id_text(&each.id), each.name.as_str()))
        .collect();
    let mut instances = ByImage::<C>::default();
    let mut names = HashMap::new();
    for image in &coco.images {
        let id = id_text(&image.id);
        let name = image.file_name.clone().unwrap_or_else(|| id.clone());
        instances.entry(&name, Some(&id));
        if names
            .insert(id.clone(), name.clone())
            .is_some_and(|earlier| earlier != name)
        {
            return Err(Fault::whole(format!(
                "two different images have the id {id}"
            )));
        }
    }
    for (index, annotation) in coco.annotations.iter().enumerate() {
        let unknown = |what: &str, id: &Value| {
            let number = index + 1;
            Fault::whole(format!(
                "annotation {number} names {what} {id}, which the file does not list"
            ))
        };
        let Annotation {
            image_id,
            category_id,
        } = annotation;
        let name = names
            .get(&id_text(image_id))
            .ok_or_else(|| unknown("image", image_id))?;
        let class = classes.get(&id_text(category_id));
        let class = class.ok_or_else(|| unknown("category", category_id))?;
        instances
            .entry(name, None)
            .extend([class.trim().to_lowercase()]);
    }
    Ok(instances)
}

/// Ids are numbers in COCO's own files, and strings in some that imitate them.
pub(super) fn id_text(id: &Value) -> String {
    id.as_str()
        .map_or_else(|| id.to_string(), |id| id.trim().to_owned())
}
