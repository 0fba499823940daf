//! Turns a folder of pictures and its labels into jobs, so that a bad file is found before the
//! model has run.

use trace::batch::{Job, Plan};
use trace::score::Inputs;

use crate::files::{self, Fault, FileError, note};
use crate::images::ByImage;
use crate::leaderboard::Labels;

/// With questions, `samples` jobs for each question whose picture is at hand. Otherwise a job for
/// each picture that has labels, or for every picture if no labels are given.
pub fn plan(pictures: &[String], inputs: &Inputs, samples: u32) -> Result<Plan, FileError> {
    let mut plan = Plan::default();
    let mut left_out = Vec::new();
    let (file, what) = if let Some(file) = &inputs.questions {
        let mut at_hand = ByImage::<()>::default();
        for name in pictures {
            at_hand.entry(name, None);
        }
        for question in files::read_questions(file)? {
            let Some(index) = at_hand.position(&question.image) else {
                left_out.push(question.question_id);
                continue;
            };
            plan.jobs.extend((0..samples).map(|sample| Job {
                image: at_hand.entries()[index].0.clone(),
                question_id: Some(question.question_id.clone()),
                question: Some(question.question.clone()),
                sample,
            }));
        }
        (
            Some(file),
            "Questions left out because their picture is not in the folder",
        )
    } else {
        let labels = Labels::read(inputs)?;
        for image in pictures.iter().cloned() {
            match labels.is_empty() || labels.covers(&image) {
                true => plan.jobs.push(Job {
                    image,
                    question_id: None,
                    question: None,
                    sample: 0,
                }),
                false => left_out.push(image),
            }
        }
        let file = inputs.instances.as_ref().or(inputs.references.as_ref());
        (file, "Pictures left out because they have no labels")
    };
    if let Some(file) = file {
        if plan.jobs.is_empty() {
            let example = pictures
                .first()
                .map(|name| format!(", such as {name}"))
                .unwrap_or_default();
            return Err(
                Fault::whole(format!("it names none of the pictures{example}")).in_file(&file.name),
            );
        }
        note(&mut plan.notes, &file.name, what, left_out);
    }
    Ok(plan)
}
