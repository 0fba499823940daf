//! The measures of answers: accuracy, pass@k, and POPE's own where every answer is yes or no.

use std::collections::{BTreeSet, HashMap};

use trace::score::{File, Item, Measure, Note};

use super::ratios::Ratios;
use super::{Entry, System};
use crate::answers::{is_right, pass_at_k, says_yes};
use crate::files::{self, Answer, Answers, Fault, FileError, Question, note};
use crate::images::loose_name;

/// The values of k reported, as far as the samples reach. Their number is reported too.
const KS: [usize; 7] = [1, 2, 5, 10, 20, 50, 100];

pub(super) fn measure(
    file: &File,
    questions: &[Question],
    notes: &mut Vec<Note>,
) -> Result<System, FileError> {
    let Answers { answers, settings } = files::read_answers(file)?;
    let mut note = |what: &str, ids| note(notes, &file.name, what, ids);
    let (samples, unmatched) = by_question(answers, questions);
    let fewest = samples
        .iter()
        .map(Vec::len)
        .filter(|&count| count > 0)
        .min();
    let fewest = fewest.ok_or_else(|| {
        let cause =
            "no answer matches a question; give each a question_id, or its image and question";
        Fault::whole(cause).in_file(&file.name)
    })?;
    let ids = |chosen: &dyn Fn(usize) -> bool| -> Vec<String> {
        let found = questions
            .iter()
            .zip(&samples)
            .filter(|(_, texts)| chosen(texts.len()));
        found
            .map(|(question, _)| question.question_id.clone())
            .collect()
    };
    note("Answers left out because they match no question", unmatched);
    note(
        "Questions left out because they have no answer",
        ids(&|count| count == 0),
    );
    note(
        "Questions with more answers than the others, all of which count",
        ids(&|count| count > fewest),
    );
    let blank = questions
        .iter()
        .zip(&samples)
        .filter(|(_, texts)| texts.iter().any(String::is_empty));
    note(
        "Questions with an empty answer, which counts",
        blank.map(|(each, _)| each.question_id.clone()).collect(),
    );

    let ks: BTreeSet<usize> = KS
        .into_iter()
        .chain([fewest])
        .filter(|&k| fewest > 1 && k <= fewest)
        .collect();
    let labels: Option<Vec<bool>> = questions.iter().map(yes_or_no).collect();
    let mut entries = Vec::new();
    for (index, (question, texts)) in questions.iter().zip(&samples).enumerate() {
        let label = labels.as_ref().map(|labels| labels[index]);
        let passes = |text: &str| match label {
            Some(label) => says_yes(text) == label,
            None => question.answers.iter().any(|right| is_right(text, right)),
        };
        let right = texts.iter().filter(|text| passes(text)).count();
        // A question weighs the same however many answers it has.
        let weight = 1.0 / texts.len() as f64;
        let weighed = |count: u8| f64::from(count) * weight;
        for text in texts {
            let mut ratios = Ratios::default();
            ratios.add(Measure::Accuracy, weighed(passes(text).into()), weight);
            if let Some(label) = label {
                let (yes, label) = (u8::from(says_yes(text)), u8::from(label));
                // 2TP + FP + FN is the number of yes answers plus the number of yes labels.
                ratios.add(
                    Measure::YesF1,
                    weighed(2 * yes * label),
                    weighed(yes + label),
                );
                ratios.add(Measure::YesRatio, weighed(yes), weight);
            }
            for &k in &ks {
                ratios.add(
                    Measure::PassAt(k as u32),
                    pass_at_k(texts.len(), right, k) * weight,
                    weight,
                );
            }
            let item = Item {
                image: question.image.clone(),
                question: Some(question.question.clone()),
                text: text.clone(),
                references: question.answers.clone(),
                ..Item::default()
            };
            entries.push(Entry {
                item,
                picture: question.image.clone(),
                ratios,
            });
        }
    }
    Ok(System {
        file: file.name.clone(),
        settings,
        entries,
    })
}

fn yes_or_no(question: &Question) -> Option<bool> {
    match question.answers.as_slice() {
        [answer] if answer.eq_ignore_ascii_case("yes") => Some(true),
        [answer] if answer.eq_ignore_ascii_case("no") => Some(false),
        _ => None,
    }
}

/// Each question's answers, and the names of answers that fit none. An answer is matched by its id,
/// else by picture and question, else by position if the two files are equally long.
fn by_question(answers: Vec<Answer>, questions: &[Question]) -> (Vec<Vec<String>>, Vec<String>) {
    let numbered = || questions.iter().zip(0..);
    let by_id: HashMap<&str, usize> = numbered()
        .map(|(each, index)| (each.question_id.as_str(), index))
        .collect();
    let by_text: HashMap<(String, String), usize> = numbered()
        .map(|(each, index)| ((loose_name(&each.image), each.question.clone()), index))
        .collect();
    let equally_long = answers.len() == questions.len();
    let mut samples = vec![Vec::new(); questions.len()];
    let mut unmatched = Vec::new();
    for (
        position,
        Answer {
            question_id,
            image,
            question,
            texts,
        },
    ) in answers.into_iter().enumerate()
    {
        let in_order = |asked: &Question| {
            question
                .as_ref()
                .is_none_or(|text| text.contains(&asked.question))
        };
        let found = match (&question_id, &image, &question) {
            (Some(id), _, _) => by_id.get(id.as_str()).copied(),
            (None, Some(image), Some(text)) => {
                by_text.get(&(loose_name(image), text.clone())).copied()
            }
            _ => (equally_long && in_order(&questions[position])).then_some(position),
        };
        match found {
            Some(index) => samples[index].extend(texts),
            None => {
                unmatched.push(question_id.unwrap_or_else(|| format!("answer {}", position + 1)))
            }
        }
    }
    (samples, unmatched)
}
