//! Makes counting questions from instance annotations. Unlike yes or no, a count is hard to hit by
//! luck, which makes pass@k mean something.

use std::collections::BTreeMap;

use trace::batch::line;
use trace::score::File;

use crate::files::{self, FileError, Question};

/// Annotators miss some of any larger number.
const MOST: usize = 5;

/// A question file that asks of each of `pictures` how many it has of its most numerous class.
pub fn questions(instances: &File, pictures: &[String]) -> Result<File, FileError> {
    let annotated = files::read_objects(instances)?;
    let mut text = String::new();
    for image in pictures {
        let mut counts = BTreeMap::<&str, usize>::new();
        for class in annotated.get(image).into_iter().flatten() {
            *counts.entry(class).or_default() += 1;
        }
        let countable = counts.into_iter().filter(|&(_, count)| count <= MOST);
        if let Some((class, count)) = countable.max_by_key(|&(_, count)| count) {
            text += &line(&Question {
                question_id: image.clone(),
                image: image.clone(),
                question: format!("How many {} are in the image?", plural(class)),
                answers: vec![count.to_string()],
            });
        }
    }
    Ok(File {
        name: "counts.jsonl".into(),
        bytes: text.into_bytes(),
    })
}

/// Right for COCO's classes.
fn plural(class: &str) -> String {
    match class {
        "person" => "people".into(),
        "mouse" => "mice".into(),
        "knife" => "knives".into(),
        "sheep" => class.into(),
        "skis" | "scissors" => format!("pairs of {class}"),
        "broccoli" => "pieces of broccoli".into(),
        _ if ["s", "sh", "ch"].iter().any(|end| class.ends_with(end)) => format!("{class}es"),
        _ => format!("{class}s"),
    }
}
