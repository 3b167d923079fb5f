//! Rows from a CSV, TSV or NDJSON file.

use std::borrow::Cow;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use serde_json::Value as Json;

use crate::document::{Arena, Constant};

/// The text of a file as it was when it was first needed.
pub(super) struct TableFile {
    path: PathBuf,
    text: String,
    /// Steps that ask for the same columns share them, for as long as one of the steps lives.
    in_use: Mutex<HashMap<Vec<String>, Weak<Table>>>,
}

impl TableFile {
    pub fn read(path: &Path) -> Result<Self, String> {
        let text = std::fs::read_to_string(path).map_err(|error| error.to_string())?;
        Ok(Self { path: path.into(), text, in_use: Mutex::default() })
    }

    pub fn columns(&self, columns: &[&str]) -> Result<Arc<Table>, String> {
        let key: Vec<String> = columns.iter().map(|column| column.to_string()).collect();
        let mut in_use = self.in_use.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(table) = in_use.get(&key).and_then(Weak::upgrade) {
            return Ok(table);
        }
        let table = Arc::new(Table::parse(self, columns)?);
        in_use.retain(|_, table| table.strong_count() > 0);
        in_use.insert(key, Arc::downgrade(&table));
        Ok(table)
    }
}

/// Some columns of a file.
pub struct Table {
    /// The cells, in the order that the columns were asked for. One that an NDJSON line lacks is null.
    pub rows: Vec<Box<[Constant]>>,
    /// The line on which each row starts.
    lines: Vec<u64>,
}

impl Table {
    /// Reads `columns`. The file's extension tells its format.
    pub(super) fn parse(file: &TableFile, columns: &[&str]) -> Result<Self, String> {
        let text = file.text.trim_start_matches('\u{feff}');
        let mut table = Self { rows: Vec::new(), lines: Vec::new() };
        match file.path.extension().unwrap_or_default().to_ascii_lowercase().to_str() {
            Some("csv") => table.read_delimited(text, delimiter_for(columns, text), columns),
            Some("tsv") => table.read_delimited(text, b'\t', columns),
            Some("ndjson" | "jsonl") => table.read_lines(text, columns),
            _ => Err("the name must end in .csv, .tsv, .ndjson or .jsonl".into()),
        }?;
        Ok(table)
    }

    fn read_delimited(&mut self, text: &str, delimiter: u8, columns: &[&str]) -> Result<(), String> {
        let mut records = records(text, delimiter);
        let header = records.next().ok_or("the file is empty")?.map_err(|error| error.to_string())?;
        let place_of = |column: &&str| {
            let mut places = (0..header.len()).filter(|place| header[*place] == **column);
            match (places.next(), places.next()) {
                (Some(place), None) => Ok(place),
                (Some(_), Some(_)) => Err(format!("two columns are named [{column}]")),
                (None, _) => Err(format!(
                    "there is no column [{column}]: the first row, split at each {:?}, has {:?}",
                    char::from(delimiter),
                    header.iter().collect::<Vec<_>>()
                )),
            }
        };
        let places = columns.iter().map(place_of).collect::<Result<Vec<_>, _>>()?;
        for record in records {
            let record = record.map_err(|error| error.to_string())?;
            let line = record.position().map_or(0, csv::Position::line);
            if record.iter().skip(header.len()).any(|cell| !cell.is_empty()) {
                return Err(format!(
                    "line {line} has {} cells, but the first row names {} columns",
                    record.len(),
                    header.len()
                ));
            }
            // Spreadsheets may leave out the empty cells at the end of a row.
            self.rows.push(
                places.iter().map(|place| Constant::Str(record.get(*place).unwrap_or_default().into())).collect(),
            );
            self.lines.push(line);
        }
        Ok(())
    }

    fn read_lines(&mut self, text: &str, columns: &[&str]) -> Result<(), String> {
        for (text, line) in text.lines().zip(1..).filter(|(text, _)| !text.trim().is_empty()) {
            let row = Json::Object(
                serde_json::from_str(text).map_err(|error| format!("line {line} is no JSON object: {error}"))?,
            );
            let cell = |column: &&str| {
                row.get(column).or_else(|| column.split('.').try_fold(&row, |parent, key| parent.get(key)))
            };
            self.rows.push(columns.iter().map(|column| cell(column).map(Constant::from).unwrap_or_default()).collect());
            self.lines.push(line);
        }
        Ok(())
    }

    /// Makes keys of the cells in a column, and gives each with its row. A list gives one for each item, and an empty
    /// cell none. An error is given its line.
    pub fn keys<K>(
        &self,
        column: usize,
        key: impl Fn(&Constant) -> Result<K, String>,
    ) -> Result<Vec<(K, usize)>, String> {
        let cells = self.rows.iter().enumerate().flat_map(|(row, cells)| {
            let items = if let Constant::List(items) = &cells[column] { items } else { &cells[column..=column] };
            items.iter().map(move |item| (item, row))
        });
        let filled = cells.filter(|(cell, _)| !Self::text_of(cell).is_empty());
        filled
            .map(|(cell, row)| Ok((key(cell).map_err(|reason| format!("line {}: {reason}", self.lines[row]))?, row)))
            .collect()
    }

    /// A cell as text; null is empty.
    pub fn text_of(cell: &Constant) -> Cow<'_, str> {
        match cell {
            Constant::Null => "".into(),
            Constant::Str(text) => Cow::Borrowed(text),
            other => other.to_value(&Arena::default()).to_string().into(),
        }
    }
}

/// The rows that are not blank.
fn records(text: &str, delimiter: u8) -> impl Iterator<Item = csv::Result<csv::StringRecord>> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    let records = reader.from_reader(text.as_bytes()).into_records();
    records.filter(|record| !record.as_ref().is_ok_and(|cells| cells.iter().all(str::is_empty)))
}

/// The delimiter with which the first row names all `columns`. In many languages, spreadsheets write semicolons.
fn delimiter_for(columns: &[&str], text: &str) -> u8 {
    let names_them = |header: csv::StringRecord| columns.iter().all(|column| header.iter().any(|name| name == *column));
    let fits = |delimiter: &u8| records(text, *delimiter).next().is_some_and(|header| header.is_ok_and(names_them));
    b",;\t".iter().copied().find(fits).unwrap_or(b',')
}
