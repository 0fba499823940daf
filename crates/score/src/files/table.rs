//! Records from CSV and TSV, as spreadsheets save them.

use serde_json::Value;

use super::record::{Place, plain};
use super::{Fault, Field, Record};

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// How many rows of titles and notes may stand above the header.
const TITLE_ROWS: usize = 30;

/// At most `most` rows below the first that names all of `columns`, under whichever delimiter finds it.
pub(super) fn records(text: &str, columns: &[Field], most: usize) -> Result<Vec<Record>, Fault> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let is_header = |row: &Row| {
        let named = |field: &Field| row.cells.iter().any(|cell| field.is_named(&plain(cell)));
        row.cells.len() > 1 && columns.iter().all(named)
    };
    for delimiter in DELIMITERS {
        let mut rows = rows(&text, delimiter);
        if let Some(header) = rows.by_ref().take(TITLE_ROWS).find(is_header) {
            // Joined files repeat their header.
            let data = rows.filter(|row| row.cells != header.cells).take(most);
            return data.map(|row| row.record(&header, delimiter)).collect();
        }
    }
    let wanted: Vec<&str> = columns.iter().map(|field| field.0[0]).collect();
    let first: String = text
        .trim()
        .lines()
        .next()
        .unwrap_or("")
        .chars()
        .take(60)
        .collect();
    Err(Fault::whole(format!(
        "this is neither JSON nor a table with a header row such as \"{}\" (it starts with {first:?})",
        wanted.join(",")
    )))
}

struct Row<'a> {
    line: usize,
    source: &'a str,
    cells: Vec<String>,
}

/// The rows that are not blank.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row<'_>> {
    let mut builder = csv::ReaderBuilder::new();
    builder
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All);
    let mut reader = builder.from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    let rows = std::iter::from_fn(move || {
        let start = reader.position().clone();
        // Flexible rows of text in memory cannot fail to be read.
        reader.read_record(&mut record).ok().filter(|&more| more)?;
        let passed = text.get(start.byte() as usize..reader.position().byte() as usize)?;
        let source = passed.trim_start_matches('\n');
        let line = start.line() as usize + passed.len() - source.len();
        Some(Row {
            line,
            source,
            cells: record.iter().map(str::to_owned).collect(),
        })
    });
    rows.filter(|row| row.cells.iter().any(|cell| !cell.is_empty()))
}

impl Row<'_> {
    fn record(self, header: &Self, delimiter: u8) -> Result<Record, Fault> {
        if self.has_runaway_quote(delimiter) {
            let cause = "a quotation mark opens a cell and is not closed on its line, \
                so it swallows later rows; write \"\" for a mark within a quoted cell";
            return Err(Fault::at(self.line, cause));
        }
        let last_filled = |row: &Self| row.cells.iter().rposition(|cell| !cell.is_empty());
        if last_filled(&self) > last_filled(header) {
            let cause = format!(
                "the row has more cells than the header on line {}; \
                 put text that contains {:?} in quotation marks",
                header.line, delimiter as char
            );
            return Err(Fault::at(self.line, cause));
        }
        let names = header.cells.iter().map(|name| plain(name));
        let fields = names
            .zip(self.cells.into_iter().map(Value::String))
            .collect();
        Ok(Record {
            place: Place::Line(self.line),
            fields,
        })
    }

    /// The CSV reader forgives a stray quotation mark by reading on to the next, across rows.
    fn has_runaway_quote(&self, delimiter: u8) -> bool {
        let mut pieces = self.source.split('"');
        let spans_lines = self.cells.iter().any(|cell| cell.contains('\n'));
        let unpaired = pieces.clone().count().is_multiple_of(2);
        // Every second piece lies outside quotes, and must start by ending the cell.
        let ends_cell = |after: &str| {
            after
                .trim_start_matches(' ')
                .bytes()
                .next()
                .is_none_or(|next| next == delimiter || next == b'\n')
        };
        pieces.next();
        spans_lines && (unpaired || !pieces.skip(1).step_by(2).all(ends_cell))
    }
}
