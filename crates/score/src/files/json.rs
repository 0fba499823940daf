//! Records from JSON: a list of objects, or objects one after another as in JSON Lines.

use serde_json::Value;

use super::record::Place;
use super::{Fault, Record};

/// Whether the text opens as JSON does, rather than as a table with a title such as "[draft]".
pub(super) fn starts(text: &str) -> bool {
    let mut marks = text.chars().filter(|each| !each.is_whitespace());
    match marks.next() {
        Some('{') => true,
        Some('[') => !marks.next().is_some_and(char::is_alphabetic),
        _ => false,
    }
}

/// Reads at most `most` objects, one at a time, because a parsed list would no longer know their lines.
pub(super) fn records(text: &str, most: usize) -> Result<Vec<Record>, Fault> {
    let mut cursor = Cursor {
        rest: text,
        line: 1,
    };
    let mut records = Vec::new();
    let mut in_list = false;
    loop {
        cursor.advance(cursor.rest.len() - cursor.rest.trim_start().len());
        match cursor.rest.chars().next() {
            _ if records.len() == most => return Ok(records),
            None if in_list => {
                return Err(Fault::at(
                    cursor.line,
                    "the list is not closed; the file may be cut short",
                ));
            }
            None => return Ok(records),
            Some('[') if !in_list => in_list = true,
            Some(']') if in_list => in_list = false,
            Some(',') => {}
            Some(_) => {
                records.push(cursor.object()?);
                continue;
            }
        }
        cursor.advance(1);
    }
}

/// `error` arose in a text that began on `first_line`.
pub(super) fn fault(error: &serde_json::Error, first_line: usize) -> Fault {
    let message = error.to_string();
    let cause = message
        .rsplit_once(" at line ")
        .map_or(message.as_str(), |(cause, _)| cause);
    let line = first_line + error.line().saturating_sub(1);
    if error.is_eof() {
        Fault::at(line, "the JSON ends too soon; the file may be cut short")
    } else if error.is_data() {
        Fault::at(line, cause)
    } else if first_line > 1 && line > first_line {
        let cause = format!("invalid JSON in the record that starts on line {first_line}: {cause}");
        Fault::at(line, cause)
    } else {
        Fault::at(line, format!("invalid JSON: {cause}"))
    }
}

struct Cursor<'a> {
    rest: &'a str,
    line: usize,
}

impl Cursor<'_> {
    fn advance(&mut self, bytes: usize) {
        let (passed, rest) = self.rest.split_at(bytes);
        self.line += passed.matches('\n').count();
        self.rest = rest;
    }

    fn object(&mut self) -> Result<Record, Fault> {
        let mut values = serde_json::Deserializer::from_str(self.rest).into_iter::<Value>();
        match values.next() {
            Some(Ok(Value::Object(object))) => {
                let record = Record::from_object(Place::Line(self.line), object);
                self.advance(values.byte_offset());
                Ok(record)
            }
            Some(Err(error)) => Err(fault(&error, self.line)),
            _ => Err(Fault::at(
                self.line,
                "expected a JSON object with named fields, in { }",
            )),
        }
    }
}
