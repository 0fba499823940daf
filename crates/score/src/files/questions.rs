//! Question sets, POPE's among them, and a system's answers to them.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use trace::score::File;

use super::{Fault, Field, FileError, Record, read, records};
use crate::run;

/// Serialises as a line that `read_questions` reads.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    /// The file's own, or else the question's number, from 1.
    pub question_id: String,
    pub image: String,
    pub question: String,
    /// Any of these is right.
    pub answers: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Answer {
    pub question_id: Option<String>,
    pub image: Option<String>,
    pub question: Option<String>,
    /// One for each sample.
    pub texts: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Answers {
    pub answers: Vec<Answer>,
    /// The settings of one of our own runs. Otherwise null.
    pub settings: Value,
}

pub fn read_questions(file: &File) -> Result<Vec<Question>, FileError> {
    read(file, |text| {
        let columns = [Field::IMAGE, Field::QUESTION, Field::RIGHT_ANSWER];
        let mut ids = HashSet::new();
        let mut questions = Vec::new();
        for record in unwrap(records(text, &columns)?, "questions")? {
            let number = || (questions.len() + 1).to_string();
            let question_id = record.id(Field::QUESTION_ID).unwrap_or_else(number);
            if !ids.insert(question_id.clone()) {
                return Err(record.fault(format!("the question id {question_id} is used twice")));
            }
            let image = record.required_id(Field::IMAGE)?;
            let question = record.required_id(Field::QUESTION)?;
            let answers = record.texts(Field::RIGHT_ANSWER)?;
            if answers[0].is_empty() {
                return Err(record.fault("the right answer is blank"));
            }
            questions.push(Question {
                question_id,
                image,
                question,
                answers,
            });
        }
        Ok(questions)
    })
}

pub fn read_answers(file: &File) -> Result<Answers, FileError> {
    read(file, |text| {
        let mut records = records(text, &[Field::ANSWER])?;
        let settings = run::take_settings(&mut records);
        let answer = |record: &Record| {
            Ok(Answer {
                question_id: record.id(Field::QUESTION_ID),
                image: record.id(Field::IMAGE),
                question: record.id(Field::ASKED),
                texts: record.texts(Field::ANSWER)?,
            })
        };
        let answers = unwrap(records, "answers")?
            .iter()
            .map(answer)
            .collect::<Result<_, _>>()?;
        Ok(Answers { answers, settings })
    })
}

pub(super) fn unwrap(mut records: Vec<Record>, what: &str) -> Result<Vec<Record>, Fault> {
    if let [whole] = records.as_mut_slice()
        && let Some(inner) = whole.take_list()
    {
        records = inner?;
    }
    if records.is_empty() {
        return Err(Fault::whole(format!("the file holds no {what}")));
    }
    Ok(records)
}
