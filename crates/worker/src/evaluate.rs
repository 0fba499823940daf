//! The Evaluate view's calls that need no model.

use score::{files::FileError, images::ByImage};
use trace::evaluation::{FindPicture, PlanRun, Planned};

/// Fixed, so that every run over a folder is asked the same questions.
const POPE_SEED: u64 = 0;

pub fn find_picture(FindPicture { image, pictures }: FindPicture) -> Option<usize> {
    let mut indices = ByImage::default();
    for (index, name) in pictures.iter().enumerate() {
        *indices.entry(name, None) = index;
    }
    indices.get(&image).copied()
}

pub fn plan_run(mut call: PlanRun) -> Result<Planned, FileError> {
    let mut questions = None;
    if let Some((kind, instances)) = call.pope.zip(call.labels.instances.as_ref()) {
        questions = Some(score::pope::questions(
            instances,
            &call.pictures,
            kind,
            POPE_SEED,
        )?);
        call.labels.questions.clone_from(&questions);
    }
    let plan = score::plan::plan(&call.pictures, &call.labels, call.samples)?;
    Ok(Planned { plan, questions })
}
