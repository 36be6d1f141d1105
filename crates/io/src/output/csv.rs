//! CSV output.

use std::fmt::Write as _;
use std::io::{self, Write};

/// Writes CSV that is safe to open in a spreadsheet. It buffers, so end with [`CsvWriter::finish`].
///
/// ```
/// let mut csv = widemargin_io::CsvWriter::new(Vec::new());
/// csv.text("=1+1")?;
/// csv.text("-1")?;
/// csv.number(0.25)?;
/// csv.end_row()?;
/// assert_eq!(csv.finish()?, b"'=1+1,-1,0.25\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct CsvWriter<W: Write> {
    csv: csv::Writer<W>,
    cell: String,
}

impl<W: Write> CsvWriter<W> {
    /// Writes to `output`.
    pub fn new(output: W) -> Self {
        Self { csv: csv::Writer::from_writer(output), cell: String::new() }
    }

    /// Adds a cell of text. Text that a spreadsheet would run as a formula gets an apostrophe in
    /// front; a number or a lone sign does not.
    pub fn text(&mut self, text: &str) -> io::Result<()> {
        self.cell.clear();
        // A spreadsheet set up for another delimiter starts a new cell at each of these.
        for part in text.split_inclusive([';', '\t', '\n', '\r']) {
            self.cell.extend(is_formula(part).then_some('\''));
            self.cell.push_str(part);
        }
        self.csv.write_field(&self.cell).map_err(to_io_error)
    }

    /// Adds a number, in the shortest form that round-trips.
    pub fn number(&mut self, number: f64) -> io::Result<()> {
        self.cell.clear();
        let is_extreme = number != 0.0 && !(1e-5..1e16).contains(&number.abs());
        let written = if is_extreme {
            write!(self.cell, "{number:e}")
        } else {
            write!(self.cell, "{number}")
        };
        written.map_err(io::Error::other)?;
        self.csv.write_field(&self.cell).map_err(to_io_error)
    }

    /// Ends the row. Every row must have as many cells as the first.
    pub fn end_row(&mut self) -> io::Result<()> {
        self.csv.write_record(None::<&[u8]>).map_err(to_io_error)
    }

    /// Writes the buffered rows and flushes the output.
    pub fn flush(&mut self) -> io::Result<()> {
        self.csv.flush()
    }

    /// Flushes and returns the output.
    pub fn finish(self) -> io::Result<W> {
        self.csv.into_inner().map_err(csv::IntoInnerError::into_error)
    }
}

fn is_formula(text: &str) -> bool {
    let text =
        text.trim_matches(|character: char| character.is_whitespace() || character.is_control());
    let is_harmless = || {
        let is_number = text.parse().is_ok_and(f64::is_finite);
        is_number || text[1..].bytes().all(|byte| byte.is_ascii_digit() || b".,%".contains(&byte))
    };
    match text.chars().next() {
        Some('+' | '-') => !is_harmless(),
        Some('=' | '@' | '＝' | '＠' | '＋' | '－') => true,
        _ => false,
    }
}

/// Keeps the error's kind, which identifies a closed pipe.
fn to_io_error(error: csv::Error) -> io::Error {
    match error.kind() {
        csv::ErrorKind::Io(cause) => io::Error::new(cause.kind(), error),
        _ => io::Error::other(error),
    }
}
