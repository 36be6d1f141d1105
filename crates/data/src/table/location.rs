//! Locations in a file, and the quoting of its text in messages.

use std::fmt;

use crate::escape::escape_controls;

const MAX_QUOTED_CHARS: usize = 60;
const MAX_LISTED_NAMES: usize = 12;

/// Text from a file, made safe for a one-line message: quoted, truncated and with control
/// characters escaped.
pub fn quoted(text: &str) -> String {
    match text.char_indices().nth(MAX_QUOTED_CHARS) {
        Some((end, _)) => format!("\"{}…\"", escape_controls(&text[..end])),
        None => format!("\"{}\"", escape_controls(text)),
    }
}

pub(super) fn format_names(names: &[String]) -> String {
    let mut items: Vec<String> =
        names.iter().take(MAX_LISTED_NAMES).map(|name| quoted(name)).collect();
    if names.len() > MAX_LISTED_NAMES {
        items.push(format!("and {} more", names.len() - MAX_LISTED_NAMES));
    }
    items.join(", ")
}

/// A location in a file: `churn.csv, line 412, column "age"`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Location {
    /// The name of the file.
    pub file: String,
    /// The line, counting from 1.
    pub line: Option<u64>,
    /// The row, in a source that has no lines.
    pub row: Option<u64>,
    /// The name of the column.
    pub column: Option<String>,
}

impl Location {
    /// A whole file.
    pub fn file(name: &str) -> Self {
        Self { file: name.into(), line: None, row: None, column: None }
    }

    /// Narrows the location to a line.
    pub fn line(self, line: u64) -> Self {
        Self { line: Some(line), ..self }
    }

    /// Narrows the location to a column.
    pub fn column(self, name: &str) -> Self {
        Self { column: Some(name.into()), ..self }
    }
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&escape_controls(&self.file))?;
        if let Some(line) = self.line {
            write!(formatter, ", line {line}")?;
        }
        if let Some(row) = self.row {
            write!(formatter, ", row {row}")?;
        }
        if let Some(name) = &self.column {
            write!(formatter, ", column {}", quoted(name))?;
        }
        Ok(())
    }
}
