//! The worker calls behind the Evaluate view. [`crate::protocol`] lists their answers.

use serde::{Deserialize, Serialize};

use crate::batch::{Plan, Pope};
use crate::score::{Export, File, Inputs, Leaderboard};

/// Measures files of captions or answers, and reports the items done.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Evaluate {
    pub inputs: Inputs,
}

/// Writes a leaderboard as the text of a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ExportBoard {
    pub board: Leaderboard,
    pub form: Export,
}

/// Finds which of `pictures` a file means by `image`, by the rules that match labels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FindPicture {
    pub image: String,
    pub pictures: Vec<String>,
}

/// Reads the labels of a folder, and lists the jobs of a run over it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct PlanRun {
    pub pictures: Vec<String>,
    pub labels: Inputs,
    /// Asks POPE questions made from the instance annotations, in place of captioning.
    pub pope: Option<Pope>,
    /// Answers to each question.
    pub samples: u32,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Planned {
    pub plan: Plan,
    /// The POPE questions, if any were made.
    pub questions: Option<File>,
}

/// The bytes of every file, which travel beside a call's JSON.
pub(crate) fn buffers(inputs: &mut Inputs) -> Vec<&mut Vec<u8>> {
    let labels = [
        &mut inputs.references,
        &mut inputs.instances,
        &mut inputs.synonyms,
        &mut inputs.questions,
    ];
    let files = inputs
        .systems
        .iter_mut()
        .chain(labels.into_iter().flatten());
    files.map(|file| &mut file.bytes).collect()
}
